"""Does fitting recover the learning rates of simulated participants?"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import snnlearn as sl

DESIGN = "shuffle 50 A+@0.8 / 50 B+@0.2 | shuffle 50 A+@0.2 / 50 B+@0.8"

random = np.random.default_rng(1)
rates, tables = random.uniform(0.05, 0.8, 50), []
for person, rate in enumerate(rates):
    model = sl.load_model("rescorla_wagner", alpha=rate, beta_on=1, beta_off=1)
    trials = sl.run(DESIGN, model, seed=person).trials
    rating = 10 + 80 * trials["expectation"] + random.normal(0, 20, len(trials))
    tables.append(trials.assign(participant=person, cue=trials["trial_type"].str[0], rating=rating))
found = sl.fit(pd.concat(tables)).parameters.query("model == 'rescorla_wagner'")

figure, ax = plt.subplots(figsize=(6, 6), layout="constrained")
ax.axline((0, 0), slope=1, color="0.7")
ax.vlines(rates, found["alpha_low"], found["alpha_high"], sl.plot.colour("rescorla_wagner"))
ax.plot(rates, found["alpha"], "k.")
ax.set(xlabel="True learning rate", ylabel="Fitted learning rate, with its 95% interval")
ax.set_title(
    f"50 simulated people, 200 ratings each: r = {np.corrcoef(rates, found['alpha'])[0, 1]:.2f}"
)
figure.savefig("parameter_recovery.png")
