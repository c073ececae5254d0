"""Name mentions of a source document, with their expected translations."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

from namt_core.characters import strip_invisible
from namt_core.contracts import Tagger, Tokenizer
from namt_core.glossary import Entry, Glossary
from namt_core.text import LanguageSide, Name, NameType, Token
from namt_plugins.checkers.names.countries import Country
from namt_plugins.checkers.names.document_names import list_short_forms, propagate_tags
from namt_plugins.checkers.names.expected_translations import (
    ExpectedTranslations,
    TranslationLookup,
)
from namt_toolkit.names.matching import fold_name
from namt_toolkit.names.ranking import DocumentRanker

_START = attrgetter("start")
_TITLE = re.compile(r"《([^《》]{2,30})》")
_TITLE_CONFIDENCE = 0.8
_GLOSS = re.compile(r"\s*[(（]([^()（）]{1,80})[)）]")


@dataclass(eq=False)
class Mention:
    """The first occurrence of a name in a line."""

    start: int
    end: int
    text: str
    """Normalized source text."""
    type: NameType | None
    confidence: float
    expected: ExpectedTranslations | None = None
    entry: Entry | None = None
    """The glossary entry that applies. Its target is not empty."""
    count: int = 0
    """Number of occurrences in the line."""
    is_repeat: bool = False
    """Whether the name, or a longer form of it, occurs in an earlier line of the document."""
    is_confirmed: bool = False
    """Whether some line of the document translates the name as expected."""
    is_tagged: bool = True
    """False if only its romanization in the translation shows that it is a name."""


@dataclass(frozen=True)
class SourceReader:
    """Builds `SourceLine`s from raw lines, tags and glossary entries."""

    tokenizer: Tokenizer
    tagger: Tagger | None = None
    lookup: TranslationLookup | None = None
    countries: dict[str, Country] = field(default_factory=dict)
    """By the normalized letters of the target name."""

    def tag(self, lines: Sequence[str], side: LanguageSide) -> list[list[Name]]:
        return self.tagger.tag(lines, side) if self.tagger else [[] for _ in lines]

    def read(
        self, lines: Sequence[str], tagged: Sequence[Sequence[Name]], glossary: Glossary | None
    ) -> list["SourceLine"]:
        """Return the `SourceLine`s of one document. `tagged` contains the names of each line."""
        document = SourceDocument(self, lines, tagged)
        seen_forms: set[str] = set()
        source_lines = []
        for index, line in enumerate(lines):
            mentions: dict[str, Mention] = {}
            for mention in sorted(document.iter_mentions(index, glossary), key=_START):
                mention.is_repeat = mention.text in seen_forms
                mentions.setdefault(mention.text, mention).count += 1
            seen_forms.update(form for name in mentions for form in list_short_forms(name))
            source_lines.append(SourceLine(line, [*mentions.values()], document, index))
        return source_lines


class SourceDocument:
    """The lines and names of one document, which are the context for ranking candidates."""

    def __init__(
        self, reader: SourceReader, lines: Sequence[str], tagged: Sequence[Sequence[Name]]
    ) -> None:
        self.reader, self._raw_lines = reader, lines
        self.lines = [reader.tokenizer.normalize(line) for line in lines]
        self._names = list(map(self._add_titles, self.lines, propagate_tags(self.lines, tagged)))
        self._expected: dict[tuple[str, NameType], ExpectedTranslations] = {}
        self._is_present: dict[str, bool] = {}

    @cached_property
    def _ranker(self) -> DocumentRanker:
        assert self.reader.lookup
        return self.reader.lookup.ranker.open_document(self._raw_lines, self._names)

    @cached_property
    def _text(self) -> str:
        return "\n".join(self.lines).lower()

    def _add_titles(self, line: str, names: list[Name]) -> list[Name]:
        """Return `names` with each listed title in 《》, which replaces the names within it."""
        lookup = self.reader.lookup
        for title in _TITLE.finditer(line):
            start, end = title.span(1)
            if lookup and lookup.get_listed(title[1], "ORG"):
                others = [name for name in names if name.end <= start or end <= name.start]
                names = sorted([*others, Name(start, end, "ORG", _TITLE_CONFIDENCE)])
        return names

    def contains_text(self, text: str) -> bool:
        """Return whether `text` occurs in any line, ignoring case and script."""
        if text not in self._is_present:
            self._is_present[text] = self.reader.tokenizer.normalize(text).lower() in self._text
        return self._is_present[text]

    def create_mention(self, line_index: int, name: Name) -> Mention:
        """Return the mention of any span `name` of a line."""
        text = strip_invisible(self.lines[line_index][name.start : name.end])
        if self.reader.lookup and (text, name.type) not in self._expected:
            self._expected[text, name.type] = ExpectedTranslations(
                self.reader.lookup,
                text,
                name.type,
                lambda include_guessers: self._ranker.rank_mention(
                    line_index, name, include_guessers=include_guessers
                ),
            )
        expected = self._expected.get((text, name.type))
        return Mention(name.start, name.end, text, name.type, name.confidence, expected)

    def iter_mentions(self, line_index: int, glossary: Glossary | None) -> Iterator[Mention]:
        """Yield the glossary matches of a line, and the tagged names that overlap none of them."""
        line, names = self._raw_lines[line_index], self._names[line_index]
        types = {(name.start, name.end): name.type for name in names}
        glossary_offsets: set[int] = set()
        for match in glossary.match(line, self.reader.tokenizer, names) if glossary else ():
            if not match.skip_reason:
                start, end, entry = match.start, match.end, match.entry
                name_type = match.type or types.get((start, end))
                mention = self.create_mention(line_index, Name(start, end, name_type or "ORG"))
                mention.type = name_type
                mention.entry = entry._replace(target=entry.target or line[start:end])
                glossary_offsets.update(range(start, end))
                yield mention
        for name in names:
            if glossary_offsets.isdisjoint(range(name.start, name.end)):
                yield self.create_mention(line_index, name)


@dataclass(eq=False)
class SourceLine:
    """A raw source line and its mentions."""

    text: str
    mentions: list[Mention]
    document: SourceDocument
    index: int
    """The line's index in `document`."""

    @property
    def lookup(self) -> TranslationLookup | None:
        return self.document.reader.lookup

    @property
    def normalized(self) -> str:
        return self.document.lines[self.index]

    @cached_property
    def tokens(self) -> list[Token]:
        cuts = sorted(
            {boundary for mention in self.mentions for boundary in (mention.start, mention.end)}
        )
        return self.document.reader.tokenizer.tokenize(self.text, cuts)

    def get_token_range(self, mention: Mention) -> range:
        first, end = (
            bisect_left(self.tokens, offset, key=_START) for offset in (mention.start, mention.end)
        )
        return range(first, end)

    def find_glosses(self, mention: Mention) -> list[str]:
        """Return the parenthesized text after `mention`, which is often its original spelling."""
        gloss = _GLOSS.match(self.text, mention.end)
        return [gloss[1]] if gloss else []

    def get_translations(self, tokens: Sequence[Token]) -> set[str]:
        """Return the probable normalized translations of `tokens`."""
        if self.lookup is None:
            return set()
        return set().union(*(self.lookup.get_translations(token.word) for token in tokens))

    def romanize_span(self, start: int, end: int) -> str:
        """Return the lowercase letters of the romanized characters [start, end)."""
        romanized = self.document.reader.tokenizer.romanize(self.text[max(start, 0) : end])
        return fold_name(romanized).replace(" ", "")

    @cached_property
    def romanized(self) -> str:
        return self.romanize_span(0, len(self.text))

    @cached_property
    def context_translations(self) -> set[str]:
        """Probable translations of the tokens outside names."""
        name_indices = {
            index for mention in self.mentions for index in self.get_token_range(mention)
        }
        return self.get_translations(
            [t for index, t in enumerate(self.tokens) if index not in name_indices]
        )
