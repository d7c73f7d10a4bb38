"""The three-factor rule, at a cost that follows spikes instead of synapses x steps.

    d tag/dt = -tag/tau_tag            Hebbian events add to the tag
    dw/dt    = tag (D - D0)            dopamine D turns it into a weight change

All synapses see the same dopamine, so two shared numbers carry all that happens between events:
`fade`, the share of a tag that is left since the last settling, and `exposure`, the dopamine that
such a tag has met. A synapse keeps `scaled_tag` and `base`, and at any moment

    tag = scaled_tag fade              w = base + scaled_tag exposure

Settling folds the exposure into the base, before `fade` gets small enough to cost precision.
This is the stepped rule exactly, except that bounds apply when w is read or settled.
"""

from typing import Any

import brian2 as b2
from brian2 import ms

# One Euler group, so that `exposure` sums exactly the D that decays: the baseline then cancels.
DOPAMINE = """
dD/dt = -D/tau_dopamine : Hz
dfade/dt = -fade/tau_tag : 1
dexposure/dt = int(paused == 0)*effect*(D - D0)*fade : 1
D0 : Hz
effect : 1
release : 1
paused : 1
"""
SYNAPSE = """
w = clip(base + scaled_tag*exposure, w_min, w_max) : {unit}
tag = scaled_tag*fade : {unit}
base : {unit}
scaled_tag : {unit}
fade : 1 (linked)
exposure : 1 (linked)
"""
ADD_TO_TAG = """
added = ({amount})/fade
scaled_tag += added
base -= added*exposure
"""
SETTLE_SYNAPSE = """
base = w
scaled_tag = tag
"""
SETTLE_DOPAMINE = """
fade = 1
exposure = 0
"""
LONGEST_SETTLING_IN_TAUS = 10


class Dopamine:
    """The dopamine that a group of cells releases, and the synapses that it modulates.

    `pool.D` is the cells' mean rate, filtered with `tau`. `baseline` is the D at which weights
    stand still. `pool.release` scales what a spike releases, `pool.effect` scales what dopamine
    does to weights, and `pool.paused` stops it. Add `objects` to your network.
    """

    def __init__(
        self,
        cells: b2.Group,
        *,
        baseline: b2.Quantity,
        tau: b2.Quantity,
        tau_tag: b2.Quantity,
        settle_every: b2.Quantity = 500 * ms,
        name: str = "dopamine",
    ) -> None:
        clock = cells.clock
        period = min(settle_every, LONGEST_SETTLING_IN_TAUS * tau_tag)
        self.settling = b2.Clock(max(1, int(period / clock.dt + 1e-6)) * clock.dt)
        constants = {"tau_dopamine": tau, "tau_tag": tau_tag}
        self.pool = b2.NeuronGroup(
            1, DOPAMINE, method="euler", namespace=constants, clock=clock, name=name
        )
        self.pool.set_states({"D": baseline, "D0": baseline, "fade": 1, "effect": 1, "release": 1})
        self.pool.run_regularly(SETTLE_DOPAMINE, clock=self.settling, when="start", order=1)
        release = b2.Synapses(
            cells,
            self.pool,
            on_pre="D_post += release_post*quantum",
            namespace={"quantum": 1 / (len(cells) * tau)},
            clock=clock,
            name=f"{name}_release",
        )
        release.connect()
        self.objects: list[b2.BrianObject] = [self.pool, release]

    def synapses(
        self,
        source: b2.Group,
        target: b2.Group,
        *,
        connect: dict[str, Any],
        w_start: b2.Quantity,
        w_max: b2.Quantity,
        model: str = "",
        on_settle: str = "",
        namespace: dict[str, Any] | None = None,
        **options: Any,
    ) -> b2.Synapses:
        """Connected synapses whose pathways may read `w` and use `add_to_tag`."""
        unit = repr(b2.get_unit(b2.get_dimensions(w_max)))
        synapses = b2.Synapses(
            source,
            target,
            SYNAPSE.format(unit="1" if b2.is_dimensionless(w_max) else unit) + model,
            namespace={"w_min": 0 * w_max, "w_max": w_max, **(namespace or {})},
            clock=self.pool.clock,
            **options,
        )
        synapses.connect(**connect)
        synapses.base = w_start
        synapses.fade = b2.linked_var(self.pool, "fade")
        synapses.exposure = b2.linked_var(self.pool, "exposure")
        synapses.run_regularly(SETTLE_SYNAPSE + on_settle, clock=self.settling, when="start")
        self.objects.append(synapses)
        return synapses


def add_to_tag(amount: str) -> str:
    """Brian2 code for a synaptic pathway: add `amount`, in the weight's unit, to the tag."""
    return ADD_TO_TAG.format(amount=amount)
