"""The `proposer` kind."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from namt_core.hypotheses import Hypotheses
    from namt_core.text import (
        Document,
        Name,
        Proposal,
        Token,
    )


@runtime_checkable
class Proposer(Protocol):
    """Adds translation options from outside the rule table, such as numbers or names."""

    weights: Mapping[str, float]
    """The initial weight of every feature that its proposals use, by name."""

    def propose(self, document: Document) -> None:
        """Add to or modify the `proposals` of each sentence of `document`, in place.

        It runs before search, after name tagging and topic analysis, and sees the proposals of
        earlier proposers. The document may have no sentences.
        """


@runtime_checkable
class Segmenter(Protocol):
    """A proposer whose spans override the segmentation of the tokenizer."""

    def find_cuts(self, line: str, tokens: Sequence[Token], names: Sequence[Name]) -> list[int]:
        """Return the character offsets of the raw `line` that no token may cross."""


@runtime_checkable
class Reviser(Protocol):
    """A proposer that can request a second search after the first pass over a document."""

    def revise(
        self, document: Document, best: Sequence[Hypotheses]
    ) -> Mapping[int, list[Proposal]]:
        """Return new proposals for the sentences to search again.

        Args:
            document: The document, with the proposals of the previous pass.
            best: The n-best list of each sentence, before reranking.

        Returns:
            For each index into `document.sentences` to search again, a list that replaces all of
            that sentence's proposals.
        """


@runtime_checkable
class InputReviser(Protocol):
    """A proposer that carries state from line to line in an input without document ids."""

    def create_input_reviser(self) -> Reviser:
        """Return a new reviser for one input. One thread calls it for each line, in input order."""
