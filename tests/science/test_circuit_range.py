"""The circuit keeps to theory over its stated range, with its default parameters."""

import pytest

import snnlearn as sl

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error::snnlearn.RangeWarning")]

BLOCKING = "40 A+ | 40 AB+ / 40 CD+ | 10 A? / 10 B? / 10 C?"
BLOCKED = {"A?": 1, "B?": 0, "C?": 0.5}
TWENTY = dict(zip("ABCDEFGHIJKLMNOPQRST", [1, 0, -1, 0.5] * 5, strict=True))


def assert_learns(text, expected, timing=None, **parameters):
    design = sl.Design(groups={"g": text}, timing=timing or {})
    result = sl.run(design, sl.load_model("spiking", **parameters), seed=31_415)
    probes = result.trials.groupby("trial_type")["expectation"].mean()
    assert probes[list(expected)].to_dict() == pytest.approx(expected, abs=0.12)
    return result


def test_six_cues_together():
    assert_learns(
        "200 ABCDEF+ | 10 ABCDEF? / 10 ABC? / 10 F?", {"ABCDEF?": 1, "ABC?": 0.5, "F?": 1 / 6}
    )


def test_twenty_distinct_cues():
    training = " / ".join(f"25 {cue}+{size}" for cue, size in TWENTY.items())
    probes = " / ".join(f"5 {cue}?" for cue in TWENTY)
    assert_learns(f"{training} | {probes}", {f"{cue}?": size for cue, size in TWENTY.items()})


@pytest.mark.parametrize("delay_s", [0.25, 8, 12])
def test_delays(delay_s):
    result = assert_learns("60 A+ | 10 A?", {"A?": 1}, {"cue_s": delay_s})
    errors = result.trials["outcome_error"]
    assert (errors[40:60].mean(), errors[60:].mean()) == pytest.approx((0, -1), abs=0.12)


def test_outcomes_from_minus_two_to_two():
    text = "150 A+-2 / 150 B+2 / 150 C+0.25 | 10 A? / 10 B? / 10 C?"
    assert_learns(text, {"A?": -2, "B?": 2, "C?": 0.25})


def test_two_thousand_trials():
    result = assert_learns("2000 AB+ | 10 A? / 10 AB?", {"A?": 0.5, "AB?": 1})
    late = result.data["value"].sel(trial=slice(1950, 2000), time=slice(0.15, 0.85)).mean("trial")
    assert 0.85 < late.min() < late.max() < 1.05


@pytest.mark.parametrize("dt_ms", [0.1, 0.3])
def test_time_steps(dt_ms):
    result = assert_learns(BLOCKING, BLOCKED, dt_ms=dt_ms)
    assert result.trials["expectation"][3:8].mean() == pytest.approx(0.66, abs=0.12)


@pytest.mark.parametrize("factor", [0.5, 4])
def test_population_sizes(factor):
    default = sl.load_model("spiking").parameters
    sizes = ("cortex_cells_per_s", "striatum_cells", "vta_cells")
    assert_learns(BLOCKING, BLOCKED, **{name: default[name] * factor for name in sizes})
