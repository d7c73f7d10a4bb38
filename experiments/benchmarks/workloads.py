"""What is timed. Nothing here imports a simulator, so every peer can read it."""

import json
import sys
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class W:
    """Poisson inputs reach LIF cells through dopamine-modulated STDP. Units are ms, mV and pA."""

    scale: int
    dt: float
    duration: float

    cells = 200
    dopamine_cells = 100
    rate_hz = 5.0
    probability = 0.25
    tau_membrane, capacitance, threshold, refractory, tau_synapse = 20.0, 250.0, 20.0, 2.0, 5.0
    delay, tau_stdp, tau_tag, tau_dopamine, baseline = 1.0, 20.0, 1000.0, 200.0, 0.5

    inputs = property(lambda self: 1000 * self.scale)
    bias = property(lambda self: 89.0 if self.scale == 1 else 95.2)
    w_start = property(lambda self: 25.0 / self.scale)
    a_plus = property(lambda self: 0.004 / self.scale)
    a_minus = property(lambda self: 0.0042 / self.scale)

    def wiring(self) -> tuple[np.ndarray, np.ndarray]:
        return np.nonzero(
            np.random.default_rng(0).random((self.inputs, self.cells)) < self.probability
        )

    def dopamine_times(self) -> list[np.ndarray]:
        """The same trains for every simulator, since one train shapes every weight's change."""
        fires = np.random.default_rng(1).random((self.dopamine_cells, int(self.duration)))
        return [np.flatnonzero(cell[2:] < self.rate_hz / 1000) + 2.0 for cell in fires]


WORKLOADS = {
    "W, dt 1": W(1, 1.0, 10_000),
    "W, dt 0.1": W(1, 0.1, 3000),
    "W x10, dt 1": W(10, 1.0, 3000),
    "W x10, dt 0.1": W(10, 0.1, 1500),
}


def report(
    seconds: float, simulated_s: float, rate_hz: float, change: np.ndarray, **more: float
) -> None:
    """A simulator's last line: its time loop alone, and what it computed."""
    outcome = {"rate": float(rate_hz), "change": float(np.sqrt(np.mean(np.square(change))))}
    print("\n" + json.dumps({"cost": seconds / simulated_s, **outcome, **more}), file=sys.stdout)
