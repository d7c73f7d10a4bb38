"""How large the circuit is for a design, and which cells connect."""

from typing import TYPE_CHECKING

import numpy as np

from snnlearn.design import Schedule

if TYPE_CHECKING:
    from snnlearn.spiking.dopamine_circuit.model import Spiking

CONTACT_STRIDE = 4  # a cortical cell contacts every fourth striatal cell
STATED_CELLS_PER_S = 200  # the density of cortex for which weights and tags are given
VTA_RATE_SPREAD = 0.2  # pacemakers' own rates lie within this share of the mean


class Anatomy:
    def __init__(self, model: "Spiking", schedule: Schedule) -> None:
        self.model, self.schedule = model, schedule

        # A cue's chain outlasts its latest outcome. A fixed span would miss longer delays.
        spans: dict[str, float] = {}
        for kind in schedule.kinds:
            for cue, onset in kind.onsets.items():
                span = kind.outcome_time - onset + model.cortex_memory_s
                spans[cue] = max(span, spans.get(cue, 0))
        cells = [round(spans.get(cue, 0) * model.cortex_cells_per_s) for cue in schedule.cues]
        if not spans:
            cells = [1]  # Brian2 has no empty groups; this cell is never cued
        self.cue_slots = len(cells)
        self.cortex_cue = np.repeat(np.arange(len(cells)), cells)
        self.cortex_delay_s = np.concatenate([*map(np.arange, cells)]) / model.cortex_cells_per_s
        self.cortex_salience = np.append(schedule.salience, 1.0)[self.cortex_cue]

        # A denser cortex has weaker synapses, so that a cue's total drive stays the same.
        self.synapse_scale = STATED_CELLS_PER_S / model.cortex_cells_per_s
        offsets = np.linspace(-VTA_RATE_SPREAD, VTA_RATE_SPREAD, model.vta_cells)
        self.vta_rates_hz = model.vta_rate_hz * (1 + offsets)

    @property
    def synapses(self) -> int:
        return len(self.cortex_cue) * 2 * self.model.striatum_cells // CONTACT_STRIDE

    def corticostriatal_wiring(self) -> tuple[np.ndarray, np.ndarray]:
        """Sources and targets. A D1 cell and its D2 twin have the same inputs."""
        size = self.model.striatum_cells
        sources = np.arange(len(self.cortex_cue))[:, None]
        d1 = np.arange(0, size, CONTACT_STRIDE) + sources % CONTACT_STRIDE
        exists = d1 < size
        targets = np.column_stack([d1[exists], d1[exists] + size]).ravel()
        return np.repeat(np.nonzero(exists)[0], 2), targets
