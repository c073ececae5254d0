"""Counts the n-grams of a text in linear time.

The end positions of each n-gram are grouped together. Splitting each group by the preceding word
yields the n-grams of the next order, without sorting or a hash table.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.errors import NamtError
from namt_core.jit import kernel
from namt_core.ragged import Ragged
from namt_core.vocabulary import END, START, UNKNOWN

MAX_WORDS = 2**31 - 1


class Counts(NamedTuple):
    """The n-grams of one order, as in `namt_toolkit.lm.levels.Level`, with int32 counts."""

    words: NDArray
    prefixes: NDArray
    suffixes: NDArray
    counts: NDArray


def require_countable(sentences: Ragged) -> None:
    """Raise `NamtError` if `sentences` is empty or too large for int32 positions."""
    if not sentences.size:
        raise NamtError("A language model has no text to train on. Add a corpus.")
    if len(sentences.values) + 2 * sentences.size > MAX_WORDS:
        raise NamtError(f"A language model takes at most {MAX_WORDS:,} words. Split the text.")


def count_ngrams(sentences: Ragged, order: int) -> list[Counts]:
    """Count orders 1 to `order`. Unigrams are sorted by id and include the three markers."""
    require_countable(sentences)
    text = _add_sentence_markers(sentences.values.astype(np.int32, copy=False), sentences.offsets)
    unigrams, ids = _count_words(text)
    levels = [unigrams]
    for length in range(2, order + 1):
        # The text ends with END, so after the roll END also precedes the first sentence.
        preceding_words = np.roll(text, length - 1)
        (positions, suffixes, counts), longer_ids = extend_left(
            ids, levels[-1].counts, preceding_words
        )
        levels.append(Counts(text[positions], ids[positions - 1], suffixes, counts))
        ids = longer_ids
    return levels


def _count_words(text: NDArray) -> tuple[Counts, NDArray]:
    counts = np.bincount(text, minlength=END + 1).astype(np.int32)
    is_included = counts > 0
    is_included[[UNKNOWN, START, END]] = True
    words = np.flatnonzero(is_included).astype(np.int32)
    empty = np.zeros_like(words)
    return Counts(words, empty, empty, counts[words]), (np.cumsum(is_included, dtype=np.int32) - 1)[
        text
    ]


@kernel
def _add_sentence_markers(words: NDArray, offsets: NDArray) -> NDArray:
    text = np.empty(len(words) + 2 * (len(offsets) - 1), np.int32)
    for sentence in range(len(offsets) - 1):
        shift = 2 * sentence + 1
        text[offsets[sentence] + shift - 1] = START
        for position in range(offsets[sentence], offsets[sentence + 1]):
            text[position + shift] = words[position]
        text[offsets[sentence + 1] + shift] = END
    return text


@kernel
def _group_positions(ids: NDArray, counts: NDArray) -> NDArray:
    """Return the positions whose id is not -1, sorted by id."""
    cursors = np.empty(len(counts), np.int32)
    total = 0
    for ngram in range(len(counts)):
        cursors[ngram] = total
        total += counts[ngram]
    positions = np.empty(total, np.int32)
    for position in range(len(ids)):
        if ids[position] >= 0:
            positions[cursors[ids[position]]] = position
            cursors[ids[position]] += 1
    return positions


@kernel
def extend_left(
    ids: NDArray, counts: NDArray, preceding_words: NDArray
) -> tuple[tuple[NDArray, NDArray, NDArray], NDArray]:
    """Count the n-grams that are one word longer on the left.

    Args:
        ids: int32[position_count], the n-gram that ends at each position, or -1.
        counts: int32[ngram_count], the number of positions of each n-gram.
        preceding_words: int32[position_count], the word before the n-gram, or END if the n-gram
            starts a sentence.

    Returns:
        For each longer n-gram one position, its suffix id and its count; and the new `ids`.
    """
    positions = _group_positions(ids, counts)
    # Only the pages that are written use physical memory.
    first_positions, suffixes = (
        np.empty(len(positions), np.int32),
        np.empty(len(positions), np.int32),
    )
    totals = np.empty(len(positions), np.int32)
    longer_ids = np.full(len(ids), -1, np.int32)
    latest_id_by_first_word = np.full(preceding_words.max() + 1, -1, np.int32)
    size = end = 0
    for suffix in range(len(counts)):
        start, end, first_of_group = end, end + counts[suffix], size
        for index in range(start, end):
            position = positions[index]
            first_word = preceding_words[position]
            if first_word == END:
                break
            if latest_id_by_first_word[first_word] < first_of_group:
                latest_id_by_first_word[first_word] = size
                first_positions[size], suffixes[size], totals[size] = position, suffix, 0
                size += 1
            longer_ids[position] = latest_id_by_first_word[first_word]
            totals[latest_id_by_first_word[first_word]] += 1
    return (first_positions[:size], suffixes[:size], totals[:size]), longer_ids
