"""Tables with a row for each group and a column for each phase, in our notation or calmr's."""

import math
import re
from pathlib import Path

import pandas as pd

from snnlearn.conversion.draft import Draft
from snnlearn.design.notation import EMPTY_PHASE, MOST_TRIALS, parse, write_cue
from snnlearn.errors import InputError, about
from snnlearn.tables import read_rows

OUTCOME = "US"
CALMR_CUE = r"\([^()]+\)|[A-Za-z]"
CALMR_TRIAL = re.compile(rf"([0-9]*)(#?)((?:{CALMR_CUE})+(?:>(?:{CALMR_CUE})+)*)")
# How a cell of trials starts, in either notation: unlike a word, a heading or a bare number.
TRIALS = re.compile(r"[!#(]|(?i:shuffle|listed)|\d+\s*[^\d\s.,]|[A-Z'>]+(?:[-+?(/^\u2212]|$)")
BLANK = ("", "na", "n/a")


def from_spreadsheet(path: Path) -> Draft:
    draft = Draft()
    rows = _groups_and_phases(read_rows(path), draft)
    cells = [cell for row in rows.values() for cell in row[1:] if cell.lower() not in BLANK]
    # Every trial type of ours has a sign, and none of calmr's has.
    is_ours = any(
        re.search(r"[-+?\u2010-\u2014\u2212]", re.sub(r"\(.*?\)", "", cell)) for cell in cells
    )

    for line, (name, *phases) in rows.items():
        if not any(phases):
            draft.lost.append(f"line {line}, '{name}', which has no trials.")
            continue
        written = []
        for number, cell in enumerate(phases, start=1):
            with about(f"{path.name}, line {line}, phase {number}"):
                text = (
                    "" if cell.lower() in BLANK else cell if is_ours else _from_calmr(cell, draft)
                )
                if text and text.lower() != EMPTY_PHASE and len(parse(text)) > 1:
                    raise InputError("a cell holds one phase, so it cannot have a |.")
                written.append(" ".join(text.split()))
        with about(f"{path.name}, line {line}"):
            draft.add_group(name, written)
    return draft


def _groups_and_phases(rows: dict[int, list[str]], draft: Draft) -> dict[int, list[str]]:
    """By line: a group's name, then its phases. Titles, headings and notes are left behind."""
    table = pd.DataFrame({line: pd.Series(row) for line, row in rows.items()}).T.fillna("")
    table = table.loc[:, (table != "").any()]
    is_name_heading = table.map(lambda cell: cell.lower().rstrip("s") in ("group", "condition"))
    has_trials = table.map(lambda cell: bool(TRIALS.match(cell)))
    if is_name_heading.any(axis=None):
        header = is_name_heading.any(axis=1).idxmax()
        names = is_name_heading.loc[header].idxmax()
    else:  # the names come first, and the groups start where the trials do
        names, phases = table.columns[0], table.columns[1:]
        first_full = (table[phases] != "").any(axis=1).idxmax()
        header = first_full - has_trials.loc[first_full, phases].any()
    body = table.loc[header + 1 :]
    phases = []
    for column in body.columns.drop(names):
        filled = body[column][~body[column].str.lower().isin([*BLANK, EMPTY_PHASE])]
        if filled.empty or has_trials.loc[filled.index, column].any():
            phases.append(column)
        else:
            draft.lost.append(f"column {column + 1}, which has no trials: '{filled.iloc[0]}'.")
    return {line: list(row) for line, row in body[[names, *phases]].iterrows()}


def _from_calmr(cell: str, draft: Draft) -> str:
    text = "".join(cell.split())
    entries = [_calmr_trial(part, draft) for part in text.removeprefix("!").split("/")]
    if not 0 < sum(count for count, _ in entries) <= MOST_TRIALS:
        raise InputError(f"a phase has from 1 to {MOST_TRIALS:,} trials.")
    blocks = math.gcd(*(count for count, _ in entries))
    if text.startswith("!"):
        if blocks > 1 and len(entries) > 1:
            draft.lost.append(
                "any blocks within a shuffled phase: here the whole phase is shuffled."
            )
        order = "shuffle "
    elif len({count for count, _ in entries}) > 1:
        # calmr repeats a block in which each type has its share, in the order written.
        order, entries = "listed ", [(count // blocks, label) for count, label in entries] * blocks
    else:
        order = ""
    return order + " / ".join(f"{count} {label}" for count, label in entries)


def _calmr_trial(text: str, draft: Draft) -> tuple[int, str]:
    if not (trial := CALMR_TRIAL.fullmatch(text)):
        raise InputError(f"'{text}' is neither like 10 AB+ nor like calmr's 10AB>(US).")
    chain = [
        [cue.strip("()") for cue in re.findall(CALMR_CUE, link)]
        for link in re.findall(rf"(?:{CALMR_CUE})+", trial[3])
    ]
    rewarded = [place for place, link in enumerate(chain) if OUTCOME in link]
    if rewarded and (trial[2] or rewarded != [len(chain) - 1]):
        draft.lost.append(f"the US in {text}: here an outcome comes last, and never on a probe.")
    elif rewarded and len(chain[-1]) > 1:
        draft.lost.append("a US that is given together with its cues: here it comes as they end.")
    for cue in {
        cue for link in chain for cue in link if re.match(r"(?i)US", cue) and cue != OUTCOME
    }:
        draft.lost.append(f"({cue}) as an outcome: only (US) is one, so this became a cue.")
    links = ["".join(write_cue(cue) for cue in link if cue != OUTCOME) for link in chain]
    sign = "?" if trial[2] else "+" if rewarded else "-"
    return int(trial[1][:9] or 1), ">".join(filter(None, links)) + sign
