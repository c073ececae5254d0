"""Oracle scores: the best corpus score that a choice from each n-best list can reach."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.contracts import Metric
from namt_core.corpus import Reference
from namt_core.errors import NamtError

_MIN_GAIN = 1e-9


class OracleScore(NamedTuple):
    """The score of the best choice among the first `size` hypotheses of each list."""

    size: int
    score: float
    rows: list[int]
    """The index of the chosen hypothesis in each list."""


def compute_oracle_scores(
    nbest_lists: Iterable[Sequence[str]],
    references: Sequence[Reference],
    metric: Metric,
    sizes: Iterable[int],
) -> list[OracleScore]:
    """Return the oracle score for each of `sizes`, in ascending order.

    `nbest_lists` has the nonempty list of texts of each of `references`. The corpus-level score is
    maximized by coordinate ascent, so the result is reachable, but a lower bound.
    """
    pairs = zip(nbest_lists, references, strict=True)
    statistics = [metric.statistics(texts, reference).astype(float) for texts, reference in pairs]
    if min(sizes := sorted(set(sizes)), default=0) < 1 or not min(map(len, statistics), default=0):
        raise NamtError("Expected sizes of at least 1, and a hypothesis in each of the lists.")
    rows, results = [0] * len(statistics), []
    totals = np.sum([matrix[0] for matrix in statistics], axis=0)
    for size in sizes:
        while _improve_rows([matrix[:size] for matrix in statistics], metric, rows, totals):
            pass
        results.append(OracleScore(size, float(metric.score(totals)), list(rows)))
    return results


def _improve_rows(
    statistics: list[NDArray], metric: Metric, rows: list[int], totals: NDArray
) -> bool:
    """Update `rows` and their summed statistics `totals` in place. Return whether any changed."""
    sign, has_improved = 1 if metric.higher_is_better else -1, False
    for index, matrix in enumerate(statistics):
        alternatives = totals - matrix[rows[index]] + matrix
        scores = sign * metric.score(alternatives)
        if scores.max() > scores[rows[index]] + _MIN_GAIN:
            rows[index], has_improved = int(scores.argmax()), True
            totals[:] = alternatives[rows[index]]
    return has_improved
