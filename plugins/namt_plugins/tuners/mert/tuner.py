"""MERT within a box around the current weights, averaged over tune set samples."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from namt_core.executor import Executor, map_in_threads
from namt_core.tuning.lists import Lists
from namt_plugins.tuners.mert import MertSettings
from namt_plugins.tuners.mert.envelope import compute_slopes, find_breakpoints

_MIN_INTERVAL_WIDTH = 1e-5
"""Narrower intervals are rounding artifacts that decoding would not reproduce."""
_MIN_GAIN = 1e-6
_MIN_SAMPLE_SIZE = 100
"""Lower bound on the size of a tune set sample."""


@dataclass(frozen=True)
class Mert:
    """Minimum error rate training with random restarts."""

    settings: MertSettings
    handles_sparse = False

    def tune(
        self, lists: Lists, initial_weights: NDArray, rng: Generator, executor: Executor
    ) -> NDArray:
        """Return the mean of the restarts if it beats `initial_weights`, else the best vector."""
        max_steps = self.settings.max_step * _compute_unit_steps(lists)
        if not max_steps.any():
            return initial_weights

        def run_restart(job: tuple[int, Generator]) -> NDArray:
            restart, restart_rng = job
            size = max(round(self.settings.sample * len(lists)), _MIN_SAMPLE_SIZE)
            sample = lists.take(np.sort(restart_rng.permutation(len(lists))[:size]))
            shift = restart_rng.uniform(-0.25, 0.25, len(initial_weights)) if restart else 0
            optimizer = LineSearchOptimizer(
                sample,
                initial_weights + shift * max_steps,
                initial_weights - max_steps,
                initial_weights + max_steps,
            )
            for _ in range(self.settings.sweeps):
                if not sum(
                    map(optimizer.search_line, self._iter_directions(max_steps, restart_rng))
                ):
                    break
            return optimizer.weights

        jobs = enumerate(rng.spawn(self.settings.restarts))
        solutions = list(map_in_threads(run_restart, jobs, executor.workers))
        average = np.mean(solutions, axis=0)
        if lists.quality(average) > lists.quality(initial_weights):
            return average
        return max([initial_weights, *solutions], key=lists.quality)

    def _iter_directions(self, max_steps: NDArray, rng: Generator) -> Iterator[NDArray]:
        movable = np.flatnonzero(max_steps)
        yield from np.diag(max_steps)[rng.permutation(movable)]
        for _ in range(self.settings.random_directions):
            yield max_steps * rng.standard_normal(len(max_steps))


class LineSearchOptimizer:
    """Maximizes the metric by exact line searches within box constraints."""

    def __init__(
        self, lists: Lists, weights: NDArray, lower_bounds: NDArray, upper_bounds: NDArray
    ) -> None:
        self.weights = weights
        self._lists, self._lower_bounds, self._upper_bounds = lists, lower_bounds, upper_bounds
        self._columns = np.ascontiguousarray(lists.features.T, np.float32)
        self._scores = lists.compute_scores(weights)
        self._slopes = np.empty(len(self._scores), np.float32)
        self._metric_score = lists.quality(weights)

    def search_line(self, direction: NDArray) -> bool:
        """Move `weights` to the best point along `direction`. Return whether they moved."""
        compute_slopes(self._columns, direction.astype(np.float32), self._slopes)
        boundaries, metric_scores = self._compute_error_surface(
            *self._compute_step_bounds(direction)
        )
        metric_scores[np.diff(boundaries) < _MIN_INTERVAL_WIDTH] = -np.inf
        if metric_scores.max() < self._metric_score + _MIN_GAIN:
            return False
        midpoints = ((boundaries[:-1] + boundaries[1:]) / 2)[metric_scores == metric_scores.max()]
        step = midpoints[np.abs(midpoints).argmin()]
        self.weights = self.weights + step * direction
        self._scores += step * self._slopes
        self._metric_score = metric_scores.max()
        return True

    def _compute_step_bounds(self, direction: NDArray) -> tuple[float, float]:
        is_nonzero = direction != 0
        bounds = (np.stack([self._lower_bounds, self._upper_bounds]) - self.weights)[
            :, is_nonzero
        ] / direction[is_nonzero]
        return bounds.min(axis=0).max(), bounds.max(axis=0).min()

    def _compute_error_surface(self, low: float, high: float) -> tuple[NDArray, NDArray]:
        """Return the boundaries of the intervals with constant 1-best, and their metric scores."""
        best_rows, breakpoints = find_breakpoints(
            self._lists.offsets, self._scores, self._slopes, low, high
        )
        breakpoints = breakpoints[np.argsort(breakpoints["step"])]
        statistics = self._lists.statistics
        initial_totals = statistics[best_rows].sum(axis=0, dtype=float)
        totals = np.vstack(
            [initial_totals, statistics[breakpoints["new"]] - statistics[breakpoints["old"]]]
        )
        return np.r_[low, breakpoints["step"], high], self._lists.metric.score(
            totals.cumsum(axis=0)
        )


def _compute_unit_steps(lists: Lists) -> NDArray:
    """Return per feature the weight that changes a typical score by 1, or 0 if it is constant."""
    deviations = lists.center_rows(lists.features)
    # A rare feature has a small standard deviation but a full-size effect where it fires.
    scales = np.maximum(deviations.std(axis=0), np.minimum(np.ptp(deviations, axis=0), 1))
    return np.divide(1, scales, out=np.zeros(len(scales)), where=scales > 1e-4)
