"""A design as it is being converted, and the file that it becomes."""

from dataclasses import dataclass, field
from typing import Any

import tomli_w

from snnlearn.design import Design
from snnlearn.design.notation import EMPTY_PHASE
from snnlearn.errors import InputError


@dataclass(frozen=True)
class Conversion:
    design: Design
    toml: str
    lost: tuple[str, ...]  # what could not carry over; the file has these as comments


@dataclass
class Draft:
    groups: dict[str, str] = field(default_factory=dict)
    salience: dict[str, float] = field(default_factory=dict)
    changes: list[dict[str, Any]] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)

    def add_group(self, name: str, phases: list[str]) -> None:
        if name in self.groups:
            raise InputError(f"two groups are named '{name}'. Rename one.")
        self.groups[name] = " | ".join(phase or EMPTY_PHASE for phase in phases)

    def finish(self, name: str) -> Conversion:
        content = {
            key: value for key in ("groups", "salience", "changes") if (value := getattr(self, key))
        }
        if not self.groups:
            raise InputError("there are no groups in it.")
        design = Design(name=name, **content)
        lost = tuple(
            dict.fromkeys("".join(c if c.isprintable() else " " for c in x) for x in self.lost)
        )
        comments = "".join(f"# Not carried over: {line}\n" for line in lost)
        return Conversion(design, comments + "\n" * bool(lost) + tomli_w.dumps(content), lost)
