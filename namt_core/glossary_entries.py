"""The data types of glossaries."""

from typing import NamedTuple

from namt_core.text import NameType

LanguagePair = tuple[str, str]
"""The codes of the source language and the target language."""


class ForcedTranslation(NamedTuple):
    """A user-specified translation of the characters [start, end) of a line."""

    start: int
    end: int
    target: str
    type: NameType | None = None


class Entry(NamedTuple):
    """A glossary entry."""

    source: str
    target: str
    """If empty, the source is copied unchanged."""
    type: NameType | None = None
    row: int = 0
    """The 1-based row or line number, for messages."""
    variants: tuple[str, ...] = ()
    """Other acceptable targets."""
    forbidden: tuple[str, ...] = ()
    """Targets that a translation must not use."""
    short_form: str = ""
    """The short form of `target`."""
    note: str = ""
    origin: str = ""
    """The file. Entries of one origin may not conflict; between origins, the earlier one wins."""

    @property
    def location(self) -> str:
        """The file and line, for messages."""
        return f"{self.origin}, line {self.row}" if self.origin else f"The glossary, row {self.row}"


class Match(NamedTuple):
    """An occurrence of the source of `entry` at the characters [start, end) of a line."""

    start: int
    end: int
    entry: Entry
    type: NameType | None
    """The type of `entry`, or else that of the tagged name that contains the occurrence."""
    skip_reason: str = ""
    """Why `entry` does not apply here. Empty if it applies."""
