"""Rescorla and Wagner's (1972) rule: cues share one prediction error per trial."""

import numpy as np
import xarray as xr
from pydantic import Field

from snnlearn.design import Schedule
from snnlearn.errors import InputError
from snnlearn.model import BY_CUE, BY_TRIAL, Model, Options


class RescorlaWagner(Model):
    """With u marking the cues present, w their strengths and r the outcome:

        v = w . u        delta = r - v        dw = alpha salience beta delta u

    where beta is `beta_on` on trials with an outcome and `beta_off` on those without.
    """

    alpha: float = Field(ge=0)
    beta_on: float = Field(ge=0)
    beta_off: float = Field(ge=0)

    changeable = ("alpha", "beta_on", "beta_off")

    def simulate(self, schedule: Schedule, options: Options) -> xr.Dataset:
        subjects, trials = schedule.kind.shape
        present, rates = schedule.present, self._rates(schedule)
        expectation = np.empty((subjects, trials))
        strength = np.empty((subjects, trials, len(schedule.cues)))

        w = np.zeros((subjects, len(schedule.cues)))
        for trial in range(trials):
            u, r = present[schedule.kind[:, trial]], schedule.outcome[:, trial]
            v = (w * u).sum(axis=1)
            delta = r - v
            w += schedule.salience * (rates[:, trial] * delta)[:, None] * u
            expectation[:, trial], strength[:, trial] = v, w

        return xr.Dataset(
            {
                "expectation": (BY_TRIAL, expectation),
                "outcome_error": (BY_TRIAL, schedule.outcome - expectation),
                "strength": (BY_CUE, strength),
            }
        )

    def check(self, schedule: Schedule) -> None:
        # A trial leaves (1 - gain) of its error, so from a gain of 2 the error never shrinks.
        gain = self._rates(schedule) * (schedule.present @ schedule.salience)[schedule.kind]
        if gain.max() >= 2:
            worst = schedule.kinds[schedule.kind.flat[gain.argmax()]]
            raise InputError(
                f"the rates are unstable on {worst.type.label} trials: alpha x beta x salience "
                f"sums to {gain.max():g} over the cues, so each update overshoots by at least the "
                "error that it corrects. Keep that sum below 2."
            )

    def _rates(self, schedule: Schedule) -> np.ndarray:
        """[subject, trial]: alpha x beta, or zero on a probe."""
        alpha, on, off = (self.by_kind(name, schedule)[schedule.kind] for name in self.changeable)
        return alpha * np.where(schedule.outcome != 0, on, off) * schedule.learns[schedule.kind]
