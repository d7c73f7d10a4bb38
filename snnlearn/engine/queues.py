"""Spikes on their way to synapses.

Synapses that share a source cell and a delay form a bundle, and travel as one entry. Each coming
time step has a linked list of the bundles due then, so memory follows the spikes in flight, not
cells times delay. Synapses are delivered in the same order as by Brian2.
"""

from typing import Any

import numpy as np
from numba import njit

from snnlearn.engine.memory import Memory
from snnlearn.engine.operations import Pathway

NOW, SLOTS, FIRST_FREE, FREE = range(4)  # places in a queue's state
END = -1


@njit(no_cpython_wrapper=True, forceinline=True)
def push(state: Any, heads: Any, tails: Any, links: Any, bundle: int, delay: int) -> None:
    """Append a bundle to its step's list. Entry e is links[2e] (next) and links[2e + 1]."""
    slot = state[NOW] + delay
    if slot >= state[SLOTS]:
        slot -= state[SLOTS]
    entry = state[FIRST_FREE]
    state[FIRST_FREE] = links[2 * entry]
    state[FREE] -= 1
    links[2 * entry] = END
    links[2 * entry + 1] = bundle
    if heads[slot] == END:
        heads[slot] = entry
    else:
        links[2 * tails[slot]] = entry
    tails[slot] = entry


@njit(no_cpython_wrapper=True, forceinline=True)
def pop(state: Any, heads: Any, links: Any) -> int:
    """The next bundle that is due now. When none is left, END, and time moves on."""
    now = state[NOW]
    entry = heads[now]
    if entry == END:
        state[NOW] = now + 1 if now + 1 < state[SLOTS] else 0
        return END
    heads[now] = links[2 * entry]
    links[2 * entry] = state[FIRST_FREE]
    state[FIRST_FREE] = entry
    state[FREE] += 1
    return links[2 * entry + 1]


class SpikeQueue:
    """A pathway's bundles, and those in flight."""

    def __init__(self, pathway: Pathway, memory: Memory) -> None:
        self._pathway, self._memory = pathway, memory
        longest = int(pathway.delay_steps.max(initial=0))
        keys = pathway.sources.astype(np.int64) * (longest + 1) + pathway.delay_steps
        order = np.argsort(keys, kind="stable")
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        bundle_sources, self.delays = np.divmod(keys[order[starts]], longest + 1)
        self.first_bundle = np.searchsorted(bundle_sources, np.arange(len(pathway.events)))
        self._most_pushed = len(starts)

        # What an earlier run left in flight becomes one extra bundle per step.
        waiting = {slot: due for slot, due in enumerate(pathway.in_flight) if due}
        self.synapses = np.concatenate([order, *waiting.values()]).astype(np.int32)
        self.starts = np.append(starts, np.cumsum([len(order), *map(len, waiting.values())]))
        self.largest_bundle = int(np.diff(self.starts).max(initial=1))

        slots = max(longest + 1, len(pathway.in_flight))
        self.state = np.array([0, slots, END, 0])
        self.heads, self.tails = np.full(slots, END), np.full(slots, END)
        self.links = self._with_free_entries(np.empty(0, np.int64), len(waiting))
        for bundle, slot in enumerate(waiting, start=len(starts)):
            push.py_func(self.state, self.heads, self.tails, self.links, bundle, slot)

    def is_crowded(self) -> str:
        """Source for: the next step might need more entries than are free."""
        state, most = self._memory.array(self.state), self._memory.number(self._most_pushed)
        return f"{state}[{FREE}] < {most}"

    def make_room(self) -> None:
        if self.state[FREE] < self._most_pushed:
            grown = self._with_free_entries(self.links, len(self.links) // 2)
            self._memory.replace(self.links, grown)
            self.links = grown

    def hand_back(self) -> None:
        """Give Brian2 the spikes in flight, so that either engine can continue."""
        in_flight = []
        for entry in np.roll(self.heads, -self.state[NOW]):
            due: list[int] = []
            while entry != END:
                entry, bundle = self.links[2 * entry : 2 * entry + 2]
                due += self.synapses[self.starts[bundle] : self.starts[bundle + 1]].tolist()
            in_flight.append(due)
        self._pathway.keep_in_flight(in_flight)

    def _with_free_entries(self, links: np.ndarray, spare: int) -> np.ndarray:
        first, added = len(links) // 2, self._most_pushed + spare + 64
        new = np.zeros((added, 2), np.int64)
        new[:, 0] = np.append(first + np.arange(1, added), self.state[FIRST_FREE])
        self.state[FIRST_FREE], self.state[FREE] = first, self.state[FREE] + added
        return np.append(links, new)
