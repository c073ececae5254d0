"""A source line with its translation, and the result of matching one name between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from namt_core.text import Name
from namt_plugins.checkers.names.language import is_abbreviation
from namt_plugins.checkers.names.pinyin import find_read_spans
from namt_plugins.checkers.names.source import Mention, SourceLine
from namt_plugins.checkers.names.target import WORD, TargetLine

_SEARCH_RADIUS = 200
_MAX_RUNS = 20
"""Inexact matching considers at most `_SEARCH_RADIUS` words on each side and this many runs."""


class MatchType(Enum):
    """How a source name is realized in the translation."""

    GLOSSARY = auto()
    """A target of the glossary entry, ignoring case, accents and spacing."""
    EXACT = auto()
    """A candidate, or a romanization."""
    VARIANT = auto()
    """A surname alone, an abbreviation, an adjective, or most words of a candidate."""
    LITERAL = auto()
    """A translation word by word."""
    SIMILAR = auto()
    UNRELATED = auto()
    """No similar text, but the line contains an otherwise unmatched name."""
    ABSENT = auto()


class Match(NamedTuple):
    """A source mention and the range of target words that translates it, if any."""

    mention: Mention
    match_type: MatchType
    words: range | None = None
    similarity: float = 1.0
    is_shared: bool = False
    """Whether `words` also translates another mention."""


@dataclass
class LinePair:
    """A source line and its translation."""

    source: SourceLine
    target: TargetLine
    names: Sequence[Name] = ()
    """Names tagged in the translation."""

    @cached_property
    def tagged_word_indices(self) -> tuple[set[int], set[int]]:
        """Target word indices of tagged names: (non-person, person)."""
        words: tuple[set[int], set[int]] = set(), set()
        for name in self.names:
            words[name.type == "PER"].update(self.target.get_word_range(name.start, name.end))
        return words

    def find_unmatched_runs(self, mention: Mention) -> list[range]:
        """Return the unmatched capitalized runs nearest to the mention's estimated position."""
        letters = self.target.language.letters
        own_words = {
            letters(w) for text in list_expected_texts(mention) for w in WORD.findall(text)
        }
        runs = self.target.find_unmatched_runs(
            self.source.context_translations - own_words, self.get_search_window(mention)
        )
        position = self.estimate_target_position(mention)
        nearest = sorted(runs, key=lambda run: abs(run.start - position))[:_MAX_RUNS]
        return sorted(nearest, key=lambda run: run.start)

    def get_search_window(self, mention: Mention) -> range:
        """Return the target word indices that inexact matching considers for `mention`."""
        return _get_window(self.estimate_target_position(mention), len(self.target.letters))

    def estimate_target_position(self, mention: Mention) -> float:
        """Return the fractional target word index at the mention's relative source position."""
        return mention.start / len(self.source.text) * len(self.target.letters)

    def find_romanized_spans(self, words: range) -> list[tuple[int, int]]:
        """Return the source spans of two or more characters whose pinyin is `words`."""
        text = self.source.normalized
        window = _get_window(words.start / len(self.target.letters) * len(text), len(text))
        spans = find_read_spans(text, self.target.join_letters(words), window)
        return [(start, end) for start, end in spans if end - start > 1]

    def find_listed_spans(self, words: range) -> list[tuple[int, int]]:
        """Return the source spans of two or more characters that a list translates as `words`."""
        lookup, text = self.source.lookup, self.source.normalized
        entries = lookup.find_entries(self.target.get_surface_text(words)) if lookup else []
        starts = {entry.source: text.find(entry.source) for entry in entries}
        spans = [(i, i + len(name)) for name, i in starts.items() if i >= 0 and len(name) > 1]
        return sorted(spans, key=lambda span: span[0] - span[1])

    def is_derived(self, mention: Mention, words: range) -> bool:
        """Return whether `words` is a short form or adjective of the mention's best translation."""
        texts = [mention.entry and mention.entry.target, mention.expected and mention.expected.best]
        return any(self.is_variant(mention, words, text) for text in texts if text)

    def is_variant(self, mention: Mention, words: range, text: str) -> bool:
        """Return whether `words` is a short form or adjective of `text`."""
        target, language = self.target, self.target.language
        letters = target.letters[words[0]]
        if mention.type == "PER":
            is_inflected = len(words) == 1 and " " not in text
            return is_word_subset(target.get_surface_text(words), text) or (
                is_inflected and language.is_adjective(letters, language.letters(text))
            )
        is_short = (
            len(words) == 1 and target.is_acronym(words[0]) and is_abbreviation(letters, text)
        )
        return is_short or language.is_adjective(target.join_letters(words), language.letters(text))


def _get_window(position: float, length: int) -> range:
    center = round(position)
    return range(max(center - _SEARCH_RADIUS, 0), min(center + _SEARCH_RADIUS, length))


def list_expected_texts(mention: Mention) -> list[str]:
    """Return the glossary target of `mention`, if any, and its candidates."""
    glossary_targets = [mention.entry.target] if mention.entry else []
    return glossary_targets + (mention.expected.texts if mention.expected else [])


def is_word_subset(text: str, whole: str) -> bool:
    """Return whether the words of `text` are some but not all of the words of `whole`."""
    return set(text.lower().split()) < set(whole.lower().split())
