"""Workload W in ANNarchy: on_annarchy.py WORKLOAD"""

import sys
import tempfile
import time

import ANNarchy as ann
import numpy as np
from workloads import WORKLOADS, report

w = WORKLOADS[sys.argv[1]]
# ANNarchy holds a current through a step, so this gives it the charge of the exact solution.
mean_in_step = w.tau_synapse / w.dt * -np.expm1(-w.dt / w.tau_synapse)
current = f"g_exc*{mean_in_step} + {w.bias}"
cell = ann.Neuron(
    equations=[
        ann.Variable(
            f"dv/dt = -v/{w.tau_membrane} + ({current})/{w.capacitance}",
            method="exponential",
        ),
        ann.Variable(f"dg_exc/dt = -g_exc/{w.tau_synapse}", method="exponential"),
        ann.Variable(f"dg_dopamine/dt = -g_dopamine/{w.tau_dopamine}", init=w.baseline),
    ],
    spike=f"v > {w.threshold}",
    reset="v = 0.0",
    refractory=w.refractory,
)
plastic = ann.Synapse(
    equations=[
        ann.Variable(f"{w.tau_stdp} * dx/dt = -x", method="event-driven"),
        ann.Variable(f"{w.tau_stdp} * dy/dt = -y", method="event-driven"),
        ann.Variable(f"dc/dt = -c/{w.tau_tag}"),
        ann.Variable(f"dw/dt = c*(post.g_dopamine - {w.baseline})", min=0.0, max=2 * w.w_start),
    ],
    pre_spike=["g_target += w", f"x += {w.a_plus}", "c -= y"],
    post_spike=[f"y += {w.a_minus}", "c += x"],
)

network = ann.Network(dt=w.dt, seed=1)
inputs = network.create(ann.PoissonPopulation(w.inputs, rates=w.rate_hz))
vta = network.create(ann.SpikeSourceArray([train.tolist() for train in w.dopamine_times()]))
cells = network.create(w.cells, cell)
synapses = network.connect(inputs, cells, "exc", plastic)
synapses.fixed_probability(
    w.probability, weights=w.w_start, delays=w.delay, force_multiple_weights=True
)
network.connect(vta, cells, "dopamine").all_to_all(weights=1 / w.tau_dopamine)
spikes = network.monitor(cells, "spike")
with tempfile.TemporaryDirectory() as folder:
    network.compile(directory=folder + "/build", silent=True)
    started = time.perf_counter()
    network.simulate(w.duration)
    seconds = time.perf_counter() - started
    count = sum(map(len, spikes.get("spike").values()))
    report(
        seconds,
        w.duration / 1000,
        count / w.cells / w.duration * 1000,
        np.concatenate(synapses.w) - w.w_start,
    )
