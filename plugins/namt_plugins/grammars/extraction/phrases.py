"""The phrase pairs of one sentence pair: span pairs that are consistent with the alignment."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, kernel
from namt_core.search.hashing import EMPTY_HASH, extend_hash
from namt_core.vocabulary import FIRST_TYPE, FIRST_WORD
from namt_plugins.grammars.extraction.aligned_text import TYPED, AlignedText, Side

MONOTONE, SWAP, DISCONTINUOUS = 0, 1, 2

_LINKED, _MASKED, _TYPED = 0, 1, 2


class SentenceSide(NamedTuple):
    """One side of a sentence pair."""

    size: int
    linked_spans: NDArray
    """int64[size, 2]: the opposite span that each word's links cover; end 0 if unaligned."""
    prefix_counts: NDArray
    """int64[size + 1, 3]: the linked words, masked words and name types before a position."""
    span_hashes: NDArray
    """int64[size + 1, max_length + 1]: the hash of each span, by start and length."""


class Phrase(NamedTuple):
    """A pair of half-open spans, with token counts."""

    source_start: int
    source_end: int
    target_start: int
    target_end: int
    linked: int
    """The number of aligned source words."""
    masked: int
    """The number of masked words on both sides."""
    type_count: int
    """The number of name types on the source side."""


@kernel
def _hash_spans(words: NDArray, max_length: int) -> NDArray:
    span_hashes = np.zeros((len(words) + 1, max_length + 1), np.int64)
    for start in range(len(words)):
        hashed = EMPTY_HASH
        for length in range(1, min(max_length, len(words) - start) + 1):
            hashed = extend_hash(hashed, words[start + length - 1])
            span_hashes[start, length] = hashed
    return span_hashes


@kernel
def hash_all_spans(
    text: AlignedText, side: Side, first: int, last: int, max_length: int
) -> tuple[NDArray, NDArray]:
    """Return the int64 hash and float32 pair weight of every span of the pairs [first, last)."""
    capacity = (side.words.offsets[last] - side.words.offsets[first]) * max_length
    keys, counts, size = np.empty(capacity, np.int64), np.empty(capacity, np.float32), 0
    no_links = text.links.values[:0, 0]
    for pair in range(first, last):
        sentence = build_sentence_side(side, pair, no_links, no_links, max_length)
        for start in range(sentence.size):
            for end in range(start + 1, min(start + max_length, sentence.size) + 1):
                if text.kinds[pair] != TYPED or _count_tokens(sentence, start, end, _TYPED):
                    keys[size], counts[size] = (
                        sentence.span_hashes[start, end - start],
                        text.weights[pair],
                    )
                    size += 1
    return keys[:size], counts[:size]


@kernel
def build_sentence_side(
    side: Side, pair: int, link_positions: NDArray, opposite_positions: NDArray, max_length: int
) -> SentenceSide:
    """Index one side of the sentence pair `pair`.

    Args:
        link_positions: int16[link_count], the position of each link on this side.
        opposite_positions: int16[link_count], its position on the other side.
    """
    first = side.words.offsets[pair]
    words = side.words.values[first : side.words.offsets[pair + 1]]
    linked_spans = np.zeros((len(words), 2), np.int64)
    for link in range(len(link_positions)):
        link_position, opposite = link_positions[link], opposite_positions[link]
        if linked_spans[link_position, 1] == 0 or opposite < linked_spans[link_position, 0]:
            linked_spans[link_position, 0] = opposite
        linked_spans[link_position, 1] = max(linked_spans[link_position, 1], opposite + 1)
    prefix_counts = np.zeros((len(words) + 1, 3), np.int64)
    for position in range(len(words)):
        prefix_counts[position + 1, _LINKED] = prefix_counts[position, _LINKED] + (
            linked_spans[position, 1] > 0
        )
        prefix_counts[position + 1, _MASKED] = (
            prefix_counts[position, _MASKED] + side.masked[first + position]
        )
        prefix_counts[position + 1, _TYPED] = prefix_counts[position, _TYPED] + (
            FIRST_TYPE <= words[position] < FIRST_WORD
        )
    return SentenceSide(len(words), linked_spans, prefix_counts, _hash_spans(words, max_length))


@inline
def _count_tokens(sentence: SentenceSide, start: int, end: int, column: int) -> int:
    return sentence.prefix_counts[end, column] - sentence.prefix_counts[start, column]


@inline
def make_phrase(
    source: SentenceSide, target: SentenceSide, start: int, end: int, low: int, high: int
) -> Phrase:
    """Return the phrase pair of source span [start, end) and target span [low, high)."""
    linked, typed = (
        _count_tokens(source, start, end, _LINKED),
        _count_tokens(source, start, end, _TYPED),
    )
    masked = _count_tokens(source, start, end, _MASKED) + _count_tokens(target, low, high, _MASKED)
    return Phrase(start, end, low, high, linked, masked, typed)


@inline
def _is_consistent(target: SentenceSide, low: int, high: int, start: int, end: int) -> bool:
    for position in range(low, high):
        if target.linked_spans[position, 1] > end or (
            target.linked_spans[position, 1] > 0 and target.linked_spans[position, 0] < start
        ):
            return False
    return True


@kernel
def find_tight_phrases(source: SentenceSide, target: SentenceSide, max_length: int) -> list[Phrase]:
    """Return the phrase pairs with four aligned boundary words, by source start and end."""
    phrases = []
    for start in range(source.size):
        if source.linked_spans[start, 1] == 0:
            continue
        low, high = target.size, 0
        for end in range(start + 1, min(start + max_length, source.size) + 1):
            if source.linked_spans[end - 1, 1] == 0:
                continue
            low, high = (
                min(low, source.linked_spans[end - 1, 0]),
                max(high, source.linked_spans[end - 1, 1]),
            )
            if high - low > max_length:
                break
            if _is_consistent(target, low, high, start, end):
                phrases.append(make_phrase(source, target, start, end, low, high))
    return phrases


@kernel
def find_loose_spans(
    sentence: SentenceSide, start: int, end: int, max_unaligned: int, max_length: int
) -> list[tuple[int, int]]:
    """Return the extensions of [start, end) by at most `max_unaligned` unaligned words."""
    max_length = min(max_length, end - start + max_unaligned)
    spans = []
    for left in range(start, max(end - max_length, 0) - 1, -1):
        for right in range(end, min(left + max_length, sentence.size) + 1):
            if _count_tokens(sentence, left, right, _LINKED) > _count_tokens(
                sentence, start, end, _LINKED
            ):
                break
            spans.append((left, right))
    return spans


@kernel
def build_link_grid(links: NDArray, source_size: int, target_size: int) -> NDArray:
    """Return the bool alignment matrix, padded by one with links at both sentence boundaries."""
    grid = np.zeros((source_size + 2, target_size + 2), np.bool_)
    grid[0, 0] = grid[source_size + 1, target_size + 1] = True
    for link in range(len(links)):
        grid[links[link, 0] + 1, links[link, 1] + 1] = True
    return grid


@inline
def _classify_orientation(in_order: bool, swapped: bool) -> int:
    if in_order == swapped:
        return DISCONTINUOUS
    return MONOTONE if in_order else SWAP


@inline
def compute_orientations(grid: NDArray, phrase: Phrase) -> int:
    """Return Moses's word-based orientations, encoded as 3 * previous + next."""
    left, right = phrase.source_start, phrase.source_end + 1
    previous, following = phrase.target_start, phrase.target_end + 1
    backward = _classify_orientation(grid[left, previous], grid[right, previous])
    return 3 * backward + _classify_orientation(grid[right, following], grid[left, following])
