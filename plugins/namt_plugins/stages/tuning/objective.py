"""The tuning objective: a weighted sum of metrics."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from namt_core.config.tuning import TuningConfig
from namt_core.contracts import Metric
from namt_core.corpus import Reference
from namt_core.metrics import create_metric
from namt_core.ragged import compute_offsets
from namt_toolkit.evaluation.metric_reporting import get_details


class Objective:
    """A metric whose statistics are the concatenated statistics of its component metrics."""

    higher_is_better = True

    def __init__(self, config: TuningConfig, references: Sequence[Reference]) -> None:
        self._names = [use.name for use in config.metrics]
        self._metrics = [create_metric(use, references) for use in config.metrics]
        self._weights = config.metric_weights
        widths = [metric.statistics([""], references[0]).shape[1] for metric in self._metrics]
        self._column_offsets = compute_offsets(widths).tolist()

    def statistics(self, hypotheses: Sequence[str], reference: Reference) -> NDArray:
        """Return sufficient statistics of shape (len(hypotheses), statistic_count)."""
        return np.hstack([metric.statistics(hypotheses, reference) for metric in self._metrics])

    def score(self, totals: NDArray) -> NDArray:
        """Return the weighted sum for `totals` of shape (..., statistic_count).

        Metrics for which lower is better are negated.
        """
        score = np.zeros(totals.shape[:-1])
        for name, metric, metric_totals in self._iter_components(totals):
            sign = 1 if metric.higher_is_better else -1
            score += sign * self._weights.get(name, 1) * metric.score(metric_totals)
        return score

    def describe(self, totals: NDArray) -> str:
        """Format each component metric's score and details for the log."""
        fields = []
        for name, metric, metric_totals in self._iter_components(totals):
            fields.append(f"{name} {metric.score(metric_totals):.2f}")
            fields += [
                f"{label} {value:.3f}"
                for label, value in get_details(metric, metric_totals).items()
            ]
        return ", ".join(fields)

    def _iter_components(self, totals: NDArray) -> Iterator[tuple[str, Metric, NDArray]]:
        for index, (name, metric) in enumerate(zip(self._names, self._metrics, strict=True)):
            yield (
                name,
                metric,
                totals[..., self._column_offsets[index] : self._column_offsets[index + 1]],
            )
