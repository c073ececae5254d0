"""The `tagger` kind."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from namt_core.text import (
        LanguageSide,
        Name,
    )


@runtime_checkable
class Tagger(Protocol):
    """A named entity recognizer."""

    def tag(self, lines: Sequence[str], side: LanguageSide) -> list[list[Name]]:
        """Return the names of each line.

        Args:
            lines: Raw, untokenized lines. The sequence and any line may be empty.
            side: Whether the lines are in the source or the target language.

        Returns:
            For each line, sorted, non-overlapping names with character offsets into that line and a
            confidence in [0, 1].
        """
