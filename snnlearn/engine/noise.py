"""Random numbers in bulk. Drawing them one by one would take most of a time step.

Each call to rand() or randn() in the equations owns a pool that is refilled when it runs low.
Nothing in a refill branches or calls a library, so it compiles to vector instructions, several
times faster than NumPy's generators. The bits come from 64 SFC64 generators side by side. Uniform
numbers have 32 bits. Normal deviates are Box-Muller pairs in single precision: good to 6 digits,
and out to 6.6 sigma.
"""

import math
from typing import Any

import numpy as np
from numba import float32, int32, int64, njit, uint32, uint64

from snnlearn.engine.memory import Memory, pointer

LANES = 64
SMALLEST_POOL = 2048
# A pool's state: three words for each lane, then these.
COUNTER, USED, SIZE, BITS = range(3 * LANES, 3 * LANES + 4)
ROOT_HALF_BITS = int(np.float32(math.sqrt(0.5)).view(np.int32))


def new_pool(memory: Memory, seed: np.random.SeedSequence, most: int, dtype: type) -> list[str]:
    """Names of the numbers and the state of an empty pool that can give `most` at a time."""
    most = max(most, 1)
    size = most * math.ceil(SMALLEST_POOL / most)
    size += -size % (2 * LANES)
    state = np.empty(BITS + size // 2, np.uint64)
    state[:BITS] = [*seed.generate_state(3 * LANES, np.uint64).tolist(), 1, size, size]
    numbers = state[BITS:].view(dtype) if dtype is np.int32 else np.empty(size, dtype)
    return [memory.array(numbers), memory.array(state)]


@njit(no_cpython_wrapper=True)
def refill_bits(state: Any, words: int) -> None:
    for row in range(words // LANES):
        count = state[COUNTER]
        state[COUNTER] = count + uint64(1)
        for lane in range(LANES):
            a, b, c = state[lane], state[LANES + lane], state[2 * LANES + lane]
            bits = a + b + count
            state[lane] = b ^ (b >> uint64(11))
            state[LANES + lane] = c + (c << uint64(3))
            state[2 * LANES + lane] = ((c << uint64(24)) | (c >> uint64(40))) + bits
            state[BITS + row * LANES + lane] = bits


@njit(no_cpython_wrapper=True, forceinline=True)
def _reserve(state: Any, wanted: int) -> int:
    """The place at which `wanted` unused numbers start. At 0, the pool must be refilled first."""
    start = int64(state[USED]) if int64(state[USED]) + wanted <= int64(state[SIZE]) else 0
    state[USED] = start + wanted
    return start


@njit(no_cpython_wrapper=True)
def take_bits(numbers: Any, state: Any, wanted: int) -> int:
    """`numbers` is the pool's own bits, seen as 32-bit integers."""
    start = _reserve(state, wanted)
    if start == 0:
        refill_bits(state, int64(state[SIZE]) >> 1)
    return start


@njit(no_cpython_wrapper=True, error_model="numpy")
def take_normal(numbers: Any, state: Any, wanted: int) -> int:
    f = float32
    start, half = _reserve(state, wanted), int64(state[SIZE]) >> 1
    if start > 0:
        return start
    refill_bits(state, half)
    bits = pointer(state, uint32)
    for place in range(half):
        # The radius is sqrt(-2 log u). With u = 2^exponent m, log m = 2 atanh((m - 1)/(m + 1)).
        u = (f(int32(bits[2 * BITS + place] >> 1)) + f(0.5)) * f(2.0**-31)
        pattern = np.float32(u).view(np.int32)
        exponent = int32(int32(pattern - ROOT_HALF_BITS) >> 23)
        m = np.int32(pattern - (exponent << 23)).view(np.float32)
        s = (m - f(1)) / (m + f(1))
        q = s * s
        log_m = s * (f(2) + q * (f(2 / 3) + q * (f(2 / 5) + q * f(2 / 7))))
        numbers[place] = np.sqrt(f(-2) * (f(exponent) * f(math.log(2)) + log_m))
    for place in range(half):
        # Taylor series for half of the angle, which lies within a quarter turn; then doubling.
        x = f(int32(bits[2 * BITS + half + place])) * f(math.pi / 2**32)
        q = x * x
        sin = f(1 / 120) + q * (f(-1 / 5040) + q * (f(1 / 362880) + q * f(-1 / 39916800)))
        sin = x * (f(1) + q * (f(-1 / 6) + q * sin))
        cos = f(-1 / 720) + q * (f(1 / 40320) + q * (f(-1 / 3628800) + q * f(1 / 479001600)))
        cos = f(1) + q * (f(-1 / 2) + q * (f(1 / 24) + q * cos))
        radius = numbers[place]
        numbers[place] = radius * (cos * cos - sin * sin)
        numbers[half + place] = radius * f(2) * sin * cos
    return start
