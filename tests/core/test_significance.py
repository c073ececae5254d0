import numpy as np
import pytest

from namt_core.significance import compare, estimate
from support.synthetic_lists import MeanMetric

METRIC = MeanMetric()


def build_statistics(values):
    return np.stack([values, np.ones_like(values)], axis=-1)


def test_estimate_interval_of_mean_is_two_standard_errors():
    values = np.random.default_rng(0).normal(5, 2, 400)
    score, low, high = estimate(METRIC, build_statistics(values))
    assert score == pytest.approx(values.mean())
    assert (high - low) / 2 == pytest.approx(1.96 * values.std() / 20, rel=0.1)


def test_compare_detects_small_consistent_gain():
    rng = np.random.default_rng(0)
    baseline = rng.normal(0, 10, 200)
    result = compare(
        METRIC, build_statistics(baseline), build_statistics(baseline + rng.normal(0.1, 0.1, 200))
    )
    assert 0 < result.low < result.difference < result.high
    assert result.p_value < 0.01


def test_compare_equal_systems_has_nominal_false_positive_rate():
    pairs = build_statistics(np.random.default_rng(0).normal(size=(100, 2, 60)))
    assert compare(METRIC, pairs[0, 0], pairs[0, 0]) == (0, 0, 0, 1)
    assert 1 <= sum(compare(METRIC, *pair, samples=99).p_value <= 0.05 for pair in pairs) <= 12


def test_estimate_with_several_runs_averages_scores():
    runs = build_statistics(np.random.default_rng(0).normal(size=(3, 50)))
    assert estimate(METRIC, runs) == pytest.approx(estimate(METRIC, runs.mean(axis=0)))
