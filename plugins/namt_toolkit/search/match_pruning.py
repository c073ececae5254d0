"""Lets a feature function discard matches before their rules are scored."""

from typing import Protocol, runtime_checkable

from numpy.typing import NDArray

from namt_core.text import Sentence


@runtime_checkable
class MatchPruner(Protocol):
    """A feature function that also prunes matches, to reduce the search time."""

    def select_matches(self, sentence: Sentence, matches: NDArray) -> NDArray:
        """Return bool[len(matches)]: which MATCH records to keep, including all without gaps."""
