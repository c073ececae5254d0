"""The `writer` kind."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from namt_core.text import Word


@runtime_checkable
class Writer(Protocol):
    """Recases and detokenizes the output of search."""

    def write(self, words: Sequence[Word]) -> list[str]:
        """Return one string for each word, cased and with its leading space if it has one.

        The concatenated strings are the output sentence. Verbatim words must keep their text.
        Tuning calls this for every hypothesis, so it must be fast.
        """


@runtime_checkable
class SentenceJoiner(Protocol):
    """A writer that sets the text between two sentences of a line. The default is one space."""

    sentence_separator: str
