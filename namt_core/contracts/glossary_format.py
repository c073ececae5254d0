"""The `glossary_format` and `glossary_matcher` kinds."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from namt_core.glossary_entries import Entry, ForcedTranslation, LanguagePair, Match
from namt_core.text import Name

ExtraColumns = Mapping[str, Sequence[str | int]]
"""Additional values by heading, with one value for each entry."""


class Termbase(Protocol):
    """The picklable contents of a glossary file, which have no direction yet."""

    def select_entries(self, languages: LanguagePair | None) -> list[Entry]:
        """Return the entries for `languages`, and log what was read. None infers the languages."""


@runtime_checkable
class GlossaryFormat(Protocol):
    """Reads and writes one glossary file format. The component's name is its file extension."""

    def read(self, path: Path, encoding: str) -> Termbase:
        """Parse `path`. Raise `NamtError`, naming the file and line, if it is malformed."""

    def serialize(
        self, entries: Sequence[Entry], languages: LanguagePair, extra_columns: ExtraColumns
    ) -> bytes:
        """Return a file of `entries`. A format without columns omits `extra_columns`."""


class GlossaryMatcher(Protocol):
    """Decides where entries apply. Its factory takes the entries in rank order and a tokenizer."""

    def match(self, line: str, names: Sequence[Name]) -> list[Match]:
        """Return the occurrences in the raw `line` by offset. Those that apply do not overlap."""

    def complete_names(
        self, line: str, names: Sequence[Name], spans: list[ForcedTranslation], ranker: Any
    ) -> list[ForcedTranslation]:
        """Return `spans`, widened to the `names` whose other parts `ranker` can translate."""
