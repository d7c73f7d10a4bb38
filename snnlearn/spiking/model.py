"""The dopamine circuit's parameters, and the range of designs that it can take."""

from typing import Any, Self

import numpy as np
import xarray as xr
from pydantic import Field, model_validator

from snnlearn.design import Schedule
from snnlearn.errors import InputError
from snnlearn.spiking.network_model import NetworkModel

LONGEST_DELAY_S = 12.0
SHORTEST_DELAY_S = 0.25
LARGEST_OUTCOME = 2.0
LARGEST_TOTAL_SALIENCE = 6.0


class Spiking(NetworkModel):
    """Cortex, striatum and VTA. The equations are in `circuit.py`, the values in spiking.toml."""

    cortex_cells_per_s: int = Field(ge=50, le=4000)
    cortex_memory_s: float = Field(ge=0.3, le=1)
    cortex_tau_ms: float = Field(ge=2)
    cortex_burst_tau_ms: float = Field(ge=2)
    cortex_kick_pa: float = Field(gt=0)
    cortex_kick_spread: float = Field(ge=0, le=0.5)

    striatum_cells: int = Field(ge=8, le=10_000)
    striatum_tau_ms: float = Field(ge=2)
    striatum_synapse_tau_ms: float = Field(ge=2)
    striatum_bias_pa: float
    striatum_up_state_pa: float = Field(ge=0)
    striatum_noise_mv: float = Field(ge=0)
    value_scale_hz: float = Field(gt=0)

    vta_cells: int = Field(ge=2, le=10_000)
    vta_rate_hz: float = Field(gt=0, le=50)
    vta_irregularity: float = Field(ge=0, le=1)
    vta_synapse_tau_ms: float = Field(ge=2)
    value_delay_ms: float = Field(ge=10, le=200)
    horizon_s: float = Field(ge=0.5)
    outcome_latency_ms: float = Field(ge=0, le=100)

    dopamine_tau_ms: float = Field(ge=2)
    dopamine_effect: float = Field(ge=0)
    tag_pa: float = Field(ge=0)
    tag_tau_ms: float = Field(ge=10)
    activity_tau_ms: float = Field(ge=2)
    weight_start_pa: float = Field(gt=0)

    recordable = (
        *(f"{name}_spikes" for name in ("cortex", "d1", "d2", "outcome", "vta")),
        *(f"{name}_voltage" for name in ("cortex", "d1", "d2", "vta")),
    )
    changeable = ("dopamine_effect",)
    honours = (
        *("drive_vta", "silence_vta", "clamp_vta"),
        *("block_plasticity", "lesion", "scale_dopamine"),
    )

    @property
    def tag_lag_ms(self) -> float:
        """How long a cortical spike takes to show in dopamine as the fall of its own prediction.

        A tag that rises earlier or later than this feeds ripples back, and they grow.
        """
        filters = self.striatum_synapse_tau_ms + self.vta_synapse_tau_ms + self.dopamine_tau_ms
        return self.value_delay_ms / 2 + filters

    @property
    def latency_ms(self) -> float:
        """From an event to the start of the dopamine cells' response."""
        return self.outcome_latency_ms

    def build(self, schedule: Schedule, record: tuple[str, ...]) -> Any:
        from snnlearn.spiking.circuit import Circuit

        return Circuit(self, schedule, record)
