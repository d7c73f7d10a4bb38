from dataclasses import replace

import numpy as np
import pandas as pd

from snnlearn import scorecard
from snnlearn.scorecard.phenomenon import theory


def test_one_stray_subject_fails_a_criterion_that_the_mean_meets():
    assert theory(1).holds(np.array([0.9, 1.1, 1.0]))
    assert not theory(1).holds(np.array([0.87, 1.1, 1.0]))
    assert not theory(1).holds(np.array([0.92, 0.92]))
    assert not theory(1).holds(np.array([np.nan]))


def test_known_failures_are_rows_and_surprises_set_the_exit_code(command, monkeypatch):
    rate_only = [
        replace(each, models=("rescorla_wagner", "td"))
        for each in scorecard.PHENOMENA
        if each.name.startswith("secondary")
    ]
    monkeypatch.setattr(scorecard, "PHENOMENA", rate_only)
    code, out, _ = command("scorecard", "--only", "PEAK", "--out", "card")
    table = pd.read_csv("card/scorecard.csv")
    assert (code, "fails, as is known" in out) == (0, True)
    assert " ".join(table) == "phenomenon model measured criterion holds expected"
    assert table["holds"].tolist() == table["expected"].tolist() == [False, True]

    monkeypatch.setattr(scorecard, "PHENOMENA", [replace(rate_only[0], fails_in=())])
    assert command("scorecard")[0] == 1
    assert command("scorecard", "--only", "nonsense")[0] == 2
