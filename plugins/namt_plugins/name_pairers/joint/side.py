"""One side of the training text, with its names as token spans."""

from typing import NamedTuple

import numpy as np

from namt_core.corpus import Text
from namt_core.ragged import Ragged, count_ids
from namt_core.text import Name, NameType
from namt_toolkit.alignment.projection import find_token_range, mark_capitalized

_MIN_FUNCTION_WORD_FREQUENCY = 0.002
"""Fraction of all tokens. Only a few dozen words of a language are this frequent."""


class Mention(NamedTuple):
    """A name as a range of tokens."""

    tokens: range
    type: NameType
    confidence: float
    """0 for a projected span, which the tagger of its side did not tag."""


class CorpusStatistics(NamedTuple):
    """Whether a language is cased, and the ids of its function words."""

    has_case: bool
    function_words: frozenset[int]

    @classmethod
    def from_text(cls, text: Text) -> "CorpusStatistics":
        """Compute the statistics of `text`. An uncased language gets no function words."""
        counts = text.count_words()
        capitals = count_ids(text.words.values[mark_capitalized(text)], len(counts))
        has_case = bool(capitals.sum() > 0.02 * counts.sum())
        frequent = (counts >= _MIN_FUNCTION_WORD_FREQUENCY * counts.sum()) & (capitals < counts / 2)
        return cls(has_case, frozenset(np.flatnonzero(frequent & has_case).tolist()))


class Side:
    """One side of a shard. `pair` arguments are line indices in `text`."""

    def __init__(self, text: Text, statistics: CorpusStatistics) -> None:
        self.text = text
        self._spans = Ragged(text.spans, text.words.offsets)
        self._capitals = Ragged(mark_capitalized(text), text.words.offsets)
        self._has_case, self._function_words = statistics

    def get_span_key(self, pair: int, tokens: range) -> bytes:
        """Return the word ids of a span as bytes."""
        return self.text.words.row(pair)[tokens.start : tokens.stop].tobytes()

    def is_capitalized(self, pair: int, tokens: range) -> bool:
        """Return whether the span's first and last tokens are capitalized, unless it is token 0."""
        capitals = self._capitals.row(pair)
        return (
            self._has_case and bool(capitals[tokens[0]] and capitals[tokens[-1]]) and tokens[-1] > 0
        )

    def find_mentions(self, pair: int, line: str, names: list[Name]) -> list[Mention]:
        """Convert `names` to mentions, dropping those that cover only part of a token's letters."""
        spans = self._spans.row(pair).tolist()
        result = []
        for name in names:
            first, end = find_token_range(spans, name.start, name.end)
            if first < end:
                uncovered = line[spans[first][0] : name.start] + line[name.end : spans[end - 1][1]]
                if not any(map(str.isalnum, uncovered)):
                    tokens = self.trim_span(pair, range(first, end), name.type)
                    result.append(Mention(tokens, name.type, name.confidence))
        return result

    def trim_span(self, pair: int, tokens: range, name_type: NameType) -> range:
        """Remove articles, possessives and punctuation from both ends of `tokens`."""
        while len(tokens) > 1 and self._is_trimmable(pair, tokens[0], name_type != "PER"):
            tokens = tokens[1:]
        while len(tokens) > 1 and self._is_trimmable(pair, tokens[-1], may_have_capital=False):
            tokens = tokens[:-1]
        return tokens

    def _is_trimmable(self, pair: int, token: int, may_have_capital: bool) -> bool:
        surface = self.text.get_surface_text(pair, token, token + 1)
        if surface[0] in "'’" or surface in ",.，、":
            return True
        is_lowercase = surface.islower() or (may_have_capital and surface.istitle())
        return is_lowercase and self.text.words.row(pair)[token] in self._function_words
