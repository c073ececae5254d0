"""Confidence intervals and paired significance tests by bootstrap resampling (Koehn 2004)."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.contracts import Metric

DEFAULT_SAMPLE_COUNT = 1000
_BLOCK_SIZE = 100


class Estimate(NamedTuple):
    """A score with its 95% confidence interval."""

    score: float
    low: float
    high: float


class Comparison(NamedTuple):
    """The system score minus the baseline score, with a 95% interval and a two-sided p-value."""

    difference: float
    low: float
    high: float
    p_value: float


def estimate(
    metric: Metric, statistics: NDArray, samples: int = DEFAULT_SAMPLE_COUNT, seed: int = 1
) -> Estimate:
    """Return the corpus score with its confidence interval from `samples` bootstrap samples.

    `statistics` has shape [line_count, statistic_count], or [run_count, line_count,
    statistic_count] to average the scores of several runs.
    """
    score, resampled = _average_runs(metric, statistics, samples, seed)
    return Estimate(score, *_compute_interval(resampled))


def compare(
    metric: Metric,
    baseline: NDArray,
    system: NDArray,
    samples: int = DEFAULT_SAMPLE_COUNT,
    seed: int = 1,
) -> Comparison:
    """Run a paired bootstrap test. `baseline` and `system` are statistics as for `estimate`."""
    baseline_score, baseline_samples = _average_runs(metric, baseline, samples, seed)
    system_score, system_samples = _average_runs(metric, system, samples, seed)
    difference, resampled = system_score - baseline_score, system_samples - baseline_samples
    # The centered differences approximate the distribution under the null hypothesis.
    is_extreme = np.abs(resampled - resampled.mean()) >= abs(difference)
    p_value = (int(is_extreme.sum()) + 1) / (samples + 1)
    return Comparison(difference, *_compute_interval(resampled), p_value)


def resample_scores(
    metric: Metric, runs: NDArray, samples: int = DEFAULT_SAMPLE_COUNT, seed: int = 1
) -> NDArray:
    """Return float[run_count, samples] scores for `runs`[run, line, statistic].

    Equal seeds draw equal lines, which pairs tests.
    """
    counts = _draw_lines(runs.shape[1], samples, seed)
    blocks = (counts[i : i + _BLOCK_SIZE].astype(float) for i in range(0, samples, _BLOCK_SIZE))
    return metric.score(np.concatenate([block @ runs for block in blocks], axis=1))


def _average_runs(metric: Metric, values: NDArray, count: int, seed: int) -> tuple[float, NDArray]:
    runs = values.reshape(-1, *values.shape[-2:])
    resampled = resample_scores(metric, runs, count, seed)
    return float(metric.score(runs.sum(axis=1)).mean()), resampled.mean(axis=0)


@lru_cache(maxsize=2)
def _draw_lines(line_count: int, samples: int, seed: int) -> NDArray:
    """Return uint8[samples, line_count]: how often each line is drawn in each sample."""
    rng = np.random.default_rng(seed)
    counts = np.empty((samples, line_count), np.uint8)
    for sample in counts:
        sample[:] = np.bincount(rng.integers(line_count, size=line_count), minlength=line_count)
    return counts


def _compute_interval(resampled: NDArray) -> tuple[float, float]:
    low, high = np.percentile(resampled, [2.5, 97.5])
    return float(low), float(high)
