"""Workload W in NEST: on_nest.py WORKLOAD"""

import sys
import time

import nest
import numpy as np
from workloads import WORKLOADS, report

w = WORKLOADS[sys.argv[1]]
nest.set(resolution=w.dt, local_num_threads=1, rng_seed=1, print_time=False)
cells = nest.Create(
    "iaf_psc_exp",
    w.cells,
    {
        "E_L": 0.0,
        "V_m": 0.0,
        "V_reset": 0.0,
        "V_th": w.threshold,
        "I_e": w.bias,
        "t_ref": w.refractory,
    }
    | {
        "tau_m": w.tau_membrane,
        "C_m": w.capacitance,
        "tau_syn_ex": w.tau_synapse,
        "tau_minus": w.tau_stdp,
    },
)
inputs, vta = nest.Create("parrot_neuron", w.inputs), nest.Create("parrot_neuron", w.dopamine_cells)
nest.Connect(nest.Create("poisson_generator", params={"rate": w.rate_hz}), inputs)
trains = nest.Create(
    "spike_generator", w.dopamine_cells, [{"spike_times": t - 1} for t in w.dopamine_times()]
)
nest.Connect(trains, vta, "one_to_one")
transmitter = nest.Create("volume_transmitter", params={"deliver_interval": 100})
nest.Connect(vta, transmitter)
nest.CopyModel(
    "stdp_dopamine_synapse",
    "plastic",
    {
        "volume_transmitter": transmitter,
        "A_plus": w.a_plus,
        "A_minus": w.a_minus,
        "tau_plus": w.tau_stdp,
    }
    | {"tau_c": w.tau_tag, "tau_n": w.tau_dopamine, "b": w.baseline, "n": w.baseline}
    | {"Wmin": 0.0, "Wmax": 2 * w.w_start, "weight": w.w_start, "delay": w.delay},
)
i, j = w.wiring()
nest.Connect(
    np.array(inputs.tolist())[i],
    np.array(cells.tolist())[j],
    "one_to_one",
    {"synapse_model": "plastic"},
)
spikes = nest.Create("spike_recorder")
nest.Connect(cells, spikes)

with nest.RunManager():
    started = time.perf_counter()
    nest.Run(w.duration)
    seconds = time.perf_counter() - started
weights = np.array(nest.GetConnections(inputs[:1000], synapse_model="plastic").get("weight"))
report(
    seconds, w.duration / 1000, spikes.n_events / w.cells / w.duration * 1000, weights - w.w_start
)
