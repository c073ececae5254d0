"""Helpers for metrics, and optional protocols that extend `contracts.Metric`."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from namt_core.config.fields import Use
from namt_core.contracts import Metric
from namt_core.corpus import Reference


@runtime_checkable
class CorpusLevelMetric(Protocol):
    """A metric that needs all references in advance, for example to count n-grams."""

    def see_references(self, references: Sequence[Reference]) -> None:
        """Receive the references of the whole set. Called once, before `statistics`."""


def create_metric(use: Use, references: Sequence[Reference]) -> Metric:
    """Create the metric that `use` configures, ready to score against `references`."""
    metric: Metric = use.create()
    if isinstance(metric, CorpusLevelMetric):
        metric.see_references(references)
    return metric


def line_statistics(
    metric: Metric, output: Sequence[str], references: Sequence[Reference]
) -> NDArray:
    """Return float64[line_count, statistic_count]. `metric.score` takes the sum of the rows."""
    pairs = zip(output, references, strict=True)
    return np.concatenate(
        [metric.statistics([line], reference) for line, reference in pairs], dtype=float
    )


def divide_or_zero(numerator: NDArray, denominator: NDArray) -> NDArray:
    """Divide elementwise, returning 0 where `denominator` is not positive."""
    return np.where(denominator > 0, numerator, 0) / np.where(denominator > 0, denominator, 1)
