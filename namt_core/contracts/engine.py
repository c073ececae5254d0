"""The `engine` kind."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from namt_core.hypotheses import Hypotheses
    from namt_core.text import (
        Document,
        Sentence,
    )
    from namt_core.weights import Weights


@runtime_checkable
class Searcher(Protocol):
    """Searches sentences under one weight vector. It must be thread-safe."""

    weights: Weights
    """The weights in use, with a value for every dense feature."""

    def search(
        self, document: Document, sentence: Sentence, size: int = 1, explain: bool = True
    ) -> Hypotheses:
        """Return between 1 and `size` distinct translations of `sentence`, by descending score.

        Every translation must use the sentence's forced proposals. If `explain` is false, the
        feature values may be omitted.
        """


@runtime_checkable
class Engine(Protocol):
    """Turns prepared sentences (tokens, names, proposals, forced spans) into n-best lists."""

    required_stages: Sequence[str]
    """The training stages whose files the engine reads from the model, such as "rules"."""

    def get_initial_weights(self) -> dict[str, float]:
        """Return every dense feature that its hypotheses carry, with its weight before tuning."""

    def has_word(self, word: str) -> bool:
        """Return whether it translates the source token `word`. Others are split or romanized."""

    def create_searcher(self, weights: Weights) -> Searcher:
        """Return a searcher under `weights`. Raise `NamtError` if a component is unusable."""
