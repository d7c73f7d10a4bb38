"""The TD error travels from the reward to the cue, as in Dayan and Abbott's figure 9.2.

The settings are ours, chosen to resemble the book's: a reward of 2 comes 100 steps after the cue.
"""

import matplotlib.pyplot as plt

import snnlearn as sl

model = sl.load_model("td", gamma=1, trace_decay=0, step_ms=10, learning_rate=0.5)
result = sl.run("300 A+2", model)

figure, axes = plt.subplot_mosaic("mab;mcd", figsize=(14, 6), layout="constrained")
sl.plot.trial_map(result, axes["m"], limit=0.2)
figure.colorbar(axes["m"].images[0], label="TD error", extend="max")
for keys, trial, title in [("ac", 1, "Before training"), ("bd", 300, "After training")]:
    for key, signal in zip(keys, ("value", "error"), strict=True):
        sl.plot.trace(result, axes[key], signal=signal, trials=[trial]).set_ylim(-0.1, 2.2)
    axes[keys[0]].set_title(title, pad=16)
figure.savefig("textbook_td.png")
