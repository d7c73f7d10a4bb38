"""The conditioning paradigms, and how dopamine cells answer their cues."""

import numpy as np

from snnlearn.result import Result
from snnlearn.scorecard.phenomenon import (
    ALL,
    TIMED,
    Phenomenon,
    Simulate,
    above,
    below,
    difference,
    mean_of,
    near,
    probe,
    theory,
)


def probes(design: str, *rows: tuple[str, str, str, float]) -> list[Phenomenon]:
    """A row for each (what it shows, group, cues probed, value in theory)."""
    return [
        Phenomenon(
            f"{design.replace('_', ' ')}: {what}",
            Simulate(design),
            probe(cues, group),
            theory(value),
        )
        for what, group, cues, value in rows
    ]


def secondary_peak(result: Result) -> np.ndarray:
    """The best mean of five probes in a row, so that noise alone makes no peak."""
    trials = result.trials.query("group == 'secondary' and phase == 2 and trial_type == 'B?'")
    by_subject = trials.groupby("subject")["expectation"]
    return by_subject.apply(lambda values: values.rolling(5).mean().max()).to_numpy()


PARADIGMS = [
    *probes("pavlovian", ("paired cue", "paired", "A", 1), ("unpaired cue", "unpaired", "A", 0)),
    *probes(
        "extinction", ("extinguished cue", "extinction", "A", 0), ("control", "control", "A", 1)
    ),
    *probes(
        "partial",
        ("p = 0.25", "quarter", "A", 0.25),
        ("p = 0.5", "half", "A", 0.5),
        ("p = 0.75", "three_quarters", "A", 0.75),
        ("control", "always", "A", 1),
    ),
    *probes(
        "blocking",
        ("first cue", "blocking", "A", 1),
        ("added cue", "blocking", "B", 0),
        ("control", "control", "B", 0.5),
    ),
    Phenomenon(
        "Waelti: no dopamine to a blocked cue",
        Simulate("blocking"),
        mean_of("cue_error", "B?", "blocking"),
        near(0, 0.15),
        TIMED,
    ),
    Phenomenon(
        "Waelti: a burst to its control",
        Simulate("blocking"),
        mean_of("cue_error", "B?", "control"),
        above(0.3),
        TIMED,
    ),
    *probes(
        "inhibitory",
        ("excitor", "inhibition", "A", 1),
        ("inhibitor", "inhibition", "B", -1),
        ("summation test", "inhibition", "CB", 0),
        ("summation control", "control", "CB", 1),
    ),
    Phenomenon(
        "Tobler: a pause to an inhibitor",
        Simulate("inhibitory"),
        mean_of("cue_error", "B?", "inhibition"),
        below(-0.5),
        TIMED,
    ),
    *probes(
        "overshadowing",
        ("strong cue", "overshadowing", "A", 2 / 3),
        ("weak cue", "overshadowing", "B", 1 / 3),
        ("control", "control", "B", 1),
    ),
    Phenomenon(
        "secondary: peak",
        Simulate("secondary"),
        secondary_peak,
        above(0.2),
        ALL,
        fails_in=("rescorla_wagner",),
    ),
    Phenomenon(
        "secondary: extinguishes when overtrained",
        Simulate("secondary"),
        probe("B", "secondary"),
        theory(0),
        ALL,
        fails_in=("rescorla_wagner",),  # it makes the cue an inhibitor
    ),
    *probes("secondary", ("control", "control", "B", 0)),
    *probes(
        "overexpectation",
        ("each cue falls", "overexpectation", "A", 0.5),
        ("control", "control", "A", 1),
    ),
    *probes("unblocking", ("added cue", "unblocking", "B", 0.5), ("control", "control", "B", 0)),
    *probes("aversive", ("paired cue", "paired", "A", -1), ("unpaired cue", "unpaired", "A", 0)),
]

EVERY_RULE = ("rescorla_wagner", "pearce_kaye_hall", "mackintosh", "td", "spiking")

ATTENTION_AND_CONFIGURATION = [
    Phenomenon(
        "latent inhibition: control less pre-exposed",
        Simulate("latent_inhibition"),
        difference(probe("A", "control"), probe("A", "preexposed")),
        above(0.1),
        EVERY_RULE,
        fails_in=("rescorla_wagner", "mackintosh", "td", "spiking"),
    ),
    *probes(
        "negative_patterning", ("a cue alone", "main", "A", 1), ("both together", "main", "AB", 0)
    ),
    Phenomenon(
        "negative patterning: with no configural cue",
        Simulate("40 A+ / 40 B+ / 40 AB- | 10 A? / 10 AB?"),
        difference(probe("A"), probe("AB")),
        above(0.5),
        fails_in=ALL,
    ),
]
