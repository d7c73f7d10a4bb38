"""What every model that is a Brian2 network shares: it is built once, then run for each subject."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Any

import xarray as xr
from pydantic import Field

from snnlearn.design import Schedule
from snnlearn.model import Model, Options

if TYPE_CHECKING:
    from snnlearn.spiking.rig import Rig

VOLTAGE_CELLS = 4  # evenly spaced through a population


class NetworkModel(Model):
    dt_ms: float = Field(ge=0.1, le=1)
    bin_ms: float = Field(ge=10, le=500, multiple_of=10)

    @abstractmethod
    def build(self, schedule: Schedule, record: tuple[str, ...]) -> "Rig":
        """The network for one group. Import Brian2 here, not before."""

    def network(self, schedule: Schedule) -> tuple[Any, Any]:
        """The Brian2 network of the schedule's first subject, and how long it should run."""
        from snnlearn.spiking.simulation import standalone_network

        return standalone_network(self, schedule)

    def simulate(self, schedule: Schedule, options: Options) -> xr.Dataset:
        from snnlearn.spiking.simulation import simulate

        return simulate(self, schedule, options)
