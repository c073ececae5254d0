"""The `tokenizer` kind."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from namt_core.text import (
        Token,
    )


@runtime_checkable
class Tokenizer(Protocol):
    """Tokenizes one language. It is not trained, and must be picklable."""

    def tokenize(self, line: str, cuts: Sequence[int] = ()) -> list[Token]:
        """Return the sorted, non-overlapping tokens of the raw `line`.

        No token may cross a character offset in `cuts`. `namt_core.verbatim.tokenize_line`
        implements this, and the handling of tags, URLs and invisible characters.
        """

    def normalize(self, text: str) -> str:
        """Return `text` with variant characters standardized, preserving length and case."""

    def sentence_ends(self, line: str, tokens: Sequence[Token]) -> list[int]:
        """Return the ascending indices of the `tokens` that start a sentence, excluding 0."""

    def split_unknown(self, token: Token, is_known: Callable[[str], bool]) -> list[Token]:
        """Split an out-of-vocabulary `token`, preferring words for which `is_known` is true.

        Offsets remain relative to the raw line. Return `[token]` to leave it unsplit.
        """

    def romanize(self, text: str) -> str:
        """Return the output form of raw source `text` that has no translation."""
