"""Runs a design through a model."""

import platform
import secrets
import warnings
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version
from typing import Any, Literal

import numpy as np
import psutil
import xarray as xr
from numpy.typing import ArrayLike
from pydantic import Field

from snnlearn import bundled
from snnlearn.catalog import (
    class_path,
    find_class,
    load_conditioning_model,
    load_design,
    load_model,
)
from snnlearn.description import Description
from snnlearn.design import Design, draw_schedules
from snnlearn.ensembles import as_samples
from snnlearn.errors import InputError, RangeWarning, about, choices
from snnlearn.execution import Plan, all_cores, execute
from snnlearn.model import Model, NamedModel, Options, Preparation
from snnlearn.progress import progress_bar
from snnlearn.result import Provenance, Result, Simulation

BYTES_PER_TRIAL = 300  # a schedule, the columns of every result, and the table


class Request(Description):
    subjects: int = Field(default=1, ge=1)
    seed: int = Field(ge=0, lt=2**63)
    engine: Literal["fused", "brian2"] = "fused"
    workers: int | None = Field(default=None, ge=1, le=1024)


def run(
    design: Design | str,
    model: Model | str,
    *,
    subjects: int = 1,
    seed: int | None = None,
    engine: str = "fused",
    record: Iterable[str] = (),
    start: Result | None = None,
    workers: int | None = None,
    progress: bool = True,
) -> Result:
    """Simulate `subjects` subjects in each of the design's groups.

    One `seed` gives every model the same trials; without it, one is drawn and stored. Spiking
    models run on the `engine` "fused" or "brian2", and `record` adds to what they keep.
    They use `workers` cores, or all; that changes no result. With `start`, such as
    `result.subject(1, "control")`, every subject begins with that trained subject's weights.
    """
    checked = plan(
        design,
        model,
        subjects=subjects,
        seed=seed,
        engine=engine,
        record=record,
        start=start,
        workers=workers,
    )
    return execute([checked], progress)[0]


def simulate(
    model: Preparation | str,
    inputs: ArrayLike | None = None,
    *,
    seed: int | None = None,
    engine: str = "fused",
    progress: bool = True,
) -> Simulation:
    """Run a model that takes no design, such as "oja" or "stdp".

    `inputs` has a row for each sample and a column for each input. Without it, a model that
    takes inputs generates its own.
    """
    loaded = load_model(model)
    request = Request(seed=draw_seed() if seed is None else seed, engine=engine)
    for_inputs, for_model = np.random.default_rng(request.seed).spawn(2)
    with about(loaded.label):
        if not isinstance(loaded, Preparation):
            raise InputError("this model needs a design. Use run, not simulate.")
        samples = loaded.default_inputs(for_inputs)
        if inputs is not None and samples is None:
            raise InputError("this model takes no inputs.")
        samples = samples if inputs is None else as_samples(inputs)
        check_memory(loaded.bytes_needed(samples))
        with loaded.environment(), progress_bar(loaded.label, progress) as report:
            data = loaded.simulate(samples, for_model, Options(engine, progress=report))
    if samples is not None:
        data["inputs"] = ("sample", "input"), samples
    notes = tuple(data.attrs.pop("warnings", ()))
    for note in notes:
        warnings.warn(note, RangeWarning, stacklevel=2)
    return Simulation(data, _provenance(loaded, request, warnings=notes))


def rerun(saved: Simulation, model: type[NamedModel] | None = None) -> Simulation:
    """Repeat a result from its own provenance. For your own equations, pass their class."""
    origin, data = saved.provenance, saved.data
    if model is None and not origin.equations.startswith(("snnlearn.rate.", "snnlearn.spiking.")):
        # A file from someone else must not choose what gets imported.
        raise InputError(f"Pass the class {origin.equations} as rerun's second argument.")
    loaded = load_model(
        model or find_class(origin.equations), name=origin.model, **origin.parameters
    )
    if origin.design is None:
        return simulate(loaded, data.get("inputs"), seed=origin.seed, engine=origin.engine)
    start = None
    if earlier := {k: f"final_{str(k)[6:]}" for k in data if str(k).startswith("start_")}:
        first = data[list(earlier)].isel(group=[0], subject=[0]).rename(earlier)
        start = Result(
            first.rename({d: str(d)[6:] for d in first.dims if "start_" in str(d)}), origin
        )
    settings = origin.model_dump(include={"subjects", "seed", "engine", "record"})
    return run(origin.design, loaded, start=start, **settings)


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
    start: Result | None = None,
    workers: int | None = None,
    skip: int = 0,
) -> Plan:
    """Make every check that can be made without simulating. `skip` leaves out subjects."""
    design, model = load_design(design), load_conditioning_model(model)
    seed = draw_seed() if seed is None else seed
    request = Request(subjects=subjects, seed=seed, engine=engine, workers=workers)
    names = (record,) if isinstance(record, str) else tuple(record)
    in_threads = model.threaded and engine == "fused"
    options = Options(engine, names, (request.workers or all_cores()) if in_threads else 1)
    _check_model_names(design)
    with about(model.label):
        for name in set(options.record) - set(model.recordable):
            raise InputError(f"cannot record '{name}'. {choices(name, model.recordable)}")
        if lacking := beyond(model, design):
            raise InputError(f"this model cannot honour the intervention {lacking}.")
        longest = max(sum(sum(p.counts) for p in design.phases(group)) for group in design.groups)
        table_bytes = BYTES_PER_TRIAL * len(design.groups) * request.subjects * longest
        check_memory(table_bytes)
        state = None if start is None else _trained_state(start, model)
        schedules = draw_schedules(design, request.subjects, request.seed, state)
        schedules = [schedule.only(slice(skip, None)) for schedule in schedules]
        for schedule in schedules:
            model.variants(schedule)
            model.check(schedule)
        check_memory(table_bytes + sum(model.bytes_needed(s, options) for s in schedules))
    provenance = _provenance(model, request, design=design, record=options.record)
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
    def families(parent: Any) -> Iterator[str]:
        for child in parent.__subclasses__():
            yield child.family()
            yield from families(child)

    known = dict.fromkeys([*bundled.MODELS, *families(Model)])
    for name in {name for change in design.changes for name in change.parameters} - known.keys():
        raise InputError(f"The design changes an unknown model '{name}'. {choices(name, known)}")


def _trained_state(trained: Result, model: Model) -> xr.Dataset:
    if not model.continues:
        raise InputError("this model cannot start from a trained subject.")
    origin = trained.provenance
    if origin.equations != class_path(type(model)):
        raise InputError(f"it cannot start from a subject of the model '{origin.model}'.")
    for key in model.structural:
        if origin.parameters[key] != getattr(model, key):
            raise InputError(
                f"{key} must stay {origin.parameters[key]}, to fit the trained weights."
            )
    if trained.data.sizes["group"] * trained.data.sizes["subject"] > 1:
        raise InputError("choose one subject to start from, as in result.subject(1, 'control').")
    data = trained.data.isel(group=0, subject=0, drop=True)
    return xr.Dataset({str(k)[6:]: v for k, v in data.items() if str(k).startswith("final_")})


def _provenance(model: NamedModel, request: Request, **details: Any) -> Provenance:
    return Provenance(
        model=model.label,
        equations=class_path(type(model)),
        parameters=model.parameters,
        versions=versions(),
        **request.model_dump(exclude={"workers"}),
        **details,
    )


@cache
def versions() -> dict[str, str]:
    packages = ("snnlearn", "brian2", "numba", "numpy")
    return {"python": platform.python_version(), **{name: version(name) for name in packages}}
