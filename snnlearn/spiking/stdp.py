"""Spike-timing-dependent plasticity, plain or gated by dopamine.

Pairing     All to all: each spike pairs with every earlier spike on the other side.
Delay       Axonal: a presynaptic spike counts from when it arrives at the synapse.
Same step   An arrival and a postsynaptic spike in one time step do not pair. Counting them as
            causal would tilt the window by dt/tau, which is as large as its intended asymmetry.
"""

from typing import Any

import brian2 as b2
from brian2 import ms

from snnlearn.spiking.three_factor import Dopamine, unit_of

TRACES = """
dearlier_pres/dt = -earlier_pres/tau_plus : 1 (event-driven)
dearlier_posts/dt = -earlier_posts/tau_minus : 1 (event-driven)
next_step : integer
"""
# Brian2 runs on_pre before on_post, so on_post leaves out an arrival from the same step.
ON_PRE = """
{transmit}
depression = a_minus*earlier_posts
earlier_pres += 1
next_step = timestep(t, dt) + 1
"""
ON_POST = """
potentiation = a_plus*(earlier_pres - int(next_step > timestep(t, dt)))
earlier_posts += 1
"""
ADDITIVE = (
    "w = clip(w - depression*w_max, 0*w_max, w_max)",
    "w = clip(w + potentiation*w_max, 0*w_max, w_max)",
)
WEIGHT_DEPENDENT = (
    "w = clip(w - depression*w, 0*w_max, w_max)",
    "w = clip(w + potentiation*(w_max - w), 0*w_max, w_max)",
)


def pair_stdp(
    source: b2.Group,
    target: b2.Group,
    *,
    connect: dict[str, Any],
    w_start: b2.Quantity,
    w_max: b2.Quantity,
    a_plus: float = 0.005,
    a_minus: float = 0.00525,
    tau_plus: b2.Quantity = 20 * ms,
    tau_minus: b2.Quantity = 20 * ms,
    weight_dependent: bool = False,
    transmit: str = "I_syn_post += w",
    **options: Any,
) -> b2.Synapses:
    """Synapses on which a pair of spikes, t apart, changes w by a exp(-|t|/tau) times w_max.

    If `weight_dependent`, by that share of the distance to the bound instead. `connect` goes to
    `Synapses.connect`, and other `options`, such as `delay`, to `Synapses`.
    """
    depress, potentiate = WEIGHT_DEPENDENT if weight_dependent else ADDITIVE
    synapses = b2.Synapses(
        source,
        target,
        f"{TRACES}w : {unit_of(w_max)}",
        on_pre=ON_PRE.format(transmit=transmit) + depress,
        on_post=ON_POST + potentiate,
        namespace={"w_max": w_max, **_window(a_plus, a_minus, tau_plus, tau_minus)},
        clock=target.clock,
        **options,
    )
    synapses.connect(**connect)
    synapses.w = w_start
    return synapses


def dopamine_stdp(
    source: b2.Group,
    target: b2.Group,
    dopamine: Dopamine,
    *,
    connect: dict[str, Any],
    w_start: b2.Quantity,
    w_max: b2.Quantity,
    a_plus: float,
    a_minus: float,
    tau_plus: b2.Quantity = 20 * ms,
    tau_minus: b2.Quantity = 20 * ms,
    transmit: str = "I_syn_post += w",
    **options: Any,
) -> b2.Synapses:
    """As additive `pair_stdp`, but a pair changes a tag, and dw/dt = tag (D - D0)."""
    return dopamine.synapses(
        source,
        target,
        connect=connect,
        w_start=w_start,
        w_max=w_max,
        model=TRACES,
        on_pre=ON_PRE.format(transmit=transmit) + dopamine.add_to_tag("-depression*w_max"),
        on_post=ON_POST + dopamine.add_to_tag("potentiation*w_max"),
        namespace=_window(a_plus, a_minus, tau_plus, tau_minus),
        **options,
    )


def _window(
    a_plus: float, a_minus: float, tau_plus: b2.Quantity, tau_minus: b2.Quantity
) -> dict[str, Any]:
    return {"a_plus": a_plus, "a_minus": a_minus, "tau_plus": tau_plus, "tau_minus": tau_minus}
