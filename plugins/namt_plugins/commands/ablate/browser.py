"""The data behind the report's sentence browser."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from namt_core.contracts import Metric
from namt_core.corpus import EvaluationSet, ReferenceName
from namt_toolkit.names.matching import locate_name


def build_test_set_view(name: str, test: EvaluationSet) -> dict[str, Any]:
    """Return the JSON data of a test set, with an empty list of rows."""
    return {
        "name": name,
        "source": test.source,
        "references": [
            [split_at_names(text, reference.names) for text in reference.texts]
            for reference in test.references
        ],
        "rows": [],
    }


def build_output_view(test: EvaluationSet, output: Sequence[str]) -> dict[str, Any]:
    """Return the JSON data of one row's output: marked lines and missed reference names."""
    lines = list(zip(output, (reference.names for reference in test.references), strict=True))
    return {
        "output": [split_at_names(line, names) for line, names in lines],
        "missed": [
            [name for name in names if not locate_name(name.text, line)] for line, names in lines
        ],
    }


def compute_line_gains(metric: Metric, parent: NDArray, row: NDArray) -> list[float]:
    """Return per line the corpus score improvement if only that line used the row's output.

    Unlike a sentence-level score, this needs no smoothing and works for any metric.

    Args:
        parent: The parent row's statistics, shape (line_count, statistic_count).
        row: The row's statistics, of the same shape.
    """
    totals = parent.sum(axis=0)
    gains = metric.score(totals - parent + row) - metric.score(totals)
    return list((gains if metric.higher_is_better else -gains).round(5).tolist())


def split_at_names(line: str, names: Sequence[ReferenceName]) -> list[str]:
    """Split `line` into segments. Those at odd indices are names."""
    segments, offset = [], 0
    spans = {span for name in names for span in locate_name(name.text, line)}
    for start, end in sorted(spans):
        if end > offset:
            segments += [line[offset:start], line[max(start, offset) : end]]
            offset = end
    return [*segments, line[offset:]]
