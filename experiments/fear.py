"""Does the amygdala circuit learn, block, extinguish and renew fear as Rescorla-Wagner does?"""

import matplotlib.pyplot as plt

import snnlearn as sl

MODELS = ("rescorla_wagner", "amygdala")
fear, renewal = ([sl.run(name, model, seed=1) for model in MODELS] for name in ("fear", "renewal"))

figure, axes = plt.subplots(2, 3, figsize=(15, 8), layout="constrained")
sl.plot.learning_curves(fear, axes[0, 0], group="discrimination").set_title("Discrimination")
sl.plot.learning_curves(fear, axes[0, 1], group="blocking").set_title("Blocking")
sl.plot.probes(fear, axes[0, 2]).legend()
sl.plot.learning_curves(renewal, axes[1, 0], group="renewal").set_title(
    "Tested where fear was learned"
)
sl.plot.learning_curves(renewal, axes[1, 1], group="control").set_title(
    "Tested where it was extinguished"
)
data = renewal[1].data.sel(group="renewal", subject=1, cue="A")
for name in ("fear", "extinction"):
    axes[1, 2].plot(data["trial"], data[f"{name}_weight"], label=f"Onto {name} cells")
axes[1, 2].set(
    xlabel="Trial", ylabel="Mean weight from the tone (pA)", title="Extinction is new learning"
)
axes[1, 2].legend()
figure.savefig("fear.png")
