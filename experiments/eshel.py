"""Does expectation subtract from the response to a reward, or scale it?"""

import matplotlib.pyplot as plt

import snnlearn as sl

result = sl.run("eshel", "spiking", seed=1)
trials = result.trials.query("phase == 2")

figure, axes = plt.subplot_mosaic("acz;bdz", figsize=(14, 5), layout="constrained")
axes["c"].sharey(axes["a"])
sl.plot.recording(result, [axes["a"], axes["b"]], "Size 1.75, unexpected", trials="+1.75")
sl.plot.recording(result, [axes["c"], axes["d"]], "Size 1.75, expected", trials="A+1.75")
for cued, rows in trials.groupby(trials["trial_type"].str.startswith("A")):
    hertz = (rows["outcome_error"] / 0.45).groupby(rows["outcome"])  # errors are summed over 0.45 s
    label, line = ("Expected", "o--") if cued else ("Unexpected", "o-")
    axes["z"].errorbar(hertz.mean().index, hertz.mean(), hertz.sem(), fmt=line, label=label)
axes["z"].set(xlabel="Reward size", ylabel="Response above rest (Hz)", title="A constant shift")
axes["z"].legend()
figure.suptitle("Simulated dopamine cells, after Eshel et al. (2015)")
figure.savefig("eshel.png")
