"""Monotonic sentence alignment by length and shared words, in linear time."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from functools import lru_cache
from itertools import accumulate, pairwise
from math import log, sqrt
from statistics import median
from typing import NamedTuple

import numpy as np

from namt_core.cancellation import check_cancelled

_BEAD_SCORES = {
    **{(1, 1): 0.0, (1, 2): -1.0, (2, 1): -1.5, (1, 3): -2.0, (3, 1): -3.0, (2, 2): -3.5},
    **{(1, 4): -3.0, (1, 5): -4.0, (1, 6): -5.0, (4, 1): -4.5, (1, 0): -7.0, (0, 1): -4.0},
}
"""Log prior by (source sentence count, target sentence count)."""
_LINE_END_SCORE = 1.0
"""Added where a bead ends a line on both sides."""
_WORD_RECALL = 0.5
"""The probability that a target word is among the `words` of its source sentence."""
_MAX_ANCHOR_FREQUENCY = 3
_MIN_ANCHOR_VOTES = 3
_MIN_MERGE_WORDS = 2
_MIN_RATIO_ANCHORS = 10
_BAND_MARGIN, _MAX_BAND_RADIUS = 3, 40
_MIN_SHIFT_GAIN = 8.0


class AlignedSentence(NamedTuple):
    """What alignment knows of a sentence."""

    length: int
    words: Set[str]
    """Target-language content words: a source sentence's probable translations."""
    ends_line: bool


def align_sentences(
    source: Sequence[AlignedSentence], target: Sequence[AlignedSentence]
) -> list[tuple[int, int]]:
    """Return the (source index, target index) at the end of each bead, in ascending order.

    A bead is a group of sentences that translate each other. One side may be empty.
    """
    anchors = _find_anchors(source, target)
    scorer = _BeadScorer(source, target, anchors)
    cells: dict[tuple[int, int], tuple[float, tuple[int, int]]] = {(0, 0): (0.0, (0, 0))}
    for row, columns in enumerate(_compute_band(scorer, anchors)):
        check_cancelled()
        for column in columns:
            options = [
                (cells[start][0] + prior + scorer.score_bead(*start, row, column), start)
                for (height, width), prior in _BEAD_SCORES.items()
                if (start := (row - height, column - width)) in cells
            ]
            if options:
                cells[row, column] = max(options)
    ends, end = [], (len(source), len(target))
    while end != (0, 0):
        ends.append(end)
        end = cells[end][1]
    return _merge_unpaired_beads([(0, 0), *reversed(ends)], source, target)


def _merge_unpaired_beads(
    points: list[tuple[int, int]],
    source: Sequence[AlignedSentence],
    target: Sequence[AlignedSentence],
) -> list[tuple[int, int]]:
    """Merge each unpaired source sentence into an adjacent bead that has its words.

    A headline has no final punctuation, so its translation may be part of the next sentence.
    """
    surplus_words = [
        set().union(*(sentence.words for sentence in target[column:end_column]))
        - set().union(*(sentence.words for sentence in source[row:end_row]))
        for (row, column), (end_row, end_column) in pairwise(points)
    ]
    surplus_words = [set(), *surplus_words, set()]
    removed = {(0, 0)}
    for index, (start, end) in enumerate(pairwise(points)):
        if start[1] == end[1]:
            before, after = (len(source[start[0]].words & surplus_words[index + i]) for i in (0, 2))
            if max(before, after) >= _MIN_MERGE_WORDS:
                removed.add(start if before > after else end)
    return [point for point in points if point not in removed]


def is_out_of_step(source_lengths: Sequence[int], target_lengths: Sequence[int]) -> bool:
    """Return whether some run of lines fits better by length if it is shifted or regrouped."""
    ratio = (sum(target_lengths) + 1) / (sum(source_lengths) + 1)
    expected = [ratio * length for length in source_lengths]
    scores = list(map(_score_lengths, expected, target_lengths))
    for shift in (-3, -2, -1, 1, 2, 3):
        gain = 0.0
        for index in range(max(-shift, 0), len(scores) - max(shift, 0)):
            shifted_score = _score_lengths(expected[index], target_lengths[index + shift])
            gain = max(gain + min(shifted_score - scores[index], _MIN_SHIFT_GAIN / 2), 0.0)
            if gain > _MIN_SHIFT_GAIN:
                return True
    return any(
        _score_lengths(sum(expected[start:end]), sum(target_lengths[start:end]))
        > sum(scores[start:end]) + _MIN_SHIFT_GAIN
        for start in range(len(scores))
        for end in (start + 2, start + 3)
    )


def list_length_outliers(source_lengths: Sequence[int], target_lengths: Sequence[int]) -> list[int]:
    """Return the indices of the line pairs whose lengths fit no better than by chance."""
    ratio = (sum(target_lengths) + 1) / (sum(source_lengths) + 1)
    pairs = enumerate(zip(source_lengths, target_lengths, strict=True))
    return [
        index for index, (source, target) in pairs if _score_lengths(ratio * source, target) < 0
    ]


def _score_lengths(expected: float, actual: float) -> float:
    """Return the log-likelihood ratio of two lengths in target characters, against chance."""
    deviation = sqrt(0.03 + 4 / (max(expected, actual) + 1))
    distance = abs(log((actual + 2) / (expected + 2))) / deviation
    # Translations add and omit text, so the tails are exponential.
    return log(1 / deviation) - min(distance**2 / 2, 1.5 * distance)


class _BeadScorer:
    def __init__(
        self,
        source: Sequence[AlignedSentence],
        target: Sequence[AlignedSentence],
        anchors: Sequence[tuple[int, int]],
    ) -> None:
        self._source, self._target = source, target
        self.source_offsets, self.target_offsets = (
            list(accumulate((s.length for s in side), initial=0)) for side in (source, target)
        )
        self._ratio = (self.target_offsets[-1] + 1) / (self.source_offsets[-1] + 1)
        if len(anchors) >= _MIN_RATIO_ANCHORS:
            # The totals are misleading if either text has a long untranslated part.
            self._ratio = median(
                (self.target_offsets[j2] - self.target_offsets[j1])
                / (self.source_offsets[i2] - self.source_offsets[i1])
                for (i1, j1), (i2, j2) in zip(
                    anchors, anchors[_MIN_RATIO_ANCHORS // 2 :], strict=False
                )
            )
        counts = Counter(word for sentence in source for word in sentence.words)
        self._rarities = {word: (len(source) + 2) / count for word, count in counts.items()}
        self._target_words = [sentence.words & counts.keys() for sentence in target]
        self._score_words = lru_cache(maxsize=4096)(self._compute_word_score)

    def score_bead(self, row: int, column: int, end_row: int, end_column: int) -> float:
        if row == end_row or column == end_column:
            return 0.0
        score = _score_lengths(
            self._ratio * (self.source_offsets[end_row] - self.source_offsets[row]),
            self.target_offsets[end_column] - self.target_offsets[column],
        )
        if self._source[end_row - 1].ends_line and self._target[end_column - 1].ends_line:
            score += _LINE_END_SCORE
        return score + sum(self._score_words(row, end_row, j) for j in range(column, end_column))

    def _compute_word_score(self, row: int, end_row: int, column: int) -> float:
        words = self._target_words[column]
        # Each source sentence produces target words in proportion to its length.
        length = self.source_offsets[end_row] - self.source_offsets[row]
        shares: dict[str, float] = defaultdict(float)
        for sentence in self._source[row:end_row]:
            for word in sorted(words & sentence.words):
                shares[word] += sentence.length / length
        return (len(words) - len(shares)) * log(1 - _WORD_RECALL) + sum(
            log(1 - _WORD_RECALL + _WORD_RECALL * max(self._rarities[word] * share, 1))
            for word, share in shares.items()
        )


def _find_anchors(
    source: Sequence[AlignedSentence], target: Sequence[AlignedSentence]
) -> list[tuple[int, int]]:
    """Return the longest strictly ascending chain of sentence pairs that share rare words."""
    indices: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, sentences in enumerate((source, target)):
        for index, sentence in enumerate(sentences):
            for word in sentence.words:
                indices[word][side].append(index)
    votes = Counter(
        (row, column)
        for rows, columns in indices.values()
        if max(len(rows), len(columns)) <= _MAX_ANCHOR_FREQUENCY
        for row in rows
        for column in columns
    )
    pairs = [pair for pair, count in votes.items() if count >= _MIN_ANCHOR_VOTES]
    tails: list[tuple[int, int]] = []
    previous: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in sorted(pairs, key=lambda pair: (pair[0], -pair[1])):
        length = bisect_left(tails, pair[1], key=lambda tail: tail[1])
        previous[pair] = tails[length - 1] if length else None
        tails[length : length + 1] = [pair]
    chain, last = [], tails[-1] if tails else None
    while last:
        chain.append(last)
        last = previous[last]
    return chain[::-1]


def _compute_band(scorer: _BeadScorer, anchors: Sequence[tuple[int, int]]) -> list[range]:
    """Return the columns to search in each row: those between the anchors, near the diagonal."""
    sources, targets = np.array(scorer.source_offsets), np.array(scorer.target_offsets)
    points = [(0, 0), *anchors, (len(sources) - 1, len(targets) - 1)]
    bounds = []
    for (row, column), (end_row, end_column) in pairwise(points):
        offsets = np.interp(
            sources[row:end_row], sources[[row, end_row]], targets[[column, end_column]]
        )
        bounds += [
            (
                max(column - _BAND_MARGIN, center - _MAX_BAND_RADIUS, 0),
                min(end_column + _BAND_MARGIN, center + _MAX_BAND_RADIUS, len(targets) - 1),
            )
            for center in np.searchsorted(targets, offsets).tolist()
        ]
    bounds.append((max(len(targets) - 1 - _MAX_BAND_RADIUS, 0), len(targets) - 1))
    # Each row reaches the start of the next, so that a path exists.
    starts = [0, *(start for start, _ in bounds[1:]), 0]
    return [
        range(starts[row], max(end, starts[row + 1]) + 1) for row, (_, end) in enumerate(bounds)
    ]
