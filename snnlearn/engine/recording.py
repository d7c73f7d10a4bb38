"""Fixed buffers that the compiled loop fills and that are emptied into Brian2's monitors."""

from collections.abc import Mapping

import numpy as np

from snnlearn.engine.memory import Memory
from snnlearn.engine.operations import Log

BUFFER_VALUES = 2**17


class Recording:
    def __init__(
        self, log: Log, memory: Memory, rows_per_step: int, widths: Mapping[str, int]
    ) -> None:
        self._log, self._memory = log, memory
        self._spare_rows = BUFFER_VALUES // max([1, *widths.values()])
        rows = self._spare_rows + rows_per_step
        self._columns = {
            name: np.empty(rows * widths.get(name, 1), dtype) for name, dtype in log.dtypes.items()
        }
        self._lengths = np.array([0, log.length])  # rows held here; rows in the monitor
        self.columns = {name: memory.array(values) for name, values in self._columns.items()}
        self.row = f"{memory.array(self._lengths)}[0]"

    def is_crowded(self) -> str:
        """Source for: the next step might not fit."""
        return f"{self.row} > {self._memory.number(self._spare_rows)}"

    def make_room(self) -> None:
        if self._lengths[0] > self._spare_rows:
            self.hand_back()

    def hand_back(self) -> None:
        # Safe to repeat after Ctrl-C: nothing counts as handed over until the last line.
        held, stored = self._lengths.tolist()
        if held:
            self._log.write(stored, held, self._columns)
            self._lengths[:] = 0, stored + held
