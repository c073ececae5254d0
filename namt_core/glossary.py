"""User-defined translations of terms, and matching them in a line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from namt_core.characters import strip_invisible
from namt_core.errors import NamtError
from namt_core.glossary_entries import Entry, ForcedTranslation, LanguagePair, Match
from namt_core.registry import create_component, load_installed_registry
from namt_core.text import NAME_TYPES, Name, NameType

if TYPE_CHECKING:
    from namt_core.contracts import Tokenizer
    from namt_core.contracts.glossary_format import GlossaryMatcher, Termbase

TYPE_LABELS: dict[str, NameType | None] = {
    "": None,
    **{name_type: name_type for name_type in NAME_TYPES},
    **{"PERSON": "PER", "ORGANIZATION": "ORG", "ORGANISATION": "ORG"},
    **{"LOCATION": "LOC", "PLACE": "LOC", "GPE": "LOC"},
}


class Glossary:
    """Forced translations. Create it with `read`, `from_rows` or a source-to-target mapping."""

    def __init__(self, targets: Mapping[str, str] | None = None) -> None:
        self.entries = _validate_entries(_parse_rows((targets or {}).items()))
        self._termbase: Termbase | None = None
        self._by_languages: dict[LanguagePair, Glossary] = {}
        self._matchers: dict[type, tuple[Tokenizer, GlossaryMatcher]] = {}

    def __getstate__(self) -> dict[str, object]:
        # A matcher holds a tokenizer, and a worker process has its own.
        return vars(self) | {"_matchers": {}}

    def __len__(self) -> int:
        return len(self.entries)

    @classmethod
    def from_entries(cls, entries: Iterable[Entry]) -> Self:
        """Create a glossary. Raise `NamtError` for an invalid or conflicting entry."""
        glossary = cls()
        glossary.entries = _validate_entries(entries)
        return glossary

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[str | None]]) -> Self:
        """Create a glossary from (source, target) or (source, target, type) rows."""
        return cls.from_entries(_parse_rows(rows))

    @classmethod
    def read(
        cls, path: Path | str, encoding: str = "utf-8", languages: LanguagePair | None = None
    ) -> Self:
        """Read a file in the `glossary_format` that its extension names, or else as CSV or TSV.

        Args:
            path: The file.
            encoding: Applies to CSV and TSV.
            languages: Selects the columns and the direction. If None, `entries` has a non-Latin
                script as its source, and a `Translator` selects again for its own languages.

        Raises:
            NamtError: The file is malformed or ambiguous, or has conflicting rows.
        """
        name = Path(path).suffix[1:].lower()
        name = name if name in load_installed_registry().list_names("glossary_format") else "tsv"
        termbase = create_component("glossary_format", name).read(Path(path), encoding)
        glossary = cls.from_entries(termbase.select_entries(languages))
        glossary._termbase = None if languages else termbase
        return glossary

    def select_languages(self, languages: LanguagePair) -> Glossary:
        """Return the glossary for `languages` if this was read without any, and else `self`."""
        if self._termbase and languages not in self._by_languages:
            entries = self._termbase.select_entries(languages)
            self._by_languages[languages] = self.from_entries(entries)
        return self._by_languages.get(languages, self)

    def match(self, line: str, tokenizer: Tokenizer, names: Sequence[Name] = ()) -> list[Match]:
        """Return the applied and skipped occurrences in the raw `line`, whose tags are `names`."""
        return self._get_matcher(tokenizer).match(line, names)

    def find(
        self, line: str, tokenizer: Tokenizer, names: Sequence[Name] = (), ranker: Any = None
    ) -> list[ForcedTranslation]:
        """Return the sorted, non-overlapping results of `match` that apply.

        With `ranker`, a `Model.name_proposer`, a result for part of a name grows to the whole name.
        """
        spans = [
            ForcedTranslation(start, end, entry.target or line[start:end], name_type)
            for start, end, entry, name_type, skip_reason in self.match(line, tokenizer, names)
            if not skip_reason
        ]
        return (
            self._get_matcher(tokenizer).complete_names(line, names, spans, ranker)
            if ranker
            else spans
        )

    def _get_matcher(self, tokenizer: Tokenizer) -> GlossaryMatcher:
        cached_tokenizer, matcher = self._matchers.get(type(tokenizer), (None, None))
        if matcher is None or cached_tokenizer is not tokenizer:
            matcher = create_component("glossary_matcher", "words", self.entries, tokenizer)
            self._matchers[type(tokenizer)] = tokenizer, matcher
        return matcher


def insert_entry(entries: dict[str, Entry], source: str, entry: Entry) -> Entry:
    """Return the entry for `source`, storing `entry` if it has none. Raise if the two conflict."""
    first = entries.setdefault(" ".join(strip_invisible(source).split()), entry)
    if first.target != entry.target and first.origin == entry.origin:
        raise NamtError(
            f"{entry.location}: '{entry.source}' has the target '{entry.target}', but "
            f"{first.location.rpartition(', ')[2]} has '{first.source}' with the target "
            f"'{first.target}'. Remove one of them, or move it to a column headed 'variants'."
        )
    return first


def _validate_entries(entries: Iterable[Entry]) -> list[Entry]:
    by_source: dict[str, Entry] = {}
    for entry in entries:
        if not strip_invisible(entry.source).strip():
            raise NamtError(f"{entry.location}: the source is empty. Add one or remove the row.")
        if any(character in entry.source + entry.target for character in "\r\n"):
            raise NamtError(f"{entry.location}: a term contains a line break. Remove it.")
        insert_entry(by_source, entry.source, entry)
    return list(by_source.values())


def _parse_rows(rows: Iterable[Sequence[str | None]]) -> Iterator[Entry]:
    for row, cells in enumerate(rows, 1):
        location = f"The glossary, row {row}"
        all_strings = not isinstance(cells, str) and all(isinstance(c, str | None) for c in cells)
        if not all_strings or len(cells) > 3:
            raise NamtError(f"{location}: expected source, target and optional type, as text.")
        source, target, label = ((cell or "").strip() for cell in [*cells, "", "", ""][:3])
        if label.upper() not in TYPE_LABELS:
            raise NamtError(f"{location}: '{label}' is not a type. Use PER, ORG, LOC or none.")
        yield Entry(" ".join(source.splitlines()), target, TYPE_LABELS[label.upper()], row)
