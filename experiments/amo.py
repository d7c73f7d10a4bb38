"""Does the response jump from reward to cue, or travel back?"""

import matplotlib.pyplot as plt

import snnlearn as sl

design = sl.Design(groups={"main": "60 A+"}, timing={"trace_s": 1})
result = sl.run(design, "spiking", subjects=8, seed=1)

figure, axes = plt.subplot_mosaic("ma;mb;mc;md", figsize=(12, 8), layout="constrained")
sl.plot.trial_map(result, axes["m"], limit=0.2)
figure.colorbar(axes["m"].images[0], label="Extra spikes per cell in 100 ms", extend="both")
for key, first in zip("abcd", (1, 9, 21, 51), strict=True):
    ax = sl.plot.histogram(result, axes[key], trials=range(first, first + 8), bin_s=0.1)
    ax.set(ylim=(4, 8), xlabel=ax.get_xlabel() if key == "d" else "")
    ax.set_title(f"Trials {first} to {first + 7} (cut off at 8 Hz)", pad=16)
figure.suptitle("Simulated dopamine cells, mean of 8 subjects, after Amo et al. (2022)")
figure.savefig("amo.png")
