"""Finds each participant's best parameters, with intervals, and compares models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy.optimize import minimize

from snnlearn.catalog import load_conditioning_model
from snnlearn.errors import InputError, about, choices
from snnlearn.fitting.behaviour import Columns, Participant, participants
from snnlearn.fitting.responses import Responses, explain
from snnlearn.model import BY_CUE, BY_TRIAL, Model, Options
from snnlearn.progress import progress_bar
from snnlearn.tables import as_table

DROP = 1.92  # in log likelihood, at the edge of a 95% profile interval
FEWEST_RESPONSES = 10
NO_LEARNING = "no_learning"
BATCH_VALUES = 2_000_000  # candidates x trials x cues simulated at once


@dataclass(frozen=True, repr=False)
class Fit:
    parameters: pd.DataFrame  # a row for each participant and model; NAME_low to NAME_high is 95%
    trials: pd.DataFrame  # the responses beside each model's predictions
    kind: str  # of response: "rating", "yes_no" or "option"
    notes: tuple[str, ...]

    @property
    def comparison(self) -> pd.DataFrame:
        """Sums over participants, best first, and for how many each model has the lowest BIC."""
        table = self.parameters
        winners = table.loc[table.groupby("participant")["bic"].idxmin(), "model"]
        totals = table.groupby("model")[["log_likelihood", "bic"]].sum().sort_values("bic")
        return totals.assign(best_for=winners.value_counts().reindex(totals.index, fill_value=0))

    def __repr__(self) -> str:
        return "\n".join([self.comparison.round(1).to_string(), *self.notes])


def prepared_for_fitting(model: Any) -> Model:
    """A name or a class gets its `held_when_fitting` values; a model or a file stays as it is."""
    loaded = load_conditioning_model(model)
    if not loaded.fitted:
        raise InputError(f"{loaded.label} cannot be fitted. Only rate models can.")
    is_own = isinstance(model, Model) or Path(str(model)).suffix == ".toml"
    return loaded if is_own else loaded.replace(**loaded.held_when_fitting)


def fit(
    data: str | PathLike[str] | pd.DataFrame,
    models: Model | str | Sequence[Model | str] = "rescorla_wagner",
    *,
    participant: str | None = None,
    trial: str | None = None,
    cue: str | None = None,
    outcome: str = "outcome",
    rating: str | None = None,
    choice: str | None = None,
    options: Sequence[str] = (),
    free: Mapping[str, Sequence[str]] | None = None,
    progress: bool = True,
) -> Fit:
    """Fit each model to each participant. The keyword arguments name the table's columns.

    A `rating` says how much outcome the cue predicts. A `choice` with a `cue` says yes or no to
    that; without one, it names the cue that was picked, from those in the `options` columns or
    else from all. An empty response is left out of the likelihood, and an empty outcome teaches
    nothing. `free` lists, by model, the parameters to fit in place of the usual ones.
    """
    loaded = [
        prepared_for_fitting(m) for m in (models if isinstance(models, list | tuple) else [models])
    ]
    labels = [model.label for model in loaded]
    if len(set(labels)) < len(labels):
        raise InputError("Two of these models have the same name. Give one another, with name=.")
    for label in (free or {}).keys() - set(labels):
        raise InputError(f"'{label}' is not being fitted. {choices(label, labels)}")
    freed = [_free_parameters(model, (free or {}).get(model.label)) for model in loaded]
    wanted = [name for name in (participant, trial, cue, outcome, rating, choice, *options) if name]
    table = as_table(data if isinstance(data, pd.DataFrame) else Path(data), wanted)
    columns = Columns(participant, trial, cue, outcome, rating, choice, options).resolved(table)

    people, notes = (
        [],
        [_describe(model, names) for model, names in zip(loaded, freed, strict=True)],
    )
    if not columns.participant:
        notes.append("No participant column was named, so all rows are taken as one person's.")
    for person in participants(table, columns):
        given = person.response[~np.isnan(person.response)]
        if len(given) >= FEWEST_RESPONSES and np.ptp(given) > 0:
            people.append(person)
        else:
            notes.append(
                f"Left out {person.name}: under {FEWEST_RESPONSES} responses, or all alike."
            )
    if not people:
        raise InputError(f"Nobody has {FEWEST_RESPONSES} or more responses that differ.")

    rows, trials = [], []
    with progress_bar("fitting", progress) as report:
        for done, person in enumerate(people, start=1):
            for model, names in zip(loaded, freed, strict=True):
                with about(model.label):
                    row, predictions = _fit_one(person, model, names)
                rows.append(row)
                trials.append(predictions)
            rows.append(_without_learning(person))
            report(done / len(people))
    return Fit(
        pd.DataFrame(rows), pd.concat(trials, ignore_index=True), people[0].kind, tuple(notes)
    )


def usually_free(model: Model) -> list[str]:
    return [name for name in model.fitted if name not in model.held_when_fitting]


def _free_parameters(model: Model, asked: Sequence[str] | None) -> list[str]:
    for name in set(asked or ()) - model.fitted.keys():
        raise InputError(f"{model.label}: '{name}' cannot be fitted. {choices(name, model.fitted)}")
    return usually_free(model) if asked is None else list(dict.fromkeys(asked))


def _describe(model: Model, names: list[str]) -> str:
    held = [
        f"{k} = {v:g}"
        for k, v in model.parameters.items()
        if k not in names and isinstance(v, float)
    ]
    free, fixed = (", ".join(part) or "nothing" for part in (names, held))
    return f"{model.label}: fitted {free}; held {fixed}."


def _simulate(person: Participant, model: Model, names: list[str], points: np.ndarray) -> Any:
    """Each candidate is one subject of a vectorised run."""
    one = person.schedule
    copies: dict[str, Any] = {
        key: np.repeat(getattr(one, key), len(points), 0) for key in ("kind", "outcome", "subjects")
    }
    by_subject = dict(zip(names, points.T, strict=True))
    return model.simulate(replace(one, by_subject=by_subject, **copies), Options())


def _fit_one(
    person: Participant, model: Model, names: list[str]
) -> tuple[dict[str, Any], pd.DataFrame]:
    bounds = np.array([model.fitted[name] for name in names]).reshape(-1, 2)
    tried: list[tuple[np.ndarray, Responses]] = []

    def score(points: np.ndarray) -> np.ndarray:
        batches = min(len(points), 1 + len(points) * person.offered.size // BATCH_VALUES)
        for batch in np.array_split(points, batches):
            responses = explain(person, _simulate(person, model, names, batch))
            tried.append((batch, replace(responses, predicted=np.empty(0))))
        return np.concatenate([responses.log_likelihood for _, responses in tried[-batches:]])

    def so_far() -> tuple[np.ndarray, np.ndarray]:
        return np.vstack([p for p, _ in tried]), np.concatenate(
            [r.log_likelihood for _, r in tried]
        )

    def cost_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
        steps = np.diag(np.where(point > bounds.mean(axis=1), -1e-6, 1e-6))
        cost = -score(np.vstack([point, point + steps]))
        return cost[0], (cost[1:] - cost[0]) / steps.diagonal()

    # A coarse grid finds the right hill, SciPy its top, and finer grids the interval's edges.
    per_side = {0: 1, 1: 48, 2: 16, 3: 9}.get(len(names), 6)
    score(_grid(bounds, per_side, power=2))
    for round in range(3 if names else 0):
        points, likelihood = so_far()
        if round == 0:
            start = points[likelihood.argmax()]
            minimize(
                cost_and_gradient,
                start,
                jac=True,
                bounds=bounds,
                options={"ftol": 1e-9, "gtol": 1e-3},
            )
            continue
        inside = points[likelihood >= likelihood.max() - DROP]
        margin = np.ptp(bounds, axis=1) * 2 / per_side**round + 0.25 * np.ptp(inside, axis=0)
        box = np.column_stack([inside.min(axis=0) - margin, inside.max(axis=0) + margin])
        score(_grid(np.clip(box, bounds[:, :1], bounds[:, 1:]), per_side))

    points, likelihood = so_far()
    best, slack = likelihood.argmax(), likelihood - likelihood.max() + DROP
    inside = slack >= 0
    estimates = {name: (values, 0 * values) for name, values in zip(names, points.T, strict=True)}
    for name in tried[0][1].estimates:
        values, errors = (
            np.concatenate([getattr(r, part)[name] for _, r in tried])
            for part in ("estimates", "errors")
        )
        estimates[name] = values, errors * np.sqrt(2 * slack.clip(0))
    row = _row(person, model.label, likelihood[best], len(estimates))
    for name, (values, reach) in estimates.items():
        row |= {
            name: values[best],
            f"{name}_low": (values - reach)[inside].min(),
            f"{name}_high": (values + reach)[inside].max(),
        }
    return row, _predictions(person, model, _simulate(person, model, names, points[best, None]))


def _grid(bounds: np.ndarray, per_side: int, power: int = 1) -> np.ndarray:
    """[point, parameter]. A power of 2 looks more closely at small rates."""
    axes = [low + (high - low) * np.linspace(0, 1, per_side) ** power for low, high in bounds]
    return np.array(list(product(*axes))).reshape(per_side ** len(axes), len(axes))


def _without_learning(person: Participant) -> dict[str, Any]:
    """The baseline that any model should beat: a constant rating, or constant chances."""
    nothing = np.zeros((1, *person.offered.shape))
    simulated = xr.Dataset(
        {"expectation": (BY_TRIAL, nothing.sum(axis=2)), "strength": (BY_CUE, nothing)}
    )
    responses = explain(person, simulated)
    return _row(person, NO_LEARNING, responses.log_likelihood[0], len(responses.estimates) - 1)


def _row(person: Participant, label: str, log_likelihood: float, free: int) -> dict[str, Any]:
    responses = int(np.sum(~np.isnan(person.response)))
    return {
        "participant": person.name,
        "model": label,
        "responses": responses,
        "log_likelihood": log_likelihood,
        "bic": free * np.log(responses) - 2 * log_likelihood,
    }


def _predictions(person: Participant, model: Model, simulated: xr.Dataset) -> pd.DataFrame:
    schedule, response = person.schedule, person.response
    kinds = [schedule.kinds[place].type for place in schedule.kind[0]]
    no_feedback = np.array([kind.is_probe for kind in kinds])
    cues = [kind.label for kind in kinds]
    if person.kind == "option":  # as a share of choices for the first cue
        response = np.where(np.isnan(response), np.nan, response == 0)
    return pd.DataFrame(
        {
            "participant": person.name,
            "model": model.label,
            "trial": np.arange(len(kinds)) + 1,
            "line": person.lines,
            "cue": cues,
            "outcome": np.where(no_feedback, np.nan, schedule.outcome[0]),
            "expectation": simulated["expectation"][0],
            "outcome_error": np.where(no_feedback, np.nan, simulated["outcome_error"][0]),
            "response_about": schedule.cues[0] if person.kind == "option" else cues,
            "response": response,
            "predicted": explain(person, simulated).predicted[0],
        }
    )
