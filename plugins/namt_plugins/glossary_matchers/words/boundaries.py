"""Decides whether an occurrence of an entry is a whole word or name of its line."""

import re
import unicodedata
from collections.abc import Sequence, Set
from functools import cache

from namt_core.glossary_entries import Entry
from namt_core.text import Name, NameType, Token, TokenKind
from namt_toolkit.glossaries.patterns import compile_pattern

MIN_BLOCKING_CONFIDENCE = 0.5
"""The minimum confidence at which a tagged name blocks entries that match only part of it."""

_TRANSLATABLE_SUFFIXES = tuple(
    f"suffix.{name}" for name in ("company", "city", "province", "county", "district")
)
_NAME_SEPARATORS = " ·"
_MIN_PART_LENGTH = 2
_MIN_DECISIVE_LENGTH = 4
"""An entry of this many characters rarely occurs by accident in text without spaces."""
_MAX_CONTEXT_LENGTH = 40


@cache
def _compile_suffix_pattern(*keys: str) -> re.Pattern[str]:
    return re.compile(rf",? ?(?:{compile_pattern(*keys).pattern})", re.IGNORECASE)


@cache
def _compile_final_suffix_pattern(key: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{compile_pattern(key).pattern})\.?$", re.IGNORECASE)


class LineBoundaries:
    """The words and tagged names of one line.

    Args:
        line: The normalized line.
        tokens: Its tokens.
        names: Its tagged names.
        entry_spans: The (start, end) of every occurrence of an entry.
    """

    def __init__(
        self,
        line: str,
        tokens: Sequence[Token],
        names: Sequence[Name],
        entry_spans: Set[tuple[int, int]],
    ) -> None:
        self._line = line
        self._entry_spans = entry_spans
        self._token_by_inner_offset = {i: t for t in tokens for i in range(t.start + 1, t.end)}
        self._single_offsets = {token.start for token in tokens if token.end == token.start + 1}
        blocking = [name for name in names if name.confidence >= MIN_BLOCKING_CONFIDENCE]
        self._name_by_offset = {i: name for name in blocking for i in range(name.start, name.end)}
        self._name_boundaries = {i for name in blocking for i in (name.start, name.end)}
        self._phrase_by_inner_offset = {
            offset: phrase
            for phrase in compile_pattern("text.indivisible").finditer(line)
            if phrase.start() not in self._token_by_inner_offset
            for offset in range(phrase.start() + 1, phrase.end())
        }

    def splits_spelled_word(self, start: int, end: int) -> bool:
        """Return whether the span starts or ends inside a word of an alphabet or verbatim text.

        Such an occurrence is no mention at all, so it is not reported as skipped.
        """
        for boundary in (start, end):
            if token := self._token_by_inner_offset.get(boundary):
                pair = self._line[boundary - 1 : boundary + 1]
                if token.kind != TokenKind.WORD or (pair.isalnum() and not is_unspaced(pair)):
                    return True
        return False

    def find_skip_reason(self, start: int, end: int, entry: Entry) -> str:
        """Return why `entry` does not apply to the span, or "" if it applies."""
        name = self._find_containing_name(start, end)
        if name and name[:2] != (start, end):
            if self._is_separable_part(start, end, name):
                return ""
            return f"it is part of the name '{self._get_text(name.start, name.end)}'"
        phrase = self._phrase_by_inner_offset.get(start)
        if phrase and not name and end - start < _MIN_DECISIVE_LENGTH:
            return f"it starts inside '{phrase[0]}'"
        is_name = bool(entry.type) or not entry.target.islower()
        has_suffix = is_name and self._has_suffix(start, end)
        for boundary in (start,) if has_suffix else (start, end):
            if token := self._find_split_word(boundary, start, end):
                return f"it splits the word '{self._get_text(token.start, token.end)}'"
        return ""

    def get_name_type(self, start: int, end: int) -> NameType | None:
        """Return the type of the tagged name that contains the span, or None."""
        name = self._find_containing_name(start, end)
        return name.type if name else None

    def skip_redundant_suffix(self, end: int, target: str) -> int:
        """Return the end of a suffix at `end` whose translation ends `target`, or else `end`."""
        for key in _TRANSLATABLE_SUFFIXES:
            if _compile_final_suffix_pattern(key).search(target):
                end = self._find_suffix_end(end, key) or end
        return end

    def _get_text(self, start: int, end: int) -> str:
        return self._line[start : min(end, start + _MAX_CONTEXT_LENGTH)]

    def _find_containing_name(self, start: int, end: int) -> Name | None:
        name = self._name_by_offset.get(start)
        return name if name and end <= name.end else None

    def _is_boundary(self, offset: int) -> bool:
        return offset in self._name_boundaries or offset not in self._token_by_inner_offset

    def _find_suffix_end(self, offset: int, *keys: str) -> int | None:
        """Return the end of a suffix that starts at `offset` and ends with a word, or None."""
        for key in keys:
            suffix = _compile_suffix_pattern(key).match(self._line, offset)
            if suffix and self._is_boundary(suffix.end()):
                return suffix.end()
        return None

    def _has_suffix(self, start: int, end: int) -> bool:
        suffix_end = self._find_suffix_end(end, *_TRANSLATABLE_SUFFIXES, "suffix.other")
        return end - start >= _MIN_PART_LENGTH and suffix_end is not None

    def _is_separable_part(self, start: int, end: int, name: Name) -> bool:
        """Return whether the span keeps its meaning inside the longer `name`."""
        if not self._is_boundary(start) and name.type != "PER":
            return False
        # After one character or an alphabetic word, as in 南苏丹 or New York, the name differs.
        prefix = self._line[max(name.start, start - _MIN_PART_LENGTH) : start]
        may_start = not prefix or (len(prefix) == _MIN_PART_LENGTH and is_unspaced(prefix))
        if may_start and self._has_suffix(start, end):
            return self._is_boundary(start)
        if name.type == "PER":
            return self._is_part_of_person(start, end, name)
        other_span = (end, name.end) if start == name.start else (name.start, start)
        is_at_edge = start == name.start or end == name.end
        return is_at_edge and self._is_boundary(end) and other_span in self._entry_spans

    def _is_part_of_person(self, start: int, end: int, name: Name) -> bool:
        starts_part = start == name.start or self._line[start - 1] in _NAME_SEPARATORS
        ends_part = end == name.end or self._line[end] in _NAME_SEPARATORS
        if starts_part and ends_part:
            return True
        if name.end - name.start > _MAX_CONTEXT_LENGTH or (start > name.start and end < name.end):
            return False
        # Without separators, a surname such as 安倍 is recognized by the rest of the name, which
        # would otherwise continue a transliteration, as in 克里斯托夫.
        remainder = self._line[name.start : start] + self._line[end : name.end]
        return (
            min(len(remainder), end - start) >= _MIN_PART_LENGTH
            and is_unspaced(remainder)
            and remainder.isalpha()
            and not compile_pattern("text.name_continuation").fullmatch(remainder)
        )

    def _find_split_word(self, boundary: int, start: int, end: int) -> Token | None:
        """Return the word of an unspaced script that the span cuts at `boundary`, or None."""
        token = self._token_by_inner_offset.get(boundary)
        if not token or self._is_boundary(boundary):
            return None
        if not is_unspaced(self._line[boundary - 1 : boundary + 1]):
            return None
        # Single characters show that the segmenter did not know the entry.
        is_unknown = not self._single_offsets.isdisjoint(range(start, end))
        overrides = end - start > token.end - token.start and (
            is_unknown or end - start >= _MIN_DECISIVE_LENGTH
        )
        return None if overrides else token


def is_unspaced(text: str) -> bool:
    """Return whether `text` contains a character of a script that is written without spaces."""
    return any(unicodedata.east_asian_width(character) == "W" for character in text)
