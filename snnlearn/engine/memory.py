"""How the compiled loop finds its data.

Arrays and numbers reach it through three tables, so its source and signature hold no parameter
value and no size. Raw pointers also compile several times faster than array arguments.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic


@intrinsic
def pointer(_context: Any, address: Any, element: Any) -> Any:
    """Compiled code only: an integer address, or another pointer, as a pointer to `element`."""
    result = types.CPointer(element.instance_type)

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        cast = builder.bitcast if isinstance(address, types.CPointer) else builder.inttoptr
        return cast(arguments[0], context.get_value_type(result))

    return result(address, element), emit


class Memory:
    """Gives each array and number a name in the generated source."""

    def __init__(self) -> None:
        self.declarations: list[str] = []
        self._arrays: list[np.ndarray] = []
        self._places: dict[int, int] = {}
        self._reals: list[float] = []
        self._integers: list[int] = []

    def array(self, values: np.ndarray) -> str:
        if id(values) not in self._places:
            assert values.flags.c_contiguous
            place = self._places[id(values)] = len(self._arrays)
            self._arrays.append(values)
            element = "uint8" if values.dtype == bool else values.dtype.name
            self.declarations.append(f"array{place} = pointer(addresses[{place}], {element})")
        return f"array{self._places[id(values)]}"

    def number(self, value: float | np.generic) -> str:
        if isinstance(value, bool | np.bool_):
            return f"({self.number(int(value))} != 0)"
        if isinstance(value, int | np.integer):
            name, source = f"integer{len(self._integers)}", f"integers[{len(self._integers)}]"
            self._integers.append(int(value))
        else:
            name, source = f"real{len(self._reals)}", f"reals[{len(self._reals)}]"
            self._reals.append(np.float64(value))
        self.declarations.append(f"{name} = {source}")
        return name

    def replace(self, old: np.ndarray, new: np.ndarray) -> None:
        """Let the name of an outgrown array refer to its successor."""
        place = self._places[id(new)] = self._places.pop(id(old))
        self._arrays[place] = new

    def tables(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        addresses = np.array([values.ctypes.data for values in self._arrays], np.uint64)
        return addresses, np.array(self._reals, np.float64), np.array(self._integers, np.int64)
