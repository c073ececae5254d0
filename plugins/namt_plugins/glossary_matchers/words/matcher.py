"""The `words` glossary matcher."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from namt_core.characters import strip_invisible
from namt_core.contracts import Tokenizer
from namt_core.glossary import insert_entry
from namt_core.glossary_entries import Entry, ForcedTranslation, Match
from namt_core.text import Name, NameType
from namt_plugins.glossary_matchers.words.boundaries import LineBoundaries
from namt_plugins.glossary_matchers.words.completion import complete_names
from namt_toolkit.names.ranking import NameRanker

Occurrence = tuple[int, int, Entry]


class WordMatcher:
    """A `GlossaryMatcher`. Of overlapping occurrences, the longest applies, then the leftmost.

    A lowercase source matches any case. Other sources match exactly, or in uppercase.
    """

    def __init__(self, entries: Sequence[Entry], tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._rank_by_origin: dict[str, int] = {}
        by_source: dict[str, Entry] = {}
        for entry in entries:
            self._rank_by_origin.setdefault(entry.origin, len(self._rank_by_origin))
            winner = insert_entry(by_source, tokenizer.normalize(entry.source), entry)
            insert_entry(by_source, entry.source, winner)
        self._entries = {s.upper(): entry for s, entry in reversed(by_source.items())} | by_source
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for source in by_source:
            self._lengths[source[:2].casefold()].add(len(source))

    def match(self, line: str, names: Sequence[Name]) -> list[Match]:
        normalized_line = self._tokenizer.normalize(line)
        # Script conversion depends on context, so an entry may match only the raw text.
        occurrences = {item for text in {line, normalized_line} for item in self._search(text)}
        if not occurrences:
            return []
        tokens = self._tokenizer.tokenize(line)
        spans = {(start, end) for start, end, _ in occurrences}
        boundaries = LineBoundaries(normalized_line, tokens, names, spans)
        covered = bytearray(len(line))
        applied: list[Match] = []
        skipped: dict[tuple[int, int], Match] = {}
        for start, end, entry in sorted(occurrences, key=self._get_priority):
            if any(covered[start:end]) or boundaries.splits_spelled_word(start, end):
                continue
            if reason := boundaries.find_skip_reason(start, end, entry):
                skipped.setdefault((start, end), Match(start, end, entry, entry.type, reason))
                continue
            name_type = entry.type or boundaries.get_name_type(start, end)
            suffix_end = boundaries.skip_redundant_suffix(end, entry.target)
            end = end if any(covered[end:suffix_end]) else suffix_end
            covered[start:end] = b"\1" * (end - start)
            applied.append(Match(start, end, entry, name_type))
        return sorted([*applied, *skipped.values()], key=lambda match: match[:2])

    def complete_names(
        self, line: str, names: Sequence[Name], spans: list[ForcedTranslation], ranker: NameRanker
    ) -> list[ForcedTranslation]:
        def translate_name(name: str, name_type: NameType) -> list[str]:
            ranked = ranker.rank_name(self._tokenizer.normalize(name), name_type)
            return [candidate.text for candidate in ranked.candidates]

        return complete_names(line, names, spans, translate_name)

    def _get_priority(self, occurrence: Occurrence) -> tuple[int, int, int, bool, int]:
        start, end, entry = occurrence
        rank = self._rank_by_origin[entry.origin]
        return start - end, start, rank, entry.source.islower(), entry.row

    def _search(self, line: str) -> Iterator[Occurrence]:
        text, offsets = _normalize_spacing(line)
        for start, prefix_length in product(range(len(text)), (1, 2)):
            for length in self._lengths.get(text[start : start + prefix_length].casefold(), ()):
                substring = text[start : start + length]
                for key in {substring, substring.lower()} if len(substring) == length else ():
                    if entry := self._entries.get(key):
                        yield offsets[start], offsets[start + length - 1] + 1, entry


def _normalize_spacing(text: str) -> tuple[str, Sequence[int]]:
    """Collapse whitespace and drop invisible characters. Also return the original offsets."""
    if text.isprintable() and "  " not in text and strip_invisible(text) == text:
        return text, range(len(text))
    characters: list[str] = []
    offsets = []
    for offset, character in enumerate(text):
        normalized = " " if character.isspace() else strip_invisible(character)
        if normalized and not (normalized == " " and characters[-1:] == [" "]):
            characters.append(normalized)
            offsets.append(offset)
    return "".join(characters), offsets
