"""Runs a design through a model."""

import platform
import secrets
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from typing import Any, Literal

import psutil
from pydantic import Field

from snnlearn import bundled
from snnlearn.catalog import class_path, load_design, load_model
from snnlearn.description import Description
from snnlearn.design import Design, Schedule, draw_schedules
from snnlearn.errors import InputError, about, choices
from snnlearn.joining import join_groups
from snnlearn.model import Model, Options
from snnlearn.progress import progress_bar
from snnlearn.result import Provenance, Result

BYTES_PER_TRIAL = 300  # a schedule, the columns of every result, and the table


class Request(Description):
    subjects: int = Field(ge=1)
    seed: int = Field(ge=0, lt=2**63)
    engine: Literal["fused", "brian2"]


@dataclass(frozen=True)
class Plan:
    """A run that has passed every check."""

    model: Model
    schedules: list[Schedule]
    options: Options
    provenance: Provenance

    def execute(self, progress: Callable[[float], None]) -> Result:
        parts = []
        for done, schedule in enumerate(self.schedules):

            def report(share: float, done: int = done) -> None:
                progress((done + share) / len(self.schedules))

            with about(self.model.label):
                parts.append(self.model.simulate(schedule, replace(self.options, progress=report)))
        notes = tuple(note for part in parts for note in part.attrs.pop("warnings", ()))
        for note in notes:
            warnings.warn(note, RangeWarning, stacklevel=3)
        return Result(join_groups(self.schedules, parts), self.provenance.replace(warnings=notes))


class RangeWarning(UserWarning):
    """A model was driven past the range in which its numbers can be trusted."""


def run(
    design: Design | str,
    model: Model | str,
    *,
    subjects: int = 1,
    seed: int | None = None,
    engine: str = "fused",
    record: Iterable[str] = (),
    progress: bool = True,
) -> Result:
    """Simulate `subjects` subjects in each of the design's groups.

    One `seed` gives every model the same trials; without it, one is drawn and stored. Spiking
    models run on the `engine` "fused" or "brian2", and `record` adds to what they keep.
    """
    checked = plan(design, model, subjects=subjects, seed=seed, engine=engine, record=record)
    with progress_bar(checked.model.label, progress) as report:
        return checked.execute(report)


def build_network(design: Design | str, model: Model | str, seed: int | None = None) -> Any:
    """The Brian2 `Network` of the first subject in the first group, and how long it should run."""
    checked = plan(design, model, seed=seed)
    if not hasattr(checked.model, "network"):
        raise InputError(f"'{checked.model.label}' is not a spiking model, so it has no network.")
    return checked.model.network(checked.schedules[0])


def draw_seed() -> int:
    return secrets.randbelow(2**31)


def plan(
    design: Design | str,
    model: Model | str,
    *,
    subjects: int = 1,
    seed: int | None = None,
    engine: str = "fused",
    record: Iterable[str] = (),
) -> Plan:
    """Make every check that can be made without simulating."""
    design, model = load_design(design), load_model(model)
    request = Request(subjects=subjects, seed=draw_seed() if seed is None else seed, engine=engine)
    options = Options(engine, (record,) if isinstance(record, str) else tuple(record))
    _check_model_names(design)
    with about(model.label):
        for name in set(options.record) - set(model.recordable):
            raise InputError(f"cannot record '{name}'. {choices(name, model.recordable)}")
        if lacking := beyond(model, design):
            raise InputError(f"this model cannot honour the intervention {lacking}.")
        longest = max(sum(sum(p.counts) for p in design.phases(group)) for group in design.groups)
        table_bytes = BYTES_PER_TRIAL * len(design.groups) * request.subjects * longest
        check_memory(table_bytes)
        schedules = draw_schedules(design, request.subjects, request.seed)
        for schedule in schedules:
            model.variants(schedule)
            model.check(schedule)
        check_memory(table_bytes + sum(model.bytes_needed(s, options) for s in schedules))
    provenance = Provenance(
        design=design,
        model=model.label,
        equations=class_path(type(model)),
        parameters=model.parameters,
        record=options.record,
        versions=_versions(),
        **dict(request),
    )
    return Plan(model, schedules, options, provenance)


def beyond(model: Model, design: Design) -> str:
    """The design's interventions that mean nothing in this model, as text."""
    return ", ".join(sorted({each.kind for each in design.interventions} - set(model.honours)))


def check_memory(needed: float) -> None:
    if needed > (total := psutil.virtual_memory().total):
        raise InputError(
            f"this needs about {needed / 1e9:,.1f} GB of memory, and the machine has "
            f"{total / 1e9:,.1f} GB. Use fewer subjects or trials, or record less."
        )


def _check_model_names(design: Design) -> None:
    def families(parent: type[Model]) -> Iterator[str]:
        for child in parent.__subclasses__():
            yield child.family()
            yield from families(child)

    known = dict.fromkeys([*bundled.MODELS, *families(Model)])
    for name in {name for change in design.changes for name in change.parameters} - known.keys():
        raise InputError(f"The design changes an unknown model '{name}'. {choices(name, known)}")


@cache
def _versions() -> dict[str, str]:
    packages = ("snnlearn", "brian2", "numba", "numpy")
    return {"python": platform.python_version(), **{name: version(name) for name in packages}}
