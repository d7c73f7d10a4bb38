import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import snnlearn as sl

pytestmark = pytest.mark.filterwarnings("ignore::snnlearn.RangeWarning")
seeds = st.integers(0, 10**6)


def cloud(seed, samples=1500, size=4):
    random = np.random.default_rng(seed)
    return random.standard_normal((samples, size)) * [1.5, 1, 0.5, 0.3] + random.random(size)


def simulate(model, inputs, **parameters):
    return sl.simulate(sl.load_model(model, **parameters), inputs, seed=0).data


def test_the_linear_neuron_relaxes_exponentially_to_w_dot_u():
    data = simulate("linear_neuron", np.tile([2.0, 4.0], (80, 1)), tau_ms=10, weights=[1, 0.5])
    np.testing.assert_allclose(data["rate"], 4 * (1 - np.exp(-np.arange(1, 81) / 10)))


@settings(max_examples=10)
@given(seeds)
def test_hebbs_norm_grows_as_twice_the_squared_rate(seed):
    u = cloud(seed)
    data = simulate("hebb", u, tau_w=1000)
    euler_excess = 1 + (u**2).sum(axis=1) / 2000
    growth = 1000 * np.diff(data["norm"] ** 2)
    np.testing.assert_allclose(growth, 2 * data["rate"] ** 2 * euler_excess, atol=1e-8)


@pytest.mark.parametrize("model", ["hebb", "covariance"])
def test_the_averaged_rule_is_a_power_of_its_matrix(model):
    u, start = cloud(1), [0.1, 0.2, -0.1, 0.3]
    matrix = u.T @ u / len(u) if model == "hebb" else np.cov(u.T, bias=True)
    expected = np.linalg.matrix_power(np.eye(4) + matrix / 500, len(u)) @ start
    found = simulate(model, u, averaged=True, tau_w=500, w_start=start)["weights"][-1]
    np.testing.assert_allclose(found, expected, rtol=1e-9)


@settings(max_examples=10)
@given(seeds, st.floats(0.25, 4))
def test_oja_finds_the_top_eigenvector_at_the_length_that_alpha_sets(seed, alpha):
    u = cloud(seed)
    w = simulate("oja", u, averaged=True, tau_w=20, alpha=alpha)["weights"][-1].to_numpy()
    top = np.linalg.eigh(u.T @ u)[1][:, -1]
    np.testing.assert_allclose(np.abs(w), np.abs(top) / np.sqrt(alpha), atol=1e-6)


@settings(max_examples=10)
@given(seeds)
def test_subtractive_normalisation_keeps_the_sum_at_the_bounds_too(seed):
    weights = simulate("subtractive", cloud(seed), tau_w=30, w_max=0.9)["weights"].to_numpy()
    assert 0 <= weights.min() < weights.max() <= 0.9
    assert np.isin(weights, [0, 0.9]).any()
    np.testing.assert_allclose(weights.sum(axis=1), weights[0].sum())


def test_bcm_answers_one_of_k_patterns_at_rate_k():
    inputs = sl.ensembles.patterns(np.eye(3), 60_000, seed=3)
    w = simulate("bcm", inputs)["weights"][-15_000:].mean("step")
    np.testing.assert_allclose(np.sort(w), [0, 0, 3], atol=0.25)


def test_growth_is_reported_and_never_overflows():
    with pytest.warns(sl.RangeWarning, match="growing without bound"):
        sl.simulate("hebb", seed=1)
    result = sl.simulate(sl.load_model("hebb", tau_w=1), cloud(2), seed=1)
    assert "the run stops there" in repr(result)
    assert not np.isinf(result.data["weights"]).any()
    assert not sl.simulate(sl.load_model("hebb", w_min=0, w_max=1), seed=1).provenance.warnings


@pytest.mark.parametrize("width", [1.0, 2.0])
def test_stripes_follow_the_interactions_closed_form_peak(width):
    narrow, wide = width, 3 * width
    peak = np.sqrt(2 * np.log(0.85 * wide**2 / narrow**2) / (wide**2 - narrow**2))
    data = simulate("ocular_map", None, side=128, excitation_width=narrow, inhibition_width=wide)
    assert float(data["period"]) == pytest.approx(2 * np.pi / peak, rel=0.1)


@pytest.mark.parametrize(("eye", "sign"), [("left", 1), ("right", -1)])
def test_the_open_eye_wins(eye, sign):
    inputs = sl.ensembles.close_eye(sl.ensembles.two_eyes(3, 0.3, 4000, seed=1), eye)
    assert sign * simulate("ocular_dominance", inputs)["preference"][-1] > 0.9


@pytest.mark.parametrize(
    ("model", "inputs", "message"),
    [
        ("oja", [1, 2, 3], "shape"),
        ("oja", [[1, 2], [3]], "equal length"),
        ("oja", [[1, 2], [3, np.nan]], "row 2, column 2"),
        ("ocular_dominance", np.ones((4, 3)), "even number"),
        ("linear_neuron", np.ones((4, 3)), "3 inputs, but 2 weights"),
        ("spiking_hebb", -np.ones((4, 3)), "firing rates"),
        ("stdp", np.ones((4, 3)), "takes no inputs"),
        ("td", None, "needs a design"),
    ],
)
def test_bad_inputs(model, inputs, message):
    with pytest.raises(sl.InputError, match=message):
        sl.simulate(model, inputs)


def test_the_command_reads_a_table_and_its_result_opens_again(command, tmp_path):
    (tmp_path / "u.csv").write_text("My inputs\n\nleft;right\n" + "1,5;0,25\n" * 2000)
    assert command("simulate", "oja", "--inputs", "u.csv", "--set", "tau_w=50")[0] == 0
    final = sl.load_result("results/oja/oja.nc").data["weights"][-1]
    np.testing.assert_allclose(final, np.array([6, 1]) / np.sqrt(37))
    assert "takes no design" in command("run", "blocking", "--model", "oja")[2]
