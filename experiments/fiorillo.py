"""How do the responses to cue and reward depend on the reward's probability?"""

import matplotlib.pyplot as plt

import snnlearn as sl

CUES = {"A-": 0, "B+@0.25": 0.25, "C+@0.5": 0.5, "D+@0.75": 0.75, "E+": 1}

result = sl.run("fiorillo", "spiking", seed=1)
trained = result.trials.query("phase == 2 and (outcome > 0 or trial_type == 'A-')")

figure, axes = plt.subplots(2, 5, figsize=(16, 5), sharey="row", layout="constrained")
for column, (trial_type, p) in zip(axes.T, CUES.items(), strict=True):
    sl.plot.recording(
        result, column, f"p = {p}", trials=trained[trained["trial_type"] == trial_type]
    )
figure.suptitle("Simulated dopamine cells on rewarded trials, after Fiorillo et al. (2003)")
figure.savefig("fiorillo.png")
