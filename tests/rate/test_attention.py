import pytest

import snnlearn as sl

OVERSHADOWING = {"alpha_by_cue": {"A": 0.4, "B": 0.1}}


# The last cue's final strength and alpha, computed by calmr 0.8.0 (Navarro).
@pytest.mark.parametrize(
    ("model", "design", "parameters", "expected"),
    [
        ("pearce_kaye_hall", "15 A+ | 15 A-", {}, (0.39535957215227757, 0.48852551320139254)),
        ("pearce_kaye_hall", "15 A- | 15 A+", {}, (1.0032489970471556, 0.054484966256575514)),
        ("pearce_kaye_hall", "15 A+ | 15 AB+2", {}, (0.7141015419336828, 0.2095309509287227)),
        ("pearce_kaye_hall", "30 A+ / 30 AX-", {}, (-0.73353888367750797, 0.340464519160177)),
        ("pearce_kaye_hall", "20 AB+", OVERSHADOWING, (0.42354892941417671, 0.015507243771474197)),
        ("mackintosh", "15 A+ | 15 A-", {}, (0.28234690957729558, 0.05)),
        ("mackintosh", "15 A+ | 15 AB+", {}, (0.41901321885056236, 0.05)),
        ("mackintosh", "15 A- | 15 A+", {}, (0.99920634043319401, 1)),
        ("mackintosh", "20 AB+", OVERSHADOWING, (0.43369161659629613, 0.05)),
    ],
)
def test_peer_values(model, design, parameters, expected):
    last = sl.run(design, sl.load_model(model, **parameters)).data.isel(
        group=0, subject=0, trial=-1, cue=-1
    )
    assert (last["strength"].item(), last["attention"].item()) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("model", ["pearce_kaye_hall", "mackintosh"])
def test_probes_zeros_and_salience_are_respected(model):
    data = sl.run(sl.Design(groups={"g": "A+ / B+ / C+0 | 3 AB?"}, salience={"B": 0.5}), model).data
    strength = data["strength"][0, 0, -1].to_numpy()
    assert strength.tolist() == pytest.approx([strength[0], strength[0] / 2, 0])
    assert data["attention"][0, 0, -1].equals(data["attention"][0, 0, 2].assign_coords(trial=6))


def test_unstable_rates_are_refused():
    with pytest.raises(sl.InputError, match="unstable"):
        sl.run("30 ABC+", sl.load_model("pearce_kaye_hall", alpha=1, beta_ex=1, beta_in=1))
    with pytest.raises(sl.InputError, match="unstable"):
        sl.run("30 A+", sl.load_model("mackintosh", beta_on=2))


def test_a_users_rule_that_diverges_is_stopped():
    class Doubling(sl.TrialModel):
        def update(self, trial):
            return {"strength": 2 * trial.strength + trial.outcome}

    with pytest.raises(sl.InputError, match=r"doubling: the rates are unstable.*trial 10"):
        sl.run("2000 A+", Doubling())


def test_a_configural_cue_is_the_same_whatever_the_order():
    design = sl.Design(groups={"g": "300 A+ / 300 B+ / 150 AB- / 150 BA-"}, configural=True)
    strength = sl.run(design, "rescorla_wagner").data["strength"][0, 0, -1].to_series()
    assert strength.to_dict() == pytest.approx({"A": 1, "B": 1, "A&B": -2}, abs=1e-3)
