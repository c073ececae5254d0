"""Confidence intervals and a significance test for systems that were tuned with several seeds.

Statistics have the shape [seed_count, unit_count, statistic_count]. A unit is a document or a line.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from namt_core.contracts import Metric
from namt_core.significance import DEFAULT_SAMPLE_COUNT, Comparison, Estimate, resample_scores

MIN_DOCUMENT_COUNT = 20
"""With fewer documents a bootstrap over them is unreliable, so lines are the units."""
_MIN_VARIANCE = 1e-20


def sum_by_unit(statistics: NDArray, document_starts: Sequence[int]) -> NDArray:
    """Sum the lines of each document, because errors within a document are correlated."""
    if len(document_starts) < MIN_DOCUMENT_COUNT:
        return statistics
    return np.add.reduceat(statistics, document_starts, axis=1)


def estimate_score(metric: Metric, runs: NDArray) -> Estimate:
    """Return the mean score of `runs`, with a 95% interval over test units and tuning seeds."""
    scores = _compute_scores(metric, runs)
    mean = float(scores[:, 0].mean())
    return Estimate(mean, *_compute_interval(mean, [scores], runs.shape[1]))


def compare_systems(metric: Metric, baseline: NDArray, system: NDArray) -> Comparison:
    """Return the mean gain of `system`, its 95% interval, and the p-value of Clark et al. (2011).

    Equally many runs are paired in order, which is valid whether or not they are independent.
    """
    before, after = (_compute_scores(metric, runs) for runs in (baseline, system))
    terms = [after - before] if len(before) == len(after) else [after, -before]
    difference = float(after[:, 0].mean() - before[:, 0].mean())
    low, high = _compute_interval(difference, terms, system.shape[1])
    return Comparison(difference, low, high, _randomize_runs(metric, baseline, system, difference))


def _compute_scores(metric: Metric, runs: NDArray) -> NDArray:
    """Return float[seed_count, 1 + samples]: each run's score, then its bootstrap scores."""
    return np.column_stack([metric.score(runs.sum(axis=1)), resample_scores(metric, runs)])


def _compute_interval(mean: float, terms: list[NDArray], unit_count: int) -> tuple[float, float]:
    """Return a t interval for the sum of the seed means of `terms`, which share their samples."""
    variances = [sum(term.mean(axis=0) for term in terms)[1:].var()]  # type: ignore[index]
    freedoms = [max(unit_count - 1, 1)]
    for term in (term for term in terms if len(term) > 1):
        # Seeds also differ by chance on each unit. The bootstrap variance includes that part.
        deviations = (term - term.mean(axis=0))[:, 1:]
        by_chance = deviations.var(axis=1).sum() / (len(term) - 1)
        variances.append(max(term[:, 0].var(ddof=1) - by_chance, 0) / len(term))
        freedoms.append(len(term) - 1)
    if (total := sum(variances)) < _MIN_VARIANCE:
        return mean, mean
    satterthwaite_freedom = total**2 / (np.square(variances) / freedoms).sum()
    radius = float(stdtrit(satterthwaite_freedom, 0.975) * np.sqrt(total))
    return mean - radius, mean + radius


def _randomize_runs(metric: Metric, baseline: NDArray, system: NDArray, difference: float) -> float:
    """Stratified approximate randomization: shuffle each unit's outputs among all runs."""
    runs = np.concatenate([baseline, system])
    sources = _draw_permutations(len(runs), runs.shape[1])
    scores = np.array(
        [
            metric.score(sum((source == index) @ run for index, run in enumerate(runs)))  # type: ignore[arg-type]
            for source in sources
        ]
    )
    shuffled = scores[len(baseline) :].mean(axis=0) - scores[: len(baseline)].mean(axis=0)
    extreme_count = int((np.abs(shuffled) >= abs(difference) - 1e-9).sum())
    return (extreme_count + 1) / (len(shuffled) + 1)


@lru_cache(maxsize=4)
def _draw_permutations(run_count: int, unit_count: int) -> NDArray:
    """Return uint16[run_count, trial, unit]: the run from which each run takes the unit."""
    shape = (run_count, DEFAULT_SAMPLE_COUNT, unit_count)
    ordered = np.broadcast_to(np.arange(run_count, dtype=np.uint16)[:, None, None], shape)
    return np.random.default_rng(1).permuted(ordered, axis=0)
