"""How a response follows from what a model expects, for many candidate models at once.

rating   intercept + slope x expectation, plus normal noise
yes_no   P(yes) = logistic(intercept + slope x expectation)
option   P(cue) is proportional to exp(slope x its strength), among the cues offered

These parameters are solved for directly, so the search is over the learning rule's alone.
"""

from dataclasses import dataclass

import numpy as np
import xarray as xr
from scipy.special import log_softmax

from snnlearn.fitting.behaviour import Participant

WILD = 1e6  # a diverging candidate is cut off here, and simply fits badly
RIDGE = 1e-4  # keeps slopes finite when choices are perfectly predicted


@dataclass(frozen=True)
class Responses:
    """Each array's first axis is the candidate."""

    log_likelihood: np.ndarray
    estimates: dict[str, np.ndarray]
    errors: dict[str, np.ndarray]  # standard errors, given the candidate
    predicted: np.ndarray  # [candidate, trial]: the rating, P(yes), or P(the first cue)


def explain(person: Participant, simulated: xr.Dataset) -> Responses:
    def tame(name: str) -> np.ndarray:
        return np.clip(np.nan_to_num(simulated[name].to_numpy(), nan=WILD), -WILD, WILD)

    if person.kind == "rating":
        return _linear(person.response, tame("expectation"))
    if person.kind == "yes_no":
        expectation = tame("expectation")
        yes = np.stack([np.ones_like(expectation), expectation], axis=-1)
        features, offered = np.stack([yes, 0 * yes], axis=2), np.ones((yes.shape[1], 2), bool)
        return _softmax(1 - person.response, features, offered, ("intercept", "slope"))
    before = np.pad(tame("strength")[:, :-1], ((0, 0), (1, 0), (0, 0)))
    return _softmax(person.response, before[..., None], person.offered, ("slope",))


def _linear(ratings: np.ndarray, expectation: np.ndarray) -> Responses:
    given = ~np.isnan(ratings)
    y, x, n = ratings[given], expectation[:, given], given.sum()
    centred = x - x.mean(axis=1, keepdims=True)
    spread = np.maximum((centred**2).sum(axis=1), 1e-18)
    slope = centred @ (y - y.mean()) / spread
    intercept = y.mean() - slope * x.mean(axis=1)
    predicted = intercept[:, None] + slope[:, None] * expectation
    noise = np.maximum(np.sqrt(((y - predicted[:, given]) ** 2).mean(axis=1)), 1e-6 * y.std())
    return Responses(
        -n / 2 * (np.log(2 * np.pi * noise**2) + 1),
        {"intercept": intercept, "slope": slope, "noise": noise},
        {
            "intercept": noise * np.sqrt(1 / n + x.mean(axis=1) ** 2 / spread),
            "slope": noise / np.sqrt(spread),
            "noise": noise / np.sqrt(2 * n),
        },
        predicted,
    )


def _softmax(
    choices: np.ndarray, features: np.ndarray, offered: np.ndarray, names: tuple[str, ...]
) -> Responses:
    """Newton's method. `features` is [candidate, trial, option, weight]."""
    given = np.flatnonzero(~np.isnan(choices))
    chosen, x = choices[given].astype(int), features[:, given]
    chosen_sum = x[:, np.arange(len(given)), chosen].sum(axis=1)
    barred = np.where(offered, 0, -1e300)

    def log_chances(weights: np.ndarray) -> np.ndarray:
        return log_softmax((features @ weights[:, None, :, None])[..., 0] + barred, axis=2)

    weights = best = np.zeros((len(x), len(names)))
    best_score = np.full(len(x), -np.inf)
    for _ in range(40):
        log_p = log_chances(weights)[:, given]
        score = log_p[:, np.arange(len(given)), chosen].sum(axis=1) - RIDGE / 2 * (weights**2).sum(
            axis=1
        )
        improved = score >= best_score - 1e-9
        best, best_score = np.where(improved[:, None], weights, best), np.maximum(score, best_score)
        weighted = np.exp(log_p)[..., None] * x
        mean = weighted.sum(axis=2)
        flat = len(x), -1, len(names)
        curvature = weighted.reshape(flat).mT @ x.reshape(flat) - mean.mT @ mean
        covariance = np.linalg.pinv(curvature + RIDGE * np.eye(len(names)))
        gradient = chosen_sum - mean.sum(axis=1) - RIDGE * weights
        step = (covariance @ gradient[..., None])[..., 0]
        if np.all(improved & ((step * gradient).sum(axis=1) < 1e-10)):
            break
        weights = np.where(improved[:, None], weights + step, (weights + best) / 2)
    log_p = log_chances(best)
    errors = np.sqrt(np.abs(np.diagonal(covariance, axis1=1, axis2=2)))
    return Responses(
        log_p[:, given, chosen].sum(axis=1),
        dict(zip(names, best.T, strict=True)),
        dict(zip(names, errors.T, strict=True)),
        np.exp(log_p[..., 0]),
    )
