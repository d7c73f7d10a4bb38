import io

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

import snnlearn as sl


@pytest.fixture
def ax():
    return Figure().subplots()


def test_curves_and_bars_show_the_results_numbers(ax):
    result = sl.run("blocking", "td")
    sl.plot.learning_curves(result, ax, group="control")
    compound = result.trials.query("group == 'control' and phase == 2")
    drawn = [line.get_xydata() for line in ax.lines if len(line.get_xdata()) == 60]
    np.testing.assert_allclose(drawn[1], compound[["trial", "expectation"]])
    bars = sl.plot.probes(result, Figure().subplots()).patches
    assert [bar.get_height() for bar in bars] == pytest.approx([1, 0, 0.5, 0.5], abs=1e-4)


def test_histograms_are_in_hertz(ax):
    result = sl.run("20 + | A?", "spiking", subjects=2, seed=1)
    rates, edges, _ = sl.plot.histogram(result, ax, trials="+").patches[0].get_data()
    assert rates[edges[1:] <= 1].mean() == pytest.approx(5, abs=0.05)
    assert ((rates - 5) * np.diff(edges)).sum() == pytest.approx(1, abs=0.06)
    assert 1.05 <= edges[rates.argmax()] <= 1.15


def test_users_text_stays_text_and_no_global_style_changes():
    before = dict(matplotlib.rcParams)
    design = sl.Design(
        name="$\\bad$", groups={"$\\oops$": "9 ($\\x$)+ / 9 (_b)-", "none": "none | 3 +"}
    )
    figure = sl.plot.summary(
        [sl.run(design, model, subjects=2) for model in ("rescorla_wagner", "td")]
    )
    figure.savefig(io.BytesIO())  # unescaped, this text is invalid mathematics and raises
    assert figure.axes[0].get_title() == "Learning: \\$\\oops\\$"
    assert dict(matplotlib.rcParams) == before


def test_asking_for_what_a_result_lacks(ax):
    result = sl.run("3 A+", "rescorla_wagner")
    with pytest.raises(sl.InputError, match="no 'error' within the trial"):
        sl.plot.trial_map(result, ax)
    with pytest.raises(sl.InputError, match="no spikes"):
        sl.plot.raster(result, ax, trials=[1])
    with pytest.raises(sl.InputError, match="no group 'x'"):
        sl.plot.learning_curves(result, ax, group="x")
