"""Translates a set with each combination of some settings, under the model's tuned weights."""

import json
import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

from namt_core.contracts import Metric
from namt_core.corpus import EvaluationSet
from namt_core.errors import NamtError
from namt_core.metrics import line_statistics
from namt_core.storage.model_directory import load_model
from namt_core.translator import Translator
from namt_toolkit.progress import track_progress

MAX_COMBINATIONS = 1000


class SweepResult(NamedTuple):
    """The outcome of one combination of values."""

    settings: dict[str, Any]
    scores: dict[str, float]
    """By metric title."""
    model_score: float
    """The mean over lines. Under equal weights, a lower one means more search errors."""
    cpu_seconds: float
    """The CPU time of translation, without loading the model."""
    output: list[str]


def sweep_settings(
    model: str | os.PathLike[str],
    grid: Mapping[str, Sequence[Any]],
    evaluation_set: EvaluationSet,
    metrics: Mapping[str, Metric],
    *,
    overrides: Iterable[str] = (),
    plugins: Iterable[str | os.PathLike[str]] = (),
    threads: int = 1,
) -> Iterator[SweepResult]:
    """Yield a result for each combination of the values in `grid`. Nothing is tuned.

    Args:
        model: The model directory.
        grid: The values to try, by config key. They must not affect training.
        evaluation_set: The text to translate, with its references.
        metrics: The metrics, by title.
        overrides: `key=value` changes for every combination.
        plugins: Local .py files that register components.
        threads: The number of search threads.
    """
    if not 1 <= prod(map(len, grid.values())) <= MAX_COMBINATIONS:
        raise NamtError(f"Expected 1 to {MAX_COMBINATIONS:,} combinations. Change the values.")
    overrides, plugins = list(overrides), list(plugins)
    combinations = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    changes = [[f"{key}={_format_value(v)}" for key, v in row.items()] for row in combinations]
    # Components load on first use, so this only rejects an invalid value before any translation.
    models = [load_model(model, plugins, [*overrides, *row]) for row in changes]
    lines, references = evaluation_set.source, evaluation_set.references
    for settings in combinations:
        translator = Translator(models.pop(0))
        translator.translate(max(lines, key=len))  # Loads the components and the kernels.
        start = time.process_time()
        results = translator.stream(
            lines, docs=evaluation_set.documents, threads=threads, details=False
        )
        best = [nbest[0] for nbest in track_progress(results, "Translating", len(lines))]
        cpu_seconds, output = time.process_time() - start, [item.text for item in best]
        scores = {
            title: float(metric.score(line_statistics(metric, output, references).sum(axis=0)))
            for title, metric in metrics.items()
        }
        model_score = sum(item.score for item in best) / len(best)
        yield SweepResult(settings, scores, model_score, cpu_seconds, output)


def _format_value(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
