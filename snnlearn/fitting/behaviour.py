"""Reads each participant's trials and responses from a table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from snnlearn.design import Schedule, Timing, TrialKind
from snnlearn.design.design import MOST_CUES
from snnlearn.design.notation import MOST_TRIALS, TrialType
from snnlearn.errors import InputError
from snnlearn.tables import Table, is_missing

YES_NO = {"yes": "1", "y": "1", "true": "1", "no": "0", "n": "0", "false": "0"}


@dataclass(frozen=True)
class Columns:
    participant: str | None
    trial: str | None
    cue: str | None
    outcome: str
    rating: str | None
    choice: str | None
    options: Sequence[str]

    def resolved(self, table: Table) -> "Columns":
        """With the usual names filled in, where the table has them and none was given."""

        def usual(*names: str) -> str | None:
            return next(filter(table.has, names), None)

        rating, choice = self.rating, self.choice
        if not (rating or choice):
            rating, choice = usual("rating"), usual("choice")
        if bool(rating) == bool(choice):
            listed = ", ".join(table.cells.columns)
            raise InputError(
                f"Name one column as the rating or as the choice. There are: {listed}."
            )
        if rating and self.options:
            raise InputError("Options belong to a choice, not to a rating.")
        participant = self.participant or usual("participant", "participant_id", "subject")
        cue = None if self.options else self.cue or ("cue" if rating else usual("cue"))
        return Columns(participant, self.trial, cue, self.outcome, rating, choice, self.options)


@dataclass(frozen=True, eq=False)
class Participant:
    name: str
    kind: str  # "rating", "yes_no" or "option"
    schedule: Schedule  # for one subject
    response: np.ndarray  # [trial]; NaN if missed. For options, the chosen cue's place
    offered: np.ndarray  # [trial, cue]
    lines: np.ndarray  # [trial]: where it stood in the file


def participants(table: Table, columns: Columns) -> Iterator[Participant]:
    rows = pd.DataFrame({"outcome": _numbers(table, columns.outcome)})
    if columns.cue:
        rows["cues"] = _compounds(table.text(columns.cue))
        if not rows["cues"].map(len).any():
            raise InputError(f"The column '{columns.cue}' names no cue on any trial.")
        kind = "rating" if columns.rating else "yes_no"
        rows["response"] = _numbers(table, str(columns.rating or columns.choice))
        if kind == "yes_no":
            wrong = ~rows["response"].isin([0, 1, np.nan])
            advice = "is not yes, no, 1 or 0. For a choice among cues, name the option columns"
            table.refuse(table.text(str(columns.choice))[wrong], advice)
    else:
        kind, chosen = "option", table.text(str(columns.choice))
        rows["cues"] = _single_cues(chosen)
        offers = [_single_cues(table.text(name)) for name in columns.options]
        if offers:
            rows["offered"] = [sum(cells, ()) for cells in zip(*offers, strict=True)]
            stray = [
                not set(c) <= set(o) for c, o in zip(rows["cues"], rows["offered"], strict=True)
            ]
            table.refuse(chosen[stray], "is not one of that trial's options")

    names = table.text(columns.participant) if columns.participant else pd.Series("1", rows.index)
    table.refuse(names[names == ""], "names no participant")
    if columns.trial:
        order = table.numbers(columns.trial)
        table.refuse(table.text(columns.trial)[order.isna()], "is not a trial number")
        repeated = pd.DataFrame({"name": names, "order": order}).duplicated()
        table.refuse(table.text(columns.trial)[repeated], "comes twice for one participant")
        rows = rows.loc[order.sort_values(kind="stable").index]
    for name, trials in rows.groupby(names, sort=False):
        yield _participant(str(name), kind, trials)


def _participant(name: str, kind: str, rows: pd.DataFrame) -> Participant:
    cues = tuple(dict.fromkeys(cue for cell in rows.get("offered", rows["cues"]) for cue in cell))
    if len(rows) > MOST_TRIALS or len(cues) > MOST_CUES:
        raise InputError(
            f"Participant {name} has over {MOST_TRIALS:,} trials or {MOST_CUES:,} cues."
        )
    # A trial without feedback teaches nothing, like a probe.
    places, distinct = pd.factorize(
        pd.Series(zip(rows["cues"], rows["outcome"].isna(), strict=True))
    )
    timing = Timing()
    kinds = tuple(
        TrialKind(
            1, TrialType("&".join(c), (c,) if c else (), 1, 1, probe), "", False, timing, {}, ()
        )
        for c, probe in distinct
    )
    schedule = Schedule(
        group=name,
        cues=cues,
        salience=np.ones(len(cues)),
        kinds=kinds,
        kind=places[None],
        outcome=rows["outcome"].fillna(0).to_numpy()[None],
        subjects=np.ones(1, int),
        latest_outcome=kinds[0].outcome_time,
        seed=0,
        group_number=0,
    )
    if kind == "option":
        rows = rows.assign(response=[cues.index(c[0]) if c else np.nan for c in rows["cues"]])
    offered = [[cue in cell for cue in cues] for cell in rows.get("offered", [cues] * len(rows))]
    response = rows["response"].to_numpy(float)
    return Participant(
        name, kind, schedule, response, np.array(offered, bool), rows.index.to_numpy()
    )


def _numbers(table: Table, name: str) -> pd.Series:
    text = table.text(name)
    return table.to_numbers(text.str.lower().map(YES_NO).fillna(text))


def _single_cues(text: pd.Series) -> pd.Series:
    names = text.str.replace(r"^(\d+)[.,]0$", r"\1", regex=True)  # a gap makes a column of floats
    return names.mask(is_missing, "").map(lambda name: (name,) if name else ())


def _compounds(text: pd.Series) -> pd.Series:
    """'tone&light' is two cues. So is 'AB', as in the notation, if A or B is also a cue alone."""
    names = set(text[~is_missing(text)])
    by_letter = all(re.fullmatch("[A-Z]+", name) for name in names) and any(
        len(name) > 1 and names & set(name) for name in names
    )
    return _single_cues(text).map(
        lambda cell: tuple(
            sorted(
                {cue.strip() for name in cell for cue in (name if by_letter else name.split("&"))}
            )
        )
    )
