import numpy as np
import pytest

from namt_plugins.commands.ablate.claims import decide_verdict
from namt_plugins.commands.ablate.schema import ClaimSettings
from namt_plugins.commands.ablate.uncertainty import compare_systems, estimate_score, sum_by_unit
from support.synthetic_lists import MeanMetric

METRIC = MeanMetric()


def build_runs(values):
    return np.stack([values, np.ones_like(values)], axis=-1)


def simulate_system(rng, seed_deviation, seed_count=3, unit_count=40):
    """Return runs with an expected score of 0, and errors by unit, by seed and by both."""
    by_unit, by_seed = rng.normal(size=unit_count), rng.normal(size=(seed_count, 1))
    return build_runs(
        by_unit + seed_deviation * by_seed + rng.normal(size=(seed_count, unit_count))
    )


@pytest.mark.parametrize(("seed_deviation", "seed_count"), [(0, 3), (0.3, 3), (0.3, 2)])
def test_compare_systems_interval_has_about_nominal_coverage(seed_deviation, seed_count):
    rng, covered_count = np.random.default_rng(0), 0
    for _ in range(100):
        baseline = simulate_system(rng, seed_deviation, seed_count)
        gain = compare_systems(METRIC, baseline, simulate_system(rng, seed_deviation))
        covered_count += gain.low < 0 < gain.high
    assert 88 <= covered_count < 100


def test_compare_systems_with_one_lucky_seed_includes_zero():
    baseline = np.tile(np.random.default_rng(0).normal(size=50), (3, 1))
    lucky = compare_systems(METRIC, build_runs(baseline), build_runs(baseline + np.c_[[3, 0, 0]]))
    steady = compare_systems(METRIC, build_runs(baseline), build_runs(baseline + 1))
    assert (lucky.difference, steady.difference) == pytest.approx((1, 1))
    assert lucky.low < 0 < steady.low
    assert steady.p_value < 0.01


def test_compare_systems_with_equal_runs_has_p_value_of_one():
    runs = simulate_system(np.random.default_rng(0), 0.3)
    assert compare_systems(METRIC, runs, runs) == (0, 0, 0, 1)


def test_estimate_score_by_document_is_wider_for_correlated_lines():
    lines = build_runs(np.repeat(np.random.default_rng(0).normal(size=(1, 30)), 9, axis=1))
    by_line = estimate_score(METRIC, sum_by_unit(lines, [0, 100]))
    by_document = estimate_score(METRIC, sum_by_unit(lines, range(0, 270, 9)))
    assert by_document.score == pytest.approx(by_line.score)
    ratio = (by_document.high - by_document.low) / (by_line.high - by_line.low)
    assert ratio == pytest.approx(3, rel=0.15)


@pytest.mark.parametrize(
    ("bounds", "interval", "expected"),
    [
        ({}, (0.1, 0.5), "holds"),
        ({}, (-0.1, 0.5), "cannot"),
        ({}, (-0.5, -0.1), "does not"),
        ({}, (0, 0), "does not"),
        ({"reported": 0.4}, (0.1, 0.2), "holds"),
        ({"reported": 0.4}, (-0.1, 0.2), "does not"),
        ({"reported": 0.4}, (-0.1, 0.5), "cannot"),
        ({"above": 2}, (0.5, 1.5), "does not"),
        ({"above": 2}, (1.5, 2.5), "cannot"),
        ({"above": 2.3, "reported": 2.95}, (2.2, 2.9), "cannot"),
        ({"below": 0.3}, (-0.9, 0.2), "holds"),
        ({"below": 0.3}, (0.4, 0.9), "does not"),
        ({"above": -0.2, "below": 0.2}, (-0.1, 0.3), "cannot"),
    ],
)
def test_decide_verdict_follows_interval(bounds, interval, expected):
    assert decide_verdict(ClaimSettings(row="r", **bounds), *interval).startswith(expected)
