"""The `names_only` engine."""

from collections.abc import Sequence
from dataclasses import dataclass

from namt_core.contracts import Searcher
from namt_core.hypotheses import Hypotheses
from namt_core.text import Document, Sentence
from namt_core.weights import Weights
from namt_toolkit.names.candidates import NamesOnlyError


@dataclass
class _RejectingSearcher:
    weights: Weights

    def search(
        self, document: Document, sentence: Sentence, size: int = 1, explain: bool = True
    ) -> Hypotheses:
        raise NamesOnlyError(
            "This model checks and translates names, and cannot translate sentences. Use it with "
            "'namt check' or 'namt names', or train a translation model with 'namt train'."
        )


class NamesOnlyEngine:
    """An engine whose searcher raises `NamesOnlyError`. Its model has a lexicon, for checking."""

    required_stages: Sequence[str] = ("lexicon",)

    def get_initial_weights(self) -> dict[str, float]:
        """Return no weights: there are no features."""
        return {}

    def has_word(self, word: str) -> bool:
        """Return True, so that no token is split."""
        return True

    def create_searcher(self, weights: Weights) -> Searcher:
        """Return a searcher that rejects every sentence, so that a server can still start."""
        return _RejectingSearcher(weights)
