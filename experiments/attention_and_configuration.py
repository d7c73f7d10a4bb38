"""Which models show latent inhibition, and which solve negative patterning?"""

import matplotlib.pyplot as plt

import snnlearn as sl

figure, axes = plt.subplots(1, 3, figsize=(16, 4.5), layout="constrained")
rules = ("rescorla_wagner", "pearce_kaye_hall", "mackintosh")
sl.plot.probes([sl.run("latent_inhibition", rule) for rule in rules], axes[0]).legend()
axes[0].set(title="Latent inhibition needs attention that follows surprise", ylim=(0, 0.85))
for ax, configural in zip(axes[1:], (False, True), strict=True):
    design = sl.load_design("negative_patterning").replace(configural=configural)
    results = [sl.run(design, model, seed=1) for model in ("rescorla_wagner", "td", "spiking")]
    sl.plot.probes(results, ax).set(
        ylim=(-0.1, 1.3),
        title=f"Negative patterning, {'with' if configural else 'without'} a configural cue",
    )
ax.legend()
figure.savefig("attention_and_configuration.png")
