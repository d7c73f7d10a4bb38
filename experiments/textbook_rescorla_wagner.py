"""Acquisition, extinction and partial reinforcement, as in Dayan and Abbott's figure 9.1.

The settings are ours, chosen to resemble the book's.
"""

import matplotlib.pyplot as plt

import snnlearn as sl

design = sl.Design(
    groups={
        "Acquisition, then extinction": "100 A+ | 100 A-",
        "Rewarded half the time": "200 A+@0.5",
    }
)
result = sl.run(design, sl.load_model("rescorla_wagner", alpha=0.05, beta_on=1, beta_off=1), seed=1)

figure, axes = plt.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
for ax, group in zip(axes, design.groups, strict=True):
    sl.plot.learning_curves(result, ax, group=group).set_title(group)
axes[0].set_ylim(-0.05, 1.15)
figure.savefig("textbook_rescorla_wagner.png")
