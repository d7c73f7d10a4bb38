"""The model predictions behind two human imaging studies."""

import numpy as np

from snnlearn.result import Result
from snnlearn.scorecard.phenomenon import TIMED, Phenomenon, Simulate, error_within, near

PAIN_TYPES = {"A>B+": 0.18, "C>D-": -0.18, "C>B+": 0.82, "A>D-": -0.82}


def delta_p(result: Result) -> np.ndarray:
    """What the drug adds to the expectation, late in the negative group."""
    trials = result.trials.query("group == 'negative' and trial > 60")
    means = trials.groupby([trials["trial_type"].str.contains("drug"), "subject"])[
        "expectation"
    ].mean()
    return (means[True] - means[False]).to_numpy()


HUMAN = [
    *(
        Phenomenon(
            f"Seymour: error at the second cue, type {number}",
            Simulate("seymour"),
            error_within(1.0, 1.4, trial_type, skip=100),
            near(theory, 0.15),
            TIMED,
        )
        for number, (trial_type, theory) in enumerate(PAIN_TYPES.items(), start=1)
    ),
    Phenomenon(
        "Fletcher: a drug's strength is Delta-P",
        Simulate("delta_p", ("negative",)),
        delta_p,
        near(-0.5, 0.15),
    ),
]
