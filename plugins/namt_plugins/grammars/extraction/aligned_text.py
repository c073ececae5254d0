"""The word-aligned training text, in the array form that the extraction kernels read."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Links
from namt_core.ragged import Ragged, slice_rows
from namt_core.vocabulary import Vocabulary
from namt_toolkit.alignment.projection import compute_link_indices
from namt_toolkit.kernels.spill_files import split_by_size

SENTENCE, ENTRY, TYPED = 0, 1, 2
"""Pair kinds: a sentence, a lexicon entry, and a sentence with names replaced by types."""

_CHUNK_WORDS = 100_000

_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"\d[\d.,:]*")
# Shorter numbers are often words in the other language: 9 in a date, or 12 as "twelve".
_MIN_LONG_NUMBER_DIGITS = 3


class Side(NamedTuple):
    """One language side of the text."""

    words: Ragged
    masked: NDArray
    """bool[token_count]: tokens that no rule may contain. A gap may still cover them."""

    @classmethod
    def from_words(cls, words: Ragged) -> "Side":
        """Return a side in which no token is masked."""
        return cls(words, np.zeros(len(words.values), np.bool_))

    def slice_pairs(self, first: int, last: int) -> "Side":
        """Return a view of the pairs [first, last)."""
        start, end = self.words.offsets[[first, last]]
        return Side(slice_rows(self.words, range(first, last)), self.masked[start:end])


class AlignedText(NamedTuple):
    """Sentence pairs with their word alignments."""

    source: Side
    target: Side
    links: Links
    name_types: NDArray
    """uint8[target_token_count], encoded as in `RuleTable.name_types`."""
    kinds: NDArray
    """uint8[pair_count]: `SENTENCE`, `ENTRY` or `TYPED`."""
    weights: NDArray
    """float32[pair_count]: the corpus weight of each pair."""

    def iter_chunks(self) -> Iterator[tuple[int, "AlignedText"]]:
        """Yield (index of the first pair, view) for small chunks, to bound temporary memory."""
        for first, last in split_by_size(self.source.words.offsets, _CHUNK_WORDS):
            chunk = AlignedText(
                self.source.slice_pairs(first, last),
                self.target.slice_pairs(first, last),
                slice_rows(self.links, range(first, last)),
                self.name_types[slice(*self.target.words.offsets[[first, last]])],
                self.kinds[first:last],
                self.weights[first:last],
            )
            yield first, chunk

    @classmethod
    def concatenate(cls, chunks: Sequence["AlignedText"]) -> "AlignedText":
        """Concatenate `chunks`. No token of the result is masked."""
        sources, targets, links, *arrays = zip(*chunks, strict=True)
        source, target = (
            Side.from_words(Ragged.concatenate([side.words for side in sides]))
            for sides in (sources, targets)
        )
        return cls(source, target, Ragged.concatenate(links), *map(np.concatenate, arrays))


class _NumberTable(NamedTuple):
    """Numeric properties of a vocabulary's words, indexed by word id."""

    code: NDArray
    """Equal for words with the same significant digits; 0 without any."""
    is_number: NDArray
    is_short: NDArray

    @classmethod
    def from_vocabulary(cls, vocabulary: Vocabulary, codes: dict[str, int]) -> "_NumberTable":
        numbers = cls(*(np.zeros(len(vocabulary), kind) for kind in (np.int32, bool, bool)))
        for index, word in enumerate(vocabulary.words):
            if not word.isalpha():
                # Without separators and outer zeros, 3.5 (hundred million) equals 350 (million).
                digits = "".join([str(int(digit)) for digit in _DIGIT.findall(word)]).strip("0")
                numbers.code[index] = codes.setdefault(digits, len(codes))
                numbers.is_number[index] = bool(_NUMBER.fullmatch(word))
                numbers.is_short[index] = len(digits) < _MIN_LONG_NUMBER_DIGITS
        return numbers

    def mask_numbers(self, side: Side, linked: NDArray, opposite_codes: NDArray) -> None:
        """Set `side.masked`. Link i joins token `linked[i]` to a word with `opposite_codes[i]`."""
        words = side.words.values[linked]
        is_aligned = np.zeros(len(side.masked), np.bool_)
        is_aligned[linked] = self.is_short[words]
        is_aligned[linked[opposite_codes != 0]] = False
        is_aligned[linked[opposite_codes == self.code[words]]] = True
        side.masked[:] = self.is_number[side.words.values] & ~is_aligned


def mask_unaligned_numbers(
    text: AlignedText, source_vocabulary: Vocabulary, target_vocabulary: Vocabulary
) -> None:
    """Mask, in place, each number that is not aligned to an equivalent word."""
    codes = {"": 0}
    source, target = (
        _NumberTable.from_vocabulary(source_vocabulary, codes),
        _NumberTable.from_vocabulary(target_vocabulary, codes),
    )
    for _, chunk in text.iter_chunks():
        source_tokens, target_tokens = compute_link_indices(
            chunk.source.words, chunk.target.words, chunk.links
        )
        source.mask_numbers(
            chunk.source, source_tokens, target.code[chunk.target.words.values[target_tokens]]
        )
        target.mask_numbers(
            chunk.target, target_tokens, source.code[chunk.source.words.values[source_tokens]]
        )
