"""One piece of a sweep: small enough to lose, and complete enough to send to another machine."""

import hashlib
import inspect
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import xarray as xr

from snnlearn.catalog import class_path
from snnlearn.design import Design
from snnlearn.errors import InputError, RangeWarning
from snnlearn.execution import execute
from snnlearn.model import Model
from snnlearn.planning import plan, versions
from snnlearn.result import MEASURES

KEPT = ("phase", "trial_type", "outcome", *MEASURES)


@dataclass(frozen=True)
class Task:
    design: Design
    model: Model
    seed: int
    first: int  # subjects, counting from 0
    stop: int

    @cached_property
    def key(self) -> str:
        """Changes whenever the result could: with the design, parameters, seed or code."""
        facts = (
            self.design.model_dump_json(),
            self.model.parameters,
            self.seed,
            self.first,
            self.stop,
        )
        return hashlib.sha256(repr((facts, _code(type(self.model)))).encode()).hexdigest()[:32]


def perform(task: Task) -> xr.Dataset | str:
    """The task's trials, or why it failed. A failure must not take the other tasks with it."""
    try:
        whole = plan(
            task.design, task.model, subjects=task.stop, seed=task.seed, workers=1, skip=task.first
        )
        with warnings.catch_warnings(action="ignore", category=RangeWarning):
            (result,) = execute([whole], progress=False)
    except Exception as error:
        return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    kept = result.data[[name for name in KEPT if name in result.data]]
    return kept.assign_attrs(warnings="\n".join(result.provenance.warnings))


@cache
def _code(model_class: type) -> str:
    sources = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    for ancestor in model_class.__mro__:
        if issubclass(ancestor, Model) and not ancestor.__module__.startswith("snnlearn."):
            with suppress(OSError, TypeError):
                sources.append(Path(inspect.getfile(ancestor)).read_bytes())
            # A class typed into a notebook has no file, so its compiled methods count too.
            for member in vars(ancestor).values():
                code = getattr(member, "__code__", None)
                constants = code and [c for c in code.co_consts if not inspect.iscode(c)]
                sources.append(repr(code and (code.co_code, code.co_names, constants)).encode())
    details = class_path(model_class), getattr(model_class, "equations", None), versions()
    return hashlib.sha256(b"".join(sources) + repr(details).encode()).hexdigest()
