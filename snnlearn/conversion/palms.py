"""PALMS's .rw files: a line for each group, `name|phase|phase`, under `@key=value;...` lines."""

import math
import re
from contextlib import suppress
from pathlib import Path

from snnlearn.conversion.draft import Draft
from snnlearn.design.notation import LETTER_CUE, TYPESET
from snnlearn.errors import InputError, about
from snnlearn.files import read_text

# PALMS's names for the parameters that Rescorla-Wagner has too.
RATES = {"alpha": "alpha", "beta": "beta_on", "betan": "beta_off"}
SIZE_KEYS = ("lambda", "lamda")  # PALMS writes the second
TRIAL = re.compile(r"([0-9]*)((?:[A-Z]'*(?:\^[0-9]+)?'*)+)(\+\+|\+|-|)")


def from_palms(path: Path) -> Draft:
    draft, settings = Draft(), dict[str, str]()
    saliences: dict[str, set[float]] = {}
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        line = line.translate(TYPESET).strip()
        with about(f"{path.name}, line {number}"):
            if line.startswith("@"):
                settings |= dict(map(_setting, filter(str.strip, line[1:].split(";"))))
            elif line and not line.startswith("#"):
                if "|" not in line:
                    raise InputError("a group is written name|phase|phase.")
                name, *phases = (part.strip() for part in line.split("|"))
                cues = _add_group(draft, name, phases, settings)
                for cue, salience in _saliences(draft, cues, settings).items():
                    saliences.setdefault(cue, set()).add(salience)
    for cue, values in saliences.items():
        if len(values) > 1:
            draft.lost.append(f"the alpha of {cue}, which differs between groups.")
        elif values != {1}:
            draft.salience[cue] = values.pop()
    return draft


def _add_group(draft: Draft, name: str, phases: list[str], settings: dict[str, str]) -> list[str]:
    """Return its cues."""
    rates = {
        ours: _number(theirs, settings[theirs])
        for theirs, ours in RATES.items()
        if theirs in settings
    }
    size = next((_number(key, settings[key]) for key in SIZE_KEYS if key in settings), 1.0)

    def change(values: dict[str, float], **where: object) -> None:
        draft.changes.append({"group": name, **where, "parameters": {"rescorla_wagner": values}})

    if rates:
        change(rates)
    written, cues = [], []
    for number, phase in enumerate(phases, start=1):
        parts = [part for part in "".join(phase.split()).split("/") if part]
        local = {
            key.lower(): _number(key, value)
            for key, value in map(_setting, filter(lambda p: "=" in p, parts))
        }
        for key in local.keys() - {"beta", *SIZE_KEYS}:
            draft.lost.append(f"{key}={local[key]:g} in phase {number} of '{name}'.")
        outcome = next((local[key] for key in SIZE_KEYS if key in local), size)
        entries, doubled = [], []
        for part in (part for part in parts if "=" not in part and part.lower() != "rand"):
            if not (trial := TRIAL.fullmatch(part.upper())):
                raise InputError(
                    f"'{part}' is not a trial such as 10AB+, nor rand, lambda= or beta=."
                )
            names = re.sub(r"('+)(\^[0-9]+)", r"\2\1", trial[2])
            # A doubled beta needs a trial type of its own, so that one's size is spelled out.
            sign = {"++": f"+{outcome:#}", "+": "+" + f"{outcome:.15g}" * (outcome != 1)}.get(
                trial[3], "-"
            )
            if int(trial[1] or 1):
                entries.append(f"{trial[1] or 1} {names}{sign}")
                doubled += [names + sign] * (trial[3] == "++")
                cues += re.findall(LETTER_CUE, names)
        order = "shuffle " if "rand" in map(str.lower, parts) else "listed " * (len(entries) > 1)
        written.append(order + " / ".join(entries) if entries else "")
        if entries and "beta" in local:
            change({"beta_on": local["beta"]}, phase=number)
        beta = local.get("beta", rates.get("beta_on"))
        for label in dict.fromkeys(doubled):
            if beta is None:
                draft.lost.append(
                    f"the doubled beta of ++ trials in '{name}', since the file sets no beta."
                )
            else:
                change({"beta_on": 2 * beta}, phase=number, trial_type=label)
        if entries and outcome == 0:
            draft.lost.append(
                f"beta on the + trials of '{name}' with lambda=0: here they use beta_off."
            )
    draft.add_group(name, written)
    return cues


def _saliences(draft: Draft, cues: list[str], settings: dict[str, str]) -> dict[str, float]:
    """A cue's own alpha becomes a factor on the common one. Also lists the other settings."""
    common = _number("alpha", settings.get("alpha", "0"))
    own = {
        key[6:]: value
        for key, value in settings.items()
        if re.fullmatch(f"alpha_{LETTER_CUE}", key)
    }
    carried = {*RATES, *SIZE_KEYS, "model", *(f"alpha_{cue}" for cue in own if common)}
    model = settings.get("model", "Rescorla Wagner")
    if re.sub(r"\W", "", model).lower() != "rescorlawagner":
        draft.lost.append(
            f"the model '{model}'. Its alpha and betas are set for rescorla_wagner only."
        )
    if others := [f"{key}={value}" for key, value in settings.items() if key not in carried]:
        draft.lost.append(f"the settings {'; '.join(others)}")
    return {cue: _number(cue, own[cue]) / common if common and cue in own else 1.0 for cue in cues}


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(f"the setting '{text.strip()}' has no value. Write key=value.")
    return key, value


def _number(key: str, text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(value := float(text)):
            return value
    raise InputError(f"{key} is '{text}', which is not a number.")
