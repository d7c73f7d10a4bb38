"""How late can dopamine come and still strengthen a synapse?"""

import matplotlib.pyplot as plt

import snnlearn as sl

figure, axes = plt.subplots(1, 2, figsize=(12, 4.5), layout="constrained")
titles = {"dopamine_stdp": "A tag that decays", "dopamine_window": "A tag that rises and falls"}
for ax, (model, title) in zip(axes, titles.items(), strict=True):
    sl.plot.curve(sl.simulate(model), "weight_change", ax).set_title(title)
    ax.axvspan(0.3, 2, color="0.92", zorder=0, label="Window in Yagishita et al. (2014)")
axes[1].legend()
figure.savefig("dopamine_delay.png")
