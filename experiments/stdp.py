"""What is STDP's window, and what does it do to a thousand competing inputs?"""

import matplotlib.pyplot as plt

import snnlearn as sl

figure, axes = plt.subplots(1, 3, figsize=(15, 4.5), layout="constrained")
rules = {"Additive": (False, "#0072B2"), "Weight-dependent": (True, "#D55E00")}
for ax, (name, (dependent, colour)) in zip(axes[1:], rules.items(), strict=True):
    window = sl.simulate(sl.load_model("stdp", weight_dependent=dependent))
    sl.plot.curve(window, "weight_change", axes[0], color=colour, label=name)
    cell = sl.simulate(sl.load_model("stdp_competition", weight_dependent=dependent), seed=1)
    sl.plot.weight_histogram(cell, ax).set(
        title=f"{name}: weights after 25 minutes", xlim=(0, 10.5)
    )
axes[0].set_title("After 60 pairings")
axes[0].legend()
figure.savefig("stdp.png")
