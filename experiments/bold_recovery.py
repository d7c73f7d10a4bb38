"""Can a linear model tell which signal generated a noisy, simulated BOLD series?

The design, the repetition time and the noise (autocorrelated, 3 times the signal) are all ours.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.signal import lfilter

import snnlearn as sl

SIGNALS, VOXELS = ["value", "outcome_error", "unsigned_error"], 500

design = sl.Design(
    groups={"g": "shuffle 40 A+@0.8 / 40 B+@0.2 | shuffle 40 A+@0.2 / 40 B+@0.8"},
    timing={"cue_s": 4, "interval_s": 7},
)
matrix = sl.imaging.regressors(sl.imaging.events(sl.run(design, "rescorla_wagner", seed=1)), tr=2)
nuisance = np.column_stack([np.ones(len(matrix)), matrix["cue"], matrix["outcome_time"]])
random = np.random.default_rng(1)

figure, (left, right) = plt.subplots(
    1, 2, figsize=(14, 4.5), width_ratios=[2, 1], layout="constrained"
)
recovered = []
for signal in SIGNALS:
    clean = matrix[signal].to_numpy() / matrix[signal].std()
    noise = lfilter([1], [1, -0.3], random.standard_normal((VOXELS, len(matrix))))
    bold = clean + 3 * noise / noise.std()
    misfit = [
        np.linalg.lstsq(np.column_stack([nuisance, matrix[each]]), bold.T)[1] for each in SIGNALS
    ]
    recovered.append(np.bincount(np.argmin(misfit, axis=0), minlength=3) / VOXELS)
left.plot(matrix.index[:150], bold[0, :150], color="0.7", label="With noise")
left.plot(matrix.index[:150], clean[:150], "k", label="Unsigned error, convolved")
left.set(xlabel="Time (s)", ylabel="Simulated BOLD (arbitrary units)", title="One simulated voxel")
left.legend()
right.imshow(recovered, cmap="Blues", vmin=0, vmax=1.6)
for (y, x), share in np.ndenumerate(recovered):
    right.text(x, y, f"{share:.0%}", ha="center", va="center")
right.set(xticks=range(3), xticklabels=SIGNALS, yticks=range(3), yticklabels=SIGNALS)
right.set(
    xlabel="Best-fitting signal", ylabel="Generating signal", title=f"Recovery in {VOXELS} voxels"
)
figure.savefig("bold_recovery.png")
