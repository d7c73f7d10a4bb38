"""Hebbian rules against their algebra, spiking plasticity, cortical maps, and fear."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from snnlearn import ensembles
from snnlearn.catalog import load_model
from snnlearn.result import Result, Simulation
from snnlearn.running import simulate
from snnlearn.scorecard.phenomenon import (
    Criterion,
    Phenomenon,
    Simulate,
    above,
    below,
    difference,
    near,
    probe,
)

RATE_AND_AMYGDALA = ("rescorla_wagner", "amygdala")


@dataclass(frozen=True)
class Alone:
    """The experiment for a model that takes no design."""

    model: str
    changes: tuple[tuple[str, Any], ...] = ()

    def __call__(self, _model: str, _subjects: int, seed: int) -> Simulation:
        return simulate(load_model(self.model, **dict(self.changes)), seed=seed, progress=False)


def row(
    name: str, model: str, measure: Callable[[Simulation], Any], test: Criterion, **changes: Any
) -> Phenomenon:
    return Phenomenon(name, Alone(model, tuple(changes.items())), measure, test, (model,))


def cosine(a: Any, b: Any) -> float:
    return float(np.dot(a, b) / np.linalg.norm(a) / np.linalg.norm(b))


def alignment(result: Simulation, centred: bool = False) -> float:
    """With the top eigenvector of the inputs' correlation or covariance."""
    u = result.data["inputs"].to_numpy()
    top = np.linalg.eigh(np.cov(u.T) if centred else u.T @ u)[1][:, -1]
    return abs(cosine(result.data["weights"][-1], top))


def growth_over_prediction(result: Simulation) -> float:
    """tau_w d|w|^2/dt over 2 v^2, both summed over the run."""
    squares, rate = result.data["norm"].to_numpy() ** 2, result.data["rate"].to_numpy()
    return result.provenance.parameters["tau_w"] * (squares[-1] - squares[0]) / (2 * rate @ rate)


def selectivity(result: Simulation) -> float:
    """The share of the cell's response that goes to its best pattern."""
    w = result.data["weights"][-10_000:].mean("step").to_numpy()
    responses = np.abs(np.unique(result.data["inputs"], axis=0) @ w)
    return responses.max() / responses.sum()


def window_mismatch(result: Simulation) -> float:
    p, t = result.provenance.parameters, result.data["interval"]
    before = p["a_plus"] * np.exp(-t / p["tau_plus_ms"]) * (t > 0)
    after = p["a_minus"] * np.exp(t / p["tau_minus_ms"]) * (t < 0)
    return float(abs(result.data["weight_change"] - p["pairings"] * (before - after)).max())


def smaller_peak(result: Simulation) -> float:
    """The lesser of the shares of weights near each bound, less the share in the middle."""
    counts = np.histogram(
        result.data["weights"][-1], 5, (0, result.provenance.parameters["w_max_pa"])
    )[0]
    return (min(counts[0], counts[-1]) - counts[2]) / counts.sum()


def cosine_with_rate_rule(result: Simulation) -> float:
    rate = simulate(load_model("oja", averaged=True), result.data["inputs"], seed=result.seed)
    final: list[xr.DataArray] = [each.data["weights"][-1] for each in (result, rate)]
    return cosine(*(w - w.mean() for w in final))


def share_of_peak(*delays_s: float) -> Callable[[Simulation], Any]:
    def measure(result: Simulation) -> Any:
        change = result.data["weight_change"]
        return change.sel(interval=list(delays_s), method="nearest").max() / change.max()

    return measure


def distal_runs(model: str, subjects: int, seed: int) -> list[float]:
    """Whether each of several networks is reinforced. Now and then one meets too few pairings."""
    seeds = np.random.SeedSequence(seed).generate_state(max(subjects, 4)).tolist()
    return [simulate(model, seed=each, progress=False).data["reinforced"].item() for each in seeds]


def shift_after_closing(result: Simulation) -> Any:
    closed = ensembles.close_eye(result.data["inputs"], "left")
    return simulate(result.model, closed, seed=result.seed, progress=False).data["right_eye_share"]


def fear_weights_kept(result: Result) -> Any:
    weights = result.data["fear_weight"].sel(group="renewal", cue="A")
    return weights.sel(trial=50) / weights.sel(trial=20)


fear, renewal = Simulate("fear"), Simulate("renewal")

HEBBIAN = [
    row("hebb: growth of |w|^2 over 2 v^2", "hebb", growth_over_prediction, near(1, 0.01)),
    row("hebb: aligns with Q's top eigenvector", "hebb", alignment, above(0.99)),
    row(
        "hebb: bounds hold |w|^2 at 2 (share)",
        "hebb",
        lambda r: r.data["norm"][-1] ** 2 / 2,
        near(1, 0.02),
        w_min=0,
        w_max=1,
    ),
    row(
        "hebb: covariance rule's eigenvector",
        "covariance",
        lambda r: alignment(r, True),
        above(0.98),
    ),
    row(
        "hebb: subtractive rule keeps the sum (share)",
        "subtractive",
        lambda r: r.data["weights"][-1].sum() / r.data["weights"][0].sum(),
        near(1, 1e-6),
    ),
    row(
        "oja: |w|^2 tends to 1/alpha",
        "oja",
        lambda r: r.data["norm"][-1] ** 2,
        near(0.5, 0.02),
        alpha=2,
    ),
    row("oja: aligns with Q's top eigenvector", "oja", alignment, above(0.99), alpha=2),
    row("bcm: selects one pattern (share)", "bcm", selectivity, above(0.9)),
    row("stdp: window's largest departure from theory", "stdp", window_mismatch, below(1e-6)),
    row("stdp: weights become bimodal (share)", "stdp_competition", smaller_peak, above(0.1)),
    row("hebb: spiking against rate (cosine)", "spiking_hebb", cosine_with_rate_rule, above(0.9)),
    row(
        "stdp: dopamine 1 s late (share of peak)",
        "dopamine_stdp",
        share_of_peak(1),
        near(np.exp(-1), 0.01),
    ),
    row("stdp: Yagishita's window, at 0.6 s", "dopamine_window", share_of_peak(0.6), above(0.9)),
    row(
        "stdp: Yagishita's window, at -1, 0 and 5 s",
        "dopamine_window",
        share_of_peak(-1, 0, 5),
        below(0.1),
    ),
    Phenomenon(
        "distal reward: runs that reinforce (share)",
        distal_runs,
        np.mean,
        above(0.4),
        ("distal_reward",),
    ),
    row(
        "ocular: one eye wins a cell",
        "ocular_dominance",
        lambda r: abs(r.data["preference"][-500:].mean()),
        above(0.9),
    ),
    row(
        "ocular: stripes' period over prediction",
        "ocular_map",
        lambda r: r.data["period"] / r.data["predicted_period"],
        near(1, 0.15),
    ),
    row("ocular: the open eye's share", "ocular_map", shift_after_closing, above(0.75)),
    row(
        "ocular: spiking cells prefer an eye",
        "spiking_ocular_map",
        lambda r: abs(r.data["preference"]).mean(),
        above(0.7),
    ),
    row(
        "ocular: the open eye's share, spiking",
        "spiking_ocular_map",
        shift_after_closing,
        above(0.75),
    ),
]

FEAR = [
    Phenomenon(
        "fear: acquisition", fear, probe("A", "discrimination"), above(0.7), RATE_AND_AMYGDALA
    ),
    Phenomenon(
        "fear: discrimination", fear, probe("B", "discrimination"), near(0, 0.15), RATE_AND_AMYGDALA
    ),
    Phenomenon(
        "fear: blocking",
        fear,
        difference(probe("B", "control"), probe("B", "blocking")),
        above(0.25),
        RATE_AND_AMYGDALA,
    ),
    Phenomenon(
        "fear: extinction", renewal, probe("A", "control"), near(0, 0.15), RATE_AND_AMYGDALA
    ),
    Phenomenon(
        "fear: extinction keeps its weights (share)",
        renewal,
        fear_weights_kept,
        near(1, 0.15),
        ("amygdala",),
    ),
    Phenomenon(
        "renewal: in the first context",
        renewal,
        probe("A", "renewal"),
        above(0.4),
        RATE_AND_AMYGDALA,
    ),
]
