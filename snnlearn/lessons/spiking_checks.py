"""Checks on Brian2 answers: each runs the student's synapses on a few forced spikes."""

from collections.abc import Callable

import brian2 as b2
import numpy as np
from brian2 import Hz, ms

from snnlearn import engine
from snnlearn.lessons.checking import expect


def _after(
    make: Callable, pre_ms: list[int], post_ms: list[int], until_ms: int, **state: object
) -> tuple[b2.Synapses, b2.NeuronGroup]:
    with engine.numpy_target():
        source = b2.SpikeGeneratorGroup(1, [0] * len(pre_ms), pre_ms * ms, dt=1 * ms)
        fires = " or ".join(f"t_in_timesteps == {step}" for step in post_ms) or "False"
        target = b2.NeuronGroup(1, "I : 1\nD : Hz", threshold=fires, dt=1 * ms)
        target.set_states(state)
        synapses = make(source, target)
        synapses.connect()
        b2.Network(source, target, synapses).run(until_ms * ms, namespace={})
    return synapses, target


def check_difference_synapses(make: Callable) -> None:
    def current(until_ms: int) -> float:
        return _after(make, [5], [], until_ms)[1].I[0]

    expect(current(10), 1.0, "Just after a spike, I should have risen by 1.")
    expect(current(60), 1.0, "The inhibition arrives too soon.")
    expect(current(70), 0.0, "60 ms after the spike, the second pathway should take the 1 away.")


def check_stdp_synapses(make: Callable) -> None:
    def change(pre: list[int], post: list[int]) -> float:
        return _after(make, pre, post, 80)[0].w[0]

    expect(change([10], []), 0.0, "A spike with no partner should change nothing.")
    expect(np.sign(change([10], [30])), 1, "Pre before post should strengthen the synapse.")
    expect(np.sign(change([30], [10])), -1, "Post before pre should weaken it.")
    expect(
        change([10], [50]) / change([10], [30]),
        np.exp(-1),
        "The effect should fall off over 20 ms.",
        0.05,
    )
    expect(
        [change([10], [30]), change([30], [10])],
        np.array([0.01, -0.012]) * np.exp(-1),
        "Check the two amplitudes.",
        0.06,
    )


def check_three_factor_synapses(make: Callable) -> None:
    def change(pre: list[int], dopamine_hz: float, until_ms: int = 600) -> float:
        return _after(make, pre, [], until_ms, D=dopamine_hz * Hz)[0].w[0]

    expect(change([], 15), 0.0, "Dopamine alone, with no tag, should change nothing.")
    expect(change([0], 5), 0.0, "At its resting level of 5 Hz, dopamine should change nothing.")
    expect(
        np.sign([change([0], 15), change([0], 0)]),
        [1, -1],
        "A burst should strengthen, and a pause weaken.",
    )
    expect(
        change([0], 15),
        3 * (1 - np.exp(-2)),
        "The signs are right. Check the tag's size and its decay.",
        0.02,
    )
