"""The `reranker` kind."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from namt_core.hypotheses import Hypotheses
    from namt_core.text import (
        Document,
    )


@runtime_checkable
class Reranker(Protocol):
    """Computes features of complete hypotheses for n-best reranking."""

    weights: Mapping[str, float]
    """The initial weight of each feature, by name, in column order.

    Names must be unique across rerankers, and cannot be "search" or "length".
    """

    def score(self, document: Document, candidates: Sequence[Hypotheses]) -> list[NDArray]:
        """Compute the features of `candidates`, the n-best list of each sentence of `document`.

        Returns:
            For each sentence, finite float[hypothesis_count, len(weights)]. A row must not depend
            on the other hypotheses of its list, except in a `ListReranker`. The first hypothesis of
            another sentence may be used as context.
        """


@runtime_checkable
class ListReranker(Reranker, Protocol):
    """A reranker that compares the hypotheses of a list. It always receives whole lists."""

    compares_hypotheses: bool
    """If true, a row may depend on the other hypotheses and their scores, but not their order."""


@runtime_checkable
class AdaptiveReranker(Reranker, Protocol):
    """A reranker that can learn from the first-pass translations of the whole input."""

    adapts_to_input: bool
    """Whether to call `adapt`. If true, no output is final until all input is read."""

    def adapt(
        self, documents: Sequence[Document], best: Sequence[Sequence[Hypotheses]]
    ) -> Reranker:
        """Return an adapted copy to rescore with, leaving this reranker unchanged.

        `best[d][s]` contains only the best hypothesis of sentence s of `documents[d]`, after the
        first reranking pass.
        """
