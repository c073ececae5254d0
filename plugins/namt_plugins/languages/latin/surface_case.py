"""The case of the tokens of a training text, as arrays."""

from collections import Counter
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Text
from namt_core.ragged import compute_offsets
from namt_core.verbatim import OPENING_QUOTE
from namt_core.vocabulary import Vocabulary
from namt_plugins.languages.latin.spacing import SENTENCE_TERMINATORS, can_be_initial


class WordProperties:
    """Boolean arrays over the word ids of a vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        words = vocabulary.words
        self.is_long = np.array([len(word) > 4 and word.isalpha() for word in words])
        self.can_be_initial = np.array(list(map(can_be_initial, words)))
        self.ends_sentence = np.array([word in SENTENCE_TERMINATORS for word in words])


class SurfaceCase:
    """Properties of each token of `text`, in the order of `text.words.values`.

    Attributes:
        has_capital: Whether the token has an uppercase letter.
        is_capitalized: Whether its only uppercase letter is the first, and is an ASCII letter.
    """

    def __init__(self, text: Text, properties: WordProperties, is_lexicon: bool) -> None:
        self.text, self._properties, self._is_lexicon = text, properties, is_lexicon
        self.rows = text.words.row_of_value
        self._characters = text.raw.values.tobytes().decode()
        codes = np.frombuffer(self._characters.encode("utf-32-le"), np.uint32)
        continuation_bytes = np.flatnonzero(text.raw.values >> 6 == 0b10)
        line_starts = text.raw.offsets - np.searchsorted(continuation_bytes, text.raw.offsets)
        self._spans = text.spans + line_starts[self.rows, None]
        starts, ends = self._spans.T
        is_capital = (codes >= ord("A")) & (codes <= ord("Z"))
        starts_with_ascii_capital = is_capital[starts]
        non_ascii = np.flatnonzero(codes >= 128)
        is_capital[non_ascii] = np.strings.isupper(codes[non_ascii].view("U1"))
        capital_offsets = compute_offsets(is_capital)
        capital_counts = capital_offsets[ends] - capital_offsets[starts]
        self.has_capital: NDArray = capital_counts > 0
        self.is_capitalized: NDArray = starts_with_ascii_capital & (capital_counts == 1)

    @cached_property
    def is_in_headline(self) -> NDArray:
        """Whether the token's line has over two long words, all of which have a capital."""
        is_long = self._properties.is_long[self.text.words.values] & (not self._is_lexicon)
        long_counts, capitalized_counts = (
            np.bincount(self.rows[mask], minlength=len(self.text))
            for mask in (is_long, is_long & self.has_capital)
        )
        return ((long_counts > 2) & (long_counts == capitalized_counts))[self.rows]

    @cached_property
    def is_initial(self) -> NDArray:
        """Whether the token's position may be the reason for a capital."""
        word_ids = self.text.words.values
        is_initial = np.zeros(len(word_ids), bool)
        if self._is_lexicon:
            return is_initial
        ids = self.text.vocabulary.ids
        quote, comma, colon = (word_ids == ids.get(word, -1) for word in (OPENING_QUOTE, ",", ":"))
        is_boundary = (
            self._properties.ends_sentence[word_ids] | colon | (comma & np.roll(quote, -1))
        )
        positions = np.flatnonzero(self._properties.can_be_initial[word_ids])
        is_initial[positions] = np.diff(self.rows[positions], prepend=-1) != 0
        is_initial[positions[1:]] |= is_boundary[positions[:-1]]
        return is_initial

    def count_forms(self, mask: NDArray) -> Counter[tuple[int, str]]:
        """Count the tokens in `mask` by (word id, surface form)."""
        forms = [self._characters[start:end] for start, end in self._spans[mask].tolist()]
        return Counter(zip(self.text.words.values[mask].tolist(), forms, strict=True))
