"""Contract checks for feature functions, decoders, engines and rerankers."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from namt_core import contracts
from namt_core.batches import Firings, MatchBatch, RuleBatch
from namt_core.model import Model
from namt_core.plugin import Kind
from namt_core.testing.component_fixture import (
    Check,
    ComponentFixture,
    require,
    require_feature_matrix,
)
from namt_core.weights import Weights

_FEATURE_METHODS = {
    "score_rules": contracts.RuleFeature,
    "score_matches": contracts.SpanFeature,
    "score_orientations": contracts.TransitionFeature,
    "fire_rules": contracts.SparseRuleFeature,
    "fire_matches": contracts.SparseSpanFeature,
}


class _RecordingModel(Model):
    """A model whose only feature function records the batches that search passes to it."""

    def __init__(self, model: Model) -> None:
        super().__init__(model.config, model.directories)
        self.batches: list[MatchBatch] = []

    def get_components(self, kind: Kind) -> dict[str, Any]:
        return (
            {"recorder": _RecordingFeature(self.batches.append)}
            if kind == "feature"
            else super().get_components(kind)
        )


class _RecordingFeature:
    def __init__(self, record_batch: Callable[[MatchBatch], None]) -> None:
        self.record_batch = record_batch
        self.weights: dict[str, float] = {}

    def score_matches(self, matches: MatchBatch) -> NDArray:
        self.record_batch(matches)
        return np.zeros((len(matches), 0))


def _record_batches(fixture: ComponentFixture) -> list[MatchBatch]:
    recorder = _RecordingModel(fixture.model)
    searcher = recorder.engine.create_searcher(Weights())
    document = fixture.build_documents()[0]
    for sentence in document.sentences:
        searcher.search(document, sentence, explain=False)
    require(recorder.batches, "No rule matches the lines. Pass lines similar to the training text.")
    return recorder.batches


def _select_rows(batch: MatchBatch, rows: NDArray) -> MatchBatch:
    rules = RuleBatch(batch.rules.table, batch.rules.ids[rows])
    return replace(batch, rules=rules, place_of_row=batch.place_of_row[rows])


def _compute_feature_values(feature: Any, method: str, batch: MatchBatch) -> list[Any]:
    """Return each row's dense values, or its sorted (key, value) pairs for a sparse feature."""
    result = getattr(feature, method)(batch if method.endswith("matches") else batch.rules)
    if method.startswith("score"):
        require_feature_matrix(result, len(batch), feature.weights, method)
        return result.tolist()
    rows, keys, values = Firings(*result)
    require(len(rows) == len(keys) == len(values), f"{method} returned arrays of unequal length.")
    require(keys.dtype == np.int64, f"{method} must return int64 keys.")
    require(((rows >= 0) & (rows < len(batch))).all(), f"{method} fired outside the batch.")
    require(np.isfinite(values).all(), f"{method} returned a value that is not finite.")
    require(
        all(map(feature.describe, np.unique(keys).tolist())), "describe returned an empty name."
    )
    firings_by_row: list[list[tuple[int, float]]] = [[] for _ in range(len(batch))]
    for row, key, value in sorted(zip(rows.tolist(), keys.tolist(), values.tolist(), strict=True)):
        firings_by_row[row].append((key, value))
    return firings_by_row


def check_feature(fixture: ComponentFixture) -> Any:
    """Check each method's output shape and values, and that rows are scored independently."""
    feature = fixture.require_protocol(*_FEATURE_METHODS.values())
    methods = [name for name, kind in _FEATURE_METHODS.items() if isinstance(feature, kind)]
    outputs = []
    for batch in _record_batches(fixture):
        row_subset = np.arange(len(batch))[::-2]
        for method in methods:
            outputs.append(_compute_feature_values(feature, method, batch))
            require(
                _compute_feature_values(feature, method, _select_rows(batch, row_subset))
                == outputs[-1][::-2],
                f"{method} must score rows independently, because batches vary.",
            )
    return outputs


def check_decoder(fixture: ComponentFixture) -> Any:
    """Check that n-best lists are non-empty and sorted, with scores that match their features."""
    fixture.require_protocol(contracts.Engine if fixture.slot == "engine" else contracts.Decoder)
    document = fixture.build_documents()[0]
    outputs = []
    for sentence, hypotheses in zip(document.sentences, fixture.search(document), strict=True):
        require(len(hypotheses), f"There is no translation of {sentence.line!r}.")
        require((np.diff(hypotheses.scores) <= 1e-4).all(), "Hypotheses must be sorted best first.")
        require(
            np.allclose(
                hypotheses.features
                @ [fixture.searcher.weights.dense[name] for name in hypotheses.feature_names],
                hypotheses.scores,
                0,
                0.01,
            ),
            f"Features times weights must equal the score, but differ for {sentence.line!r}.",
        )
        outputs.append([hypotheses.words(index) for index in range(len(hypotheses))])
    return outputs


def _iter_reranker_scores(fixture: ComponentFixture) -> Iterator[list[NDArray]]:
    reranker = fixture.component
    compares = isinstance(reranker, contracts.ListReranker) and reranker.compares_hypotheses
    for document in filter(lambda document: document.sentences, fixture.build_documents()):
        lists = fixture.search(document)
        scores = reranker.score(document, lists)
        require(len(scores) == len(lists), "score must return one array for each sentence.")
        for values, hypotheses in zip(scores, lists, strict=True):
            require_feature_matrix(values, len(hypotheses), reranker.weights, "score")
        # The first hypothesis stays first: it may be the context of the next sentence.
        orders = [np.r_[0, np.arange(len(n))[: 0 : -1 if compares else -2]] for n in lists]
        subset_scores = reranker.score(
            document, [a.take(b) for a, b in zip(lists, orders, strict=True)]
        )
        require(
            all(
                np.allclose(a[b], c, atol=1e-3)
                for a, b, c in zip(scores, orders, subset_scores, strict=True)
            ),
            "A hypothesis's values must not depend on the rest of its list, or on its order.",
        )
        yield scores
        if isinstance(reranker, contracts.AdaptiveReranker) and reranker.adapts_to_input:
            best = [hypotheses.take(np.arange(1)) for hypotheses in lists]
            yield reranker.adapt([document], [best]).score(document, lists)
            unchanged = all(map(np.array_equal, reranker.score(document, lists), scores))
            require(unchanged, "adapt must return a copy, and not modify the reranker.")


def check_reranker(fixture: ComponentFixture) -> Any:
    """Check the output shape, that hypotheses are scored independently, and that `adapt` copies."""
    require(fixture.require_protocol(contracts.Reranker).weights, "The reranker has no weights.")
    return list(_iter_reranker_scores(fixture))


CHECKS: dict[str, Check] = {
    "feature": check_feature,
    "decoder": check_decoder,
    "engine": check_decoder,
    "reranker": check_reranker,
}
