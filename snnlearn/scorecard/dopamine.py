"""The classic recordings from dopamine cells, and what happens when they are interfered with."""

from functools import partial

import numpy as np

from snnlearn.comparison import compare
from snnlearn.result import Result
from snnlearn.running import run
from snnlearn.scorecard.phenomenon import (
    SPIKING,
    TIMED,
    Phenomenon,
    Simulate,
    above,
    below,
    error_within,
    mean_of,
    near,
    probe,
    theory,
)

PROBABILITIES = {"A-": 0, "B+@0.25": 0.25, "C+@0.5": 0.5, "D+@0.75": 0.75, "E+": 1}
SIZES = (0.25, 0.75, 1.25, 1.75)


def slope_with_probability(measure: str, result: Result) -> float:
    """Responses to the reward are taken from rewarded trials only."""
    trials = result.trials.query("phase == 2")
    trials = trials[trials["outcome"] > 0] if measure == "outcome_error" else trials
    return np.polyfit(trials["trial_type"].map(PROBABILITIES), trials[measure], 1)[0]


def effect_of_expectation(result: Result) -> np.ndarray:
    """The slope and the mean, over sizes, of the response with a cue less that without."""
    responses = result.trials.query("phase == 2").groupby("trial_type")["outcome_error"].mean()
    effect = [responses[f"A+{size}"] - responses[f"+{size}"] for size in SIZES]
    return np.polyfit(np.subtract(SIZES, np.mean(SIZES)), effect, 1)


def error_in_mid_delay(result: Result) -> np.ndarray:
    """How much more error there is between cue and reward during learning than after it.

    A response that jumped straight from the reward to the cue would give zero.
    """
    between = result.data["error"].isel(group=0).sel(time=slice(0.29, 0.81)).sum("time")
    during, after = (between.sel(trial=slice(*t)).mean("trial") for t in [(23, 35), (61, 90)])
    return (during - after).to_numpy()


def agreement_with_td(measure: str, result: Result) -> float:
    td = run(result.design, "td", seed=result.seed)
    return compare(td, result).loc[measure, "r"]


schultz, fiorillo, eshel, hollerman, steinberg = map(
    Simulate, ("schultz", "fiorillo", "eshel", "hollerman", "steinberg")
)
maes_clamp = Simulate("maes", ("control", "clamped"))
maes_silence = Simulate("maes", ("silenced", "blocking"))
ACQUISITION_AND_EXTINCTION = "60 A+ | 60 A-"

PHYSIOLOGY = [
    Phenomenon("Schultz: unpredicted reward", schultz, mean_of("outcome_error", "+"), near(1, 0.1)),
    Phenomenon("Schultz: predicted reward", schultz, mean_of("outcome_error", "A+"), near(0, 0.1)),
    Phenomenon("Schultz: omitted reward", schultz, mean_of("outcome_error", "A?"), near(-1, 0.15)),
    Phenomenon(
        "Schultz: burst to the cue", schultz, mean_of("cue_error", "A+"), above(0.75), TIMED
    ),
    Phenomenon("Amo: the error travels back", schultz, error_in_mid_delay, above(0.1), TIMED),
    Phenomenon(
        "Fiorillo: cue response rises with p (slope)",
        fiorillo,
        partial(slope_with_probability, "cue_error"),
        near(0.9, 0.2),
        TIMED,
    ),
    Phenomenon(
        "Fiorillo: reward response falls with p (slope)",
        fiorillo,
        partial(slope_with_probability, "outcome_error"),
        near(-1, 0.2),
    ),
    Phenomenon(
        "Eshel: expectation subtracts", eshel, lambda r: effect_of_expectation(r)[1], near(-1, 0.15)
    ),
    Phenomenon(
        "Eshel: and does not scale (slope)",
        eshel,
        lambda r: effect_of_expectation(r)[0],
        near(0, 0.15),
    ),
    *(
        Phenomenon(
            f"Hollerman: {what}", hollerman, error_within(*span, "A+1", group), test, TIMED, fails
        )
        for what, span, group, test, fails in [
            ("a burst to a late reward", (1.5, 1.8), "late", above(0.5), ()),
            ("a dip before it", (1.0, 1.4), "late", below(-0.5), ()),
            ("a burst to an early reward", (0.5, 0.8), "early", above(0.5), ()),
            ("no dip after it", (1.0, 1.4), "early", above(-0.2), TIMED),
        ]
    ),
    Phenomenon("Steinberg: light unblocks", steinberg, probe("B", "paired"), above(0.3), TIMED),
    Phenomenon("Steinberg: unpaired light", steinberg, probe("B", "unpaired"), theory(0), TIMED),
    Phenomenon("Maes: second-order control", maes_clamp, probe("B", "control"), above(0.3), TIMED),
    # The omitted reward still reaches the first cue through its trace, and leaves it just below 0.
    Phenomenon(
        "Maes: lost when clamped", maes_clamp, probe("B", "clamped"), near(-0.08, 0.18), TIMED
    ),
    Phenomenon(
        "Maes: lost when silenced", maes_silence, probe("B", "silenced"), below(0.1), SPIKING
    ),
    Phenomenon(
        "Maes: blocking is spared", maes_silence, probe("B", "blocking"), near(0, 0.15), SPIKING
    ),
    *(
        Phenomenon(
            f"agreement with td: {measure} (r, {subjects} subject{'s' * (subjects > 1)})",
            Simulate(ACQUISITION_AND_EXTINCTION, subjects=subjects),
            partial(agreement_with_td, measure),
            above(least),
            SPIKING,
        )
        for measure, subjects, least in [("value", 1, 0.97), ("error", 8, 0.85)]
    ),
]
