"""What a row of the scorecard is made of."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from snnlearn.catalog import load_design, load_model
from snnlearn.result import Result
from snnlearn.running import run

ALL = ("rescorla_wagner", "td", "spiking")
TIMED = ("td", "spiking")
SPIKING = ("spiking",)


@dataclass(frozen=True)
class Criterion:
    """The mean must lie between `low` and `high`, and no subject more than `slack` outside."""

    text: str
    low: float = -math.inf
    high: float = math.inf
    slack: float = math.inf

    def holds(self, by_subject: np.ndarray) -> bool:
        each = (by_subject >= self.low - self.slack) & (by_subject <= self.high + self.slack)
        return bool(self.low <= by_subject.mean() <= self.high and each.all())


def theory(value: float) -> Criterion:
    return Criterion(f"{value:.2g} +- 0.07, each +- 0.12", value - 0.07, value + 0.07, slack=0.05)


def near(value: float, tolerance: float) -> Criterion:
    return Criterion(f"{value:.3g} +- {tolerance:g}", value - tolerance, value + tolerance)


def above(value: float) -> Criterion:
    return Criterion(f"above {value:g}", low=value)


def below(value: float) -> Criterion:
    return Criterion(f"below {value:g}", high=value)


@dataclass(frozen=True)
class Phenomenon:
    """`experiment(model, subjects, seed)` is run once for neighbouring rows that share it.

    `measure` turns what it returned into one number, or one for each subject.
    """

    name: str
    experiment: Callable[[str, int, int], Any]
    measure: Callable[[Any], ArrayLike]
    criterion: Criterion
    models: tuple[str, ...] = ALL
    fails_in: tuple[str, ...] = ()


@dataclass(frozen=True)
class Simulate:
    """The usual experiment: a design, with the model's default parameters."""

    design: str
    groups: tuple[str, ...] = ()  # by default, all
    subjects: int | None = None  # where the criterion is stated for a number of them

    def __call__(self, model: str, subjects: int, seed: int) -> Result:
        design = load_design(self.design)
        design = design.only(*self.groups) if self.groups else design
        subjects = self.subjects or subjects
        return run(design, load_model(model), subjects=subjects, seed=seed, progress=False)


def mean_of(
    measure: str, trial_type: str, group: str | None = None, phase: int | None = None
) -> Callable[[Result], np.ndarray]:
    """Each subject's mean over one trial type, by default in the last phase that has it."""

    def by_subject(result: Result) -> np.ndarray:
        trials = result.trials
        trials = trials[trials["group"] == (group or trials["group"].iloc[0])]
        trials = trials[trials["trial_type"] == trial_type]
        trials = trials[trials["phase"] == (phase or trials["phase"].max())]
        return trials.groupby("subject")[measure].mean().to_numpy()

    return by_subject


def probe(cues: str, group: str | None = None) -> Callable[[Result], np.ndarray]:
    return mean_of("expectation", f"{cues}?", group)


def error_within(
    start_s: float, stop_s: float, trial_type: str, group: str | None = None, skip: int = 0
) -> Callable[[Result], np.ndarray]:
    """Each subject's error, summed over a stretch of the trial, after `skip` trials."""

    def by_subject(result: Result) -> np.ndarray:
        data = result.data.sel(group=group or result.data["group"][0], trial=slice(skip + 1, None))
        summed = data["error"].sel(time=slice(start_s - 1e-6, stop_s - 1e-6)).sum("time")
        return summed.where(data["trial_type"] == trial_type).mean("trial").to_numpy()

    return by_subject


def difference(first: Callable[[Result], Any], second: Callable[[Result], Any]) -> Callable:
    return lambda result: first(result) - second(result)
