"""Contract checks for metrics and tuners."""

from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from namt_core.contracts import Metric
from namt_core.corpus import Reference, ReferenceName
from namt_core.executor import create_executor
from namt_core.metrics import create_metric, line_statistics
from namt_core.testing.component_fixture import Check, ComponentFixture, require
from namt_core.tuning.lists import Lists, Tuner


def check_metric(fixture: ComponentFixture) -> Any:
    """Check that statistics are per hypothesis, and that scores are finite and rank correctly."""
    fixture.require_protocol(Metric)
    lines = fixture.get_lines("target")
    names = [tuple(ReferenceName(word, "PER", True) for word in s.split()[:1]) for s in lines]
    config = fixture.model.config
    languages = (config.source.language, config.target.language)
    rows = zip(lines, names, cycle(fixture.get_lines("source")))
    references = [Reference((line,), found, source, languages) for line, found, source in rows]
    metric = create_metric(fixture.use, references)
    batched = metric.statistics(lines, references[0])
    unbatched = line_statistics(metric, lines, references[:1] * len(lines))
    require(np.array_equal(batched, unbatched), "statistics must score hypotheses independently.")
    outputs = (lines, lines[::-1], [""] * len(lines))
    totals = np.array([line_statistics(metric, out, references).sum(axis=0) for out in outputs])
    scores = metric.score(totals)
    require(
        np.shape(scores) == (len(totals),) and np.allclose(scores, list(map(metric.score, totals))),
        "score must work along the last axis, on one row or on many.",
    )
    require(np.isfinite([*scores, metric.score(0 * totals[0])]).all(), "A score is not finite.")
    reference_score, mismatch_score = scores[:2] if metric.higher_is_better else -scores[:2]
    require(
        reference_score >= mismatch_score,
        "The references score worse than wrong lines. Check higher_is_better.",
    )
    return scores


class _ExactMatchMetric:
    """The percentage of lines that equal their reference."""

    higher_is_better = True

    def statistics(self, hypotheses: Any, reference: Reference) -> NDArray:
        return np.array([[text in reference.texts, 1] for text in hypotheses], float)

    def score(self, totals: NDArray) -> NDArray:
        return 100 * totals[..., 0] / totals[..., 1]


def _build_synthetic_lists(sentence_count: int = 40, nbest_size: int = 10) -> Lists:
    """Build lists in which the correct hypothesis has the highest value of the first feature."""
    features = np.random.default_rng(0).standard_normal((sentence_count * nbest_size, 3))
    metric, first_feature = _ExactMatchMetric(), features[:, 0].reshape(sentence_count, nbest_size)
    statistics = [
        metric.statistics(list(map(str, row)), Reference((str(row.max()),)))
        for row in first_feature
    ]
    offsets = np.arange(sentence_count + 1) * nbest_size
    return Lists(offsets, features, np.zeros(len(features)), np.concatenate(statistics), metric)


def check_tuner(fixture: ComponentFixture) -> Any:
    """Check that the tuner improves the metric, with the same result on 1 and 2 workers."""
    tuner: Tuner = fixture.require_protocol(Tuner)
    lists, start = _build_synthetic_lists(), np.full(3, 0.1)
    serial, parallel = (
        tuner.tune(lists, start, np.random.default_rng(0), create_executor(threads=n))
        for n in (1, 2)
    )
    require((start == 0.1).all(), "tune must not modify the start weights.")
    require(np.shape(serial) == start.shape, "tune must return one weight for each feature.")
    require(np.array_equal(serial, parallel), "tune must not depend on the number of workers.")
    require(
        lists.quality(serial) > lists.quality(start), "tune did not improve on separable lists."
    )
    return serial


CHECKS: dict[str, Check] = {"metric": check_metric, "tuner": check_tuner}
