"""Prevents doubled words where a name's translation also covers a neighboring token.

A list translates 首都国际机场 as "Beijing Capital International Airport" and 世卫 as "World Health
Organization". After 北京 or before 组织, one of those words would appear twice.
"""

from functools import lru_cache
from itertools import takewhile

from namt_core.model import Model
from namt_core.text import Sentence
from namt_toolkit.names.candidates import get_name_lists, query_name_translators
from namt_toolkit.names.matching import fold_name

_MIN_PROBABILITY = 0.15


class OverlapResolver:
    """Compares a candidate's words with the translations of the tokens beside the name."""

    def __init__(self, model: Model) -> None:
        self._lexicon = model.lexicon if "lexicon" in model.directories else None
        self._lists = get_name_lists(model)
        self._translates = lru_cache(maxsize=100_000)(self._is_translation)

    def resolve(
        self, sentence: Sentence, start: int, end: int, text: str
    ) -> list[tuple[int, int, str]]:
        """Return the (start, end, text) options of the candidate `text` for tokens [start, end).

        The span grows over each neighbor that `text` also translates. If that is the previous
        token, another option keeps the span and omits the leading words.
        """
        words = text.split()
        own = [token.word for token in sentence.tokens[start:end]]

        def count_borrowed(neighbor_index: int, edge_words: list[str]) -> int:
            if not 0 <= neighbor_index < len(sentence.tokens):
                return 0
            neighbor = sentence.tokens[neighbor_index].word
            if len(neighbor) < 2 or neighbor in "".join(own):
                return 0
            borrowed = list(takewhile(lambda word: self._translates(neighbor, word), edge_words))
            # An abbreviation of one token translates every word, so it cannot claim any.
            is_own = len(own) > 1 and any(self._translates(t, w) for t in own for w in borrowed)
            return 0 if is_own or any(word.islower() for word in borrowed) else len(borrowed)

        if len(words) < 2:
            return [(start, end, text)]
        trailing = words[:0:-1]
        last = end + bool(count_borrowed(end, trailing))
        leading_count = count_borrowed(start - 1, words[:-1])
        options = [(start - bool(leading_count or count_borrowed(start - 1, trailing)), last, text)]
        if leading_count and not words[leading_count].islower():
            options.append((start, last, " ".join(words[leading_count:])))
        return options

    def _is_translation(self, source: str, word: str) -> bool:
        lexicon = self._lexicon
        if lexicon and len(lexicon.pairs):
            forward, _ = lexicon.get_probabilities([source], [word.lower()]).ravel()
            if forward >= _MIN_PROBABILITY:
                return True
        listed = query_name_translators(self._lists, source, "LOC", 1)
        return any(fold_name(word) in fold_name(candidate.text).split() for candidate in listed)
