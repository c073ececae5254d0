"""Classifies the words of a vocabulary on first use."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from namt_core.vocabulary import FIRST_WORD, Vocabulary
from namt_toolkit.facts.word_classes import NO_MATCH, WordClass

_CLASSIFIED = 1
PROPER_NOUN = 2
CLAUSE_END = 4
_FIRST_CLASS_BIT = 3
MAX_CLASS_COUNT = 28
RELATED_SHIFT = 32
"""`flags >> RELATED_SHIFT` has the bit of each class in which a word is explicit or related."""
EXPLICIT_MASK = (1 << RELATED_SHIFT) - 1 - _CLASSIFIED - CLAUSE_END
"""`PROPER_NOUN` and the bits of the classes in which a word is explicit."""

CLAUSE_PUNCTUATION = frozenset(",.;:!?")


def get_class_bit(index: int) -> int:
    """Return the flag of a word that is explicit in the class at `index`."""
    return 1 << (_FIRST_CLASS_BIT + index)


class WordFlags:
    """A bit mask of word classes for each word id. Threads may share an instance."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        classes: Sequence[WordClass],
        is_proper_noun: Callable[[str], bool] = lambda word: False,
    ) -> None:
        self._words, self._is_proper_noun = vocabulary.words, is_proper_noun
        self._classes = classes
        # Gaps have the ids -1 and -2, and so index the two additional entries.
        self._flags = np.zeros(len(vocabulary) + 2, np.int64)
        self._flags[:FIRST_WORD] = self._flags[-2:] = _CLASSIFIED

    @cached_property
    def _patterns(self) -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
        return [(re.compile(c.explicit), re.compile(c.related)) for c in self._classes]

    @cached_property
    def _any_class(self) -> re.Pattern[str]:
        patterns = [pattern for word_class in self._classes for pattern in word_class]
        return re.compile("|".join(patterns) or NO_MATCH)

    def get_flags(self, symbols: NDArray) -> NDArray:
        """Return the int64 flags of each rule symbol."""
        flags = self._flags[symbols]
        if flags.all():
            return flags
        new_ids = list(set(symbols[flags == 0].tolist()))
        self._flags[new_ids] = [self._classify_word(self._words[index]) for index in new_ids]
        return self._flags[symbols]

    def get_word_flags(self, symbol: int) -> int:
        """Return the flags of one rule symbol."""
        if not self._flags[symbol]:
            self._flags[symbol] = self._classify_word(self._words[symbol])
        return int(self._flags[symbol])

    def _classify_word(self, word: str) -> int:
        if word in CLAUSE_PUNCTUATION:
            return _CLASSIFIED | CLAUSE_END
        flags = _CLASSIFIED | PROPER_NOUN * self._is_proper_noun(word)
        if self._any_class.fullmatch(word):
            for index, (explicit, related) in enumerate(self._patterns):
                bit = get_class_bit(index)
                if explicit.fullmatch(word):
                    flags |= bit | bit << RELATED_SHIFT
                elif related.fullmatch(word):
                    flags |= bit << RELATED_SHIFT
        return flags
