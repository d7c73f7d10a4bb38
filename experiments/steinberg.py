"""Is a burst of dopamine at the reward enough to unblock a cue?"""

import matplotlib.pyplot as plt

import snnlearn as sl

results = [sl.run("steinberg", model, subjects=2, seed=1) for model in ("td", "spiking")]

figure, axes = plt.subplot_mosaic("acz;bdz", figsize=(14, 5), layout="constrained")
axes["c"].sharey(axes["a"])
first = range(41, 46)
sl.plot.recording(
    results[1], [axes["a"], axes["b"]], "Light at the reward", trials=first, group="paired"
)
sl.plot.recording(
    results[1], [axes["c"], axes["d"]], "Light between trials", trials=first, group="unpaired"
)
sl.plot.probes(results, axes["z"]).legend()
figure.suptitle("Simulated optogenetic unblocking, after Steinberg et al. (2013)")
figure.savefig("steinberg.png")
