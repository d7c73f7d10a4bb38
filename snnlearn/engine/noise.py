"""Random numbers in bulk. Drawing them one by one would take most of a time step.

Each call to rand() or randn() in the equations owns a pool that is refilled when it runs low, so
the loop that uses the numbers stays free of branches. The bits are NumPy's SFC64 stream, inlined.
Normal deviates come from a 256-layer ziggurat (Marsaglia and Tsang 2000), two per 64 bits.
"""

import math
from typing import Any

import numpy as np
from numba import float64, int32, int64, njit, uint64

from snnlearn.engine.memory import Memory

LAYERS = 256
TAIL_START = 3.6541528853610088
SMALLEST_POOL = 1024
USED, SIZE = 4, 5  # places in a pool's state, after the generator's four words


def _layer_edges() -> np.ndarray:
    """Half-widths of rectangles of equal area stacked under the bell, widest first."""
    height = math.exp(-(TAIL_START**2) / 2)
    area = TAIL_START * height + math.sqrt(math.pi / 2) * math.erfc(TAIL_START / math.sqrt(2))
    edges = [area / height, TAIL_START]
    while len(edges) < LAYERS:
        height += area / edges[-1]
        edges.append(math.sqrt(-2 * math.log(height)))
    return np.array([*edges, 0.0])


EDGES = _layer_edges()
HEIGHTS = np.exp(-(EDGES**2) / 2)
SCALES = EDGES / 2**23


def new_pool(memory: Memory, seed: np.random.SeedSequence, most: int) -> tuple[str, str]:
    """Names of the numbers and the state of an empty pool that can give `most` at a time."""
    most = max(most, 1)
    size = most * -(-SMALLEST_POOL // most)
    size += size % 2
    state = np.full(6, size, np.uint64)
    state[:USED] = np.random.SFC64(seed).state["state"]["state"]
    return memory.array(np.empty(size)), memory.array(state)


@njit(inline="always")
def _sfc64(a: Any, b: Any, c: Any, count: Any) -> Any:
    bits = a + b + count
    turned = (c << uint64(24)) | (c >> uint64(40))
    return bits, b ^ (b >> uint64(11)), c + (c << uint64(3)), turned + bits, count + uint64(1)


@njit(no_cpython_wrapper=True)
def take_uniform(numbers: Any, state: Any, wanted: int) -> int:
    """The place in `numbers` at which `wanted` unused values start."""
    start = int64(state[USED])
    if start + wanted > int64(state[SIZE]):
        start = 0
        a, b, c, count = state[0], state[1], state[2], state[3]
        for place in range(int64(state[SIZE])):
            bits, a, b, c, count = _sfc64(a, b, c, count)
            numbers[place] = int64(bits >> uint64(11)) * 2.0**-53
        state[0], state[1], state[2], state[3] = a, b, c, count
    state[USED] = start + wanted
    return start


@njit(no_cpython_wrapper=True, error_model="numpy")
def _settle_edge_case(layer: Any, x: float, generator: Any) -> float:
    """Finish a draw that fell where its layer sticks out of the bell: about 1 in 70."""
    while abs(x) >= EDGES[layer + 1]:
        if layer == 0:
            beyond = -math.log(1 - generator.random()) / TAIL_START
            if -2 * math.log(1 - generator.random()) > beyond * beyond:
                return math.copysign(TAIL_START + beyond, x)
            continue
        height = HEIGHTS[layer] + generator.random() * (HEIGHTS[layer + 1] - HEIGHTS[layer])
        if height < math.exp(-x * x / 2):
            break
        layer = int64(generator.random() * LAYERS)
        x = (2 * generator.random() - 1) * EDGES[layer]
    return x


@njit(no_cpython_wrapper=True, forceinline=True)
def _normal(bits: Any, generator: Any) -> float:
    layer = int64(bits) & (LAYERS - 1)
    x = (float64(int32(bits) >> 8) + 0.5) * SCALES[layer]
    return x if abs(x) < EDGES[layer + 1] else _settle_edge_case(layer, x, generator)


@njit(no_cpython_wrapper=True)
def take_normal(numbers: Any, state: Any, wanted: int, generator: Any) -> int:
    """As `take_uniform`, for standard normal deviates."""
    start = int64(state[USED])
    if start + wanted > int64(state[SIZE]):
        start = 0
        a, b, c, count = state[0], state[1], state[2], state[3]
        for pair in range(int64(state[SIZE]) >> 1):
            bits, a, b, c, count = _sfc64(a, b, c, count)
            numbers[2 * pair] = _normal(bits, generator)
            numbers[2 * pair + 1] = _normal(bits >> uint64(32), generator)
        state[0], state[1], state[2], state[3] = a, b, c, count
    state[USED] = start + wanted
    return start
