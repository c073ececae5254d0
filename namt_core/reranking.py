"""Reranks n-best lists by reranker features, the search score and the output length."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.contracts import AdaptiveReranker, Reranker
from namt_core.errors import NamtError
from namt_core.executor import map_in_threads
from namt_core.hypotheses import Hypotheses
from namt_core.model import Model
from namt_core.text import Document
from namt_core.weights import LENGTH, SEARCH_SCORE, Weights

_BASE_FEATURES = {SEARCH_SCORE: 1.0, LENGTH: 0.0}


class ScoredDocument(NamedTuple):
    """A document with its n-best lists and their reranking features."""

    document: Document
    lists: Sequence[Hypotheses]
    """One n-best list for each sentence, in search order."""
    features: list[NDArray]
    """For each list, float64[hypothesis_count, len(Reranking.weights)]."""


class Reranking:
    """A model's rerankers with their weights.

    An `AdaptiveReranker` scores twice: before and after it adapts to the best hypothesis of each
    sentence from the first reranking pass.
    """

    def __init__(self, model: Model, weights: Weights) -> None:
        self._rerankers = {
            name: r for name, r in model.get_components("reranker").items() if r.weights
        }
        self.weights = dict(_BASE_FEATURES)
        self._columns = {}
        for name, reranker in self._rerankers.items():
            if duplicates := sorted(self.weights.keys() & reranker.weights):
                raise NamtError(
                    f"Reranker '{name}' reuses the feature name '{duplicates[0]}'. Rename it."
                )
            start = len(self.weights)
            self._columns[name] = slice(start, start + len(reranker.weights))
            self.weights |= {f: model.config.weights.get(f, w) for f, w in reranker.weights.items()}
        self.weights = {f: weights.rerank.get(f, w) for f, w in self.weights.items()}
        self._adaptive = {
            n: r
            for n, r in self._rerankers.items()
            if isinstance(r, AdaptiveReranker) and r.adapts_to_input
        }

    @property
    def is_adaptive(self) -> bool:
        """Whether a reranker adapts, so that no output is final until all input is read."""
        return bool(self._adaptive)

    def rerank(
        self, documents: Iterable[tuple[Document, Sequence[Hypotheses]]], threads: int = 1
    ) -> Iterator[tuple[Document, list[Hypotheses]]]:
        """Yield each document with its reranked lists. It is lazy unless a reranker adapts."""
        scored = map_in_threads(lambda item: self.score(*item), documents, threads)
        for document, lists, features in self.adapt(list(scored)) if self.is_adaptive else scored:
            yield document, list(map(self.reorder, lists, features))

    def score(self, document: Document, lists: Sequence[Hypotheses]) -> ScoredDocument:
        """Compute the reranking features of the n-best `lists` of `document`."""
        features = [np.zeros((len(hypotheses), len(self.weights))) for hypotheses in lists]
        for matrix, hypotheses in zip(features, lists, strict=True):
            matrix[:, 0], matrix[:, 1] = hypotheses.scores, hypotheses.word_ids.lengths
        return self._fill_features(ScoredDocument(document, lists, features), self._rerankers)

    def adapt(self, scored: Sequence[ScoredDocument]) -> Iterator[ScoredDocument]:
        """Adapt the adaptive rerankers to `scored`, and lazily update their features in place."""
        documents = [item.document for item in scored]
        best = [
            [
                hypotheses.take(self.rank_rows(matrix)[:1])
                for hypotheses, matrix in zip(lists, features, strict=True)
            ]
            for _, lists, features in scored
        ]
        adapted = {name: r.adapt(documents, best) for name, r in self._adaptive.items()}
        return (self._fill_features(item, adapted) for item in scored)

    def compute_scores(self, features: NDArray) -> NDArray:
        """Return the weighted sum of each row of `features`."""
        return (features * list(self.weights.values())).sum(axis=1)

    def rank_rows(self, features: NDArray) -> NDArray:
        """Return the row indices by descending weighted score. The sort is stable."""
        return np.argsort(-self.compute_scores(features), kind="stable")

    def reorder(self, hypotheses: Hypotheses, features: NDArray) -> Hypotheses:
        """Return `hypotheses` sorted by their new scores, with the reranker features appended."""
        base_count = len(_BASE_FEATURES)
        return replace(
            hypotheses,
            scores=self.compute_scores(features),
            feature_names=hypotheses.feature_names + tuple(self.weights)[base_count:],
            features=np.hstack([hypotheses.features, features[:, base_count:]]),
        ).take(self.rank_rows(features))

    def _fill_features(
        self, scored: ScoredDocument, rerankers: dict[str, Reranker]
    ) -> ScoredDocument:
        for name, reranker in rerankers.items() if scored.lists else ():
            outputs = reranker.score(scored.document, scored.lists)
            column_views = [matrix[:, self._columns[name]] for matrix in scored.features]
            if [np.shape(values) for values in outputs] != [view.shape for view in column_views]:
                raise NamtError(
                    f"The reranker '{name}' must return one array for each sentence, of shape "
                    f"(hypothesis count, {len(reranker.weights)})."
                )
            for columns, values in zip(column_views, outputs, strict=True):
                if not np.isfinite(values).all():
                    raise NamtError(f"The reranker '{name}' returned a value that is not finite.")
                columns[:] = values
        return scored
