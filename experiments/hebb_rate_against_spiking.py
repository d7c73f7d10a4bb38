"""Does a spiking Hebbian neuron learn what the rate rule learns from the same inputs?"""

import matplotlib.pyplot as plt
import numpy as np

import snnlearn as sl

spiking = sl.simulate("spiking_hebb", seed=1)
rate = sl.simulate(sl.load_model("oja", averaged=True), spiking.data["inputs"], seed=1)

figure, (left, right) = plt.subplots(1, 2, figsize=(12, 4.5), layout="constrained")
sl.plot.curve(spiking, "weights", left, linewidth=0.6).set_title("The spiking neuron's weights")
shapes = []
for result, label in [(rate, "Rate rule (Oja)"), (spiking, "Spiking neuron")]:
    w = result.data["weights"][-1].to_numpy()
    shapes.append((w - w.mean()) / np.linalg.norm(w - w.mean()))
    right.plot(np.arange(len(w)) + 1, shapes[-1], "o-", label=label)
right.set(xlabel="Input", ylabel="Weight less the mean (unit length)")
right.set_title(f"Cosine {shapes[0] @ shapes[1]:.2f}")
right.legend()
figure.savefig("hebb_rate_against_spiking.png")
