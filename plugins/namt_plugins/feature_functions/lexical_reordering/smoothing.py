"""Orientation probabilities of phrase pairs, smoothed with those of the source side."""

import math

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, kernel


@inline
def _smooth_counts(counts: NDArray, prior: NDArray, smoothing: float, smoothed: NDArray) -> None:
    for start in (0, 3):
        total = counts[start] + counts[start + 1] + counts[start + 2] + smoothing
        for column in range(start, start + 3):
            smoothed[column] = (counts[column] + smoothing * prior[column]) / total


@kernel
def compute_log_probabilities(
    rule_ids: NDArray,
    counts: NDArray,
    group_offsets: NDArray,
    table_prior: NDArray,
    smoothing: float,
) -> NDArray:
    """Return smoothed orientation log-probabilities, float64 of shape (len(rule_ids), 6).

    Args:
        rule_ids: Rules to score. Fastest when rules with the same source side are adjacent.
        counts: Orientation counts of the whole table, shape (rule_count, 6).
        group_offsets: First rule of each source side, shape (group_count + 1,).
        table_prior: Table-wide orientation probabilities, shape (6,).
        smoothing: Pseudocount of the prior at both backoff levels.
    """
    scores, source_prior = np.empty((len(rule_ids), 6)), np.empty(6)
    start = end = 0
    for index, rule in enumerate(rule_ids):
        if not start <= rule < end:
            group = np.searchsorted(group_offsets, rule, side="right")
            start, end = group_offsets[group - 1], group_offsets[group]
            for column in range(6):
                source_prior[column] = counts[start:end, column].sum()
            _smooth_counts(source_prior, table_prior, smoothing, source_prior)
        _smooth_counts(counts[rule], source_prior, smoothing, scores[index])
        for column in range(6):
            scores[index, column] = math.log(scores[index, column])
    return scores
