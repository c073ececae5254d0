"""Selects the bracketing rules of a sentence, and computes their feature values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, kernel
from namt_plugins.feature_functions.word_order.columns import (
    CUT_BRACKETS,
    FAR,
    INVERTED,
    NEAR,
    PAIR_FEATURE_COUNT,
    PHRASE_SCORE,
    STRAIGHT,
)
from namt_plugins.feature_functions.word_order.layers import MAX_SPAN
from namt_plugins.feature_functions.word_order.sentence_scores import (
    PAIR_WEIGHT,
    SentenceScores,
    sum_crossing_pairs,
)
from namt_toolkit.search.bracketing import BRACKET

_MIN_INVERSION_ESTIMATE = -4.0
_SPLITS_PER_PART = 2


@inline
def _score_split(scores: SentenceScores, start: int, middle: int, end: int, sign: int) -> float:
    """Estimate how likely the split is: inverted if `sign` is 1, and straight if it is -1."""
    sums, phrases = scores.pair_sums, scores.phrases
    total = sum_crossing_pairs(sums, start, middle, middle, end, NEAR)
    total += sum_crossing_pairs(sums, start, middle, middle, end, FAR)
    log_odds = total / (sum_crossing_pairs(sums, start, middle, middle, end, PAIR_WEIGHT) + 1e-3)
    return (
        min(sign * log_odds, 1.0) + phrases[start, middle - start] + phrases[middle, end - middle]
    )


@inline
def _count_unbalanced_parts(scores: SentenceScores, start: int, middle: int, end: int) -> float:
    return scores.unbalanced[start, middle - start] + scores.unbalanced[middle, end - middle]


@kernel
def select_brackets(scores: SentenceScores, length: int, max_inversions: int) -> NDArray:
    """Return BRACKET records: the likeliest inversions, and straight rules to build their parts."""
    candidates = np.empty(length * MAX_SPAN * MAX_SPAN // 2, BRACKET)
    estimates, count = np.empty(len(candidates)), 0
    for start in range(length):
        for end in range(start + 2, min(length, start + MAX_SPAN) + 1):
            for middle in range(start + 1, end):
                if _count_unbalanced_parts(scores, start, middle, end):
                    continue
                estimate = _score_split(scores, start, middle, end, 1)
                estimates[count] = estimate + scores.phrases[start, end - start]
                if estimates[count] > _MIN_INVERSION_ESTIMATE:
                    _set_bracket(candidates[count], start, middle, end, True)
                    count += 1
    best = np.argsort(-estimates[:count], kind="mergesort")[:max_inversions]
    brackets, count = np.empty(len(best) + _SPLITS_PER_PART * length * MAX_SPAN, BRACKET), 0
    is_part = np.zeros((length, MAX_SPAN + 1), np.bool_)
    for index in best:
        brackets[count] = bracket = candidates[index]
        is_part[bracket.start, bracket.middle - bracket.start] = True
        is_part[bracket.middle, bracket.end - bracket.middle] = True
        count += 1
    for size in range(MAX_SPAN, 1, -1):
        for start in range(length - size + 1):
            if is_part[start, size]:
                end = start + size
                for middle in range(start + 1, end):
                    estimates[middle - start - 1] = _score_split(scores, start, middle, end, -1)
                for _ in range(min(_SPLITS_PER_PART, size - 1)):
                    offset = int(np.argmax(estimates[: size - 1]))
                    estimates[offset], middle = -np.inf, start + 1 + offset
                    _set_bracket(brackets[count], start, middle, end, False)
                    is_part[start, middle - start] = is_part[middle, end - middle] = True
                    count += 1
    return brackets[:count]


@inline
def _set_bracket(bracket: Any, start: int, middle: int, end: int, is_inverted: bool) -> None:
    bracket.start, bracket.middle, bracket.end = start, middle, end
    bracket.is_inverted = is_inverted


@kernel
def score_brackets(scores: SentenceScores, brackets: NDArray, values: NDArray) -> None:
    """Write the features of the BRACKET records `brackets` to `values`[bracket, feature]."""
    for row, bracket in enumerate(brackets):
        start, middle, end = bracket.start, bracket.middle, bracket.end
        values[row, PHRASE_SCORE] = scores.phrases[start, end - start]
        values[row, CUT_BRACKETS] = _count_unbalanced_parts(scores, start, middle, end)
        values[row, INVERTED if bracket.is_inverted else STRAIGHT] = 1
        if bracket.is_inverted:
            for column in range(PAIR_FEATURE_COUNT):
                values[row, column] = sum_crossing_pairs(
                    scores.pair_sums, start, middle, middle, end, column
                )
