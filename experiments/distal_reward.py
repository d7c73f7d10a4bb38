"""Can rewards that come seconds late find one synapse among 100,000?

Give a number of seeds to count how many succeed: python distal_reward.py 10
"""

import sys

import matplotlib.pyplot as plt

import snnlearn as sl

seeds = int(sys.argv[1]) if len(sys.argv) > 1 else 3
results = [sl.simulate("distal_reward", seed=seed) for seed in range(1, seeds + 1)]

figure, (left, right) = plt.subplots(1, 2, figsize=(12, 4.5), layout="constrained")
for result in results:
    sl.plot.curve(result, "chosen_weight", left, color=None)
reinforced = sum(int(result.data["reinforced"]) for result in results)
left.set_title(f"The chosen synapse reaches its bound in {reinforced} of {seeds} runs")
sl.plot.weight_histogram(results[0], right).set(
    yscale="log", title="All plastic synapses, first run"
)
figure.savefig("distal_reward.png")
