"""Tables with a row for each group and a column for each phase, in our notation or calmr's."""

import math
import re
from pathlib import Path

from snnlearn.conversion.draft import Draft
from snnlearn.design.notation import EMPTY_PHASE, MOST_TRIALS, parse, write_cue
from snnlearn.errors import InputError, about
from snnlearn.tables import read_rows

OUTCOME = "US"
CALMR_CUE = r"\([^()]+\)|[A-Za-z]"
CALMR_TRIAL = re.compile(rf"([0-9]*)(#?)((?:{CALMR_CUE})+(?:>(?:{CALMR_CUE})+)*)")
BLANK = ("", "na", "n/a")


def from_spreadsheet(path: Path) -> Draft:
    draft, rows = Draft(), read_rows(path)
    used = sorted({place for row in rows.values() for place, cell in enumerate(row) if cell})
    rows = {line: [(row + [""] * used[-1])[place] for place in used] for line, row in rows.items()}
    header = _header(rows)
    for line in [line for line in rows if line <= header]:
        titles = rows.pop(line)
    if header and not titles[0] and len(titles) > 2:  # R writes row numbers under an empty heading
        rows = (
            {line: row[1:] for line, row in rows.items()} if titles[1].lower() == "group" else rows
        )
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


def _header(rows: dict[int, list[str]]) -> int:
    """The line of the column headings, or 0 if the table starts with a group."""
    for line, (first, *_) in rows.items():
        if first.lower().rstrip("s") in ("group", "condition"):
            return line
    for line, (_, *rest) in rows.items():
        if any(rest):
            looks_like_trials = any(
                re.match(r"(?i)!|\d+\s*[^\d\s.]|shuffle|listed|.*[+?]", c) for c in rest
            )
            return (
                line - 1
                if looks_like_trials and line > min(rows)
                else 0
                if looks_like_trials
                else line
            )
    return 0


def _from_calmr(cell: str, draft: Draft) -> str:
    text = "".join(cell.split())
    entries = [
        entry for part in text.removeprefix("!").split("/") if (entry := _calmr_trial(part, draft))
    ]
    if sum(count for count, _ in entries) > MOST_TRIALS:
        raise InputError(f"a group may have up to {MOST_TRIALS:,} trials.")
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
