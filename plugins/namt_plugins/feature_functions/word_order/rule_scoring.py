"""The feature values of stored rules at their matches."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, kernel, no_allocation_kernel
from namt_core.ragged import Ragged
from namt_core.search.rule_table import FIRST_GAP
from namt_core.search.task import NONE
from namt_plugins.feature_functions.word_order.columns import (
    CUT_BRACKETS,
    PAIR_FEATURE_COUNT,
    PHRASE_SCORE,
    UNLINKED_GAIN,
    UNLINKED_PRIOR,
    WORD_CHOICE,
)
from namt_plugins.feature_functions.word_order.sentence_scores import (
    SentenceScores,
    sum_crossing_pairs,
)
from namt_plugins.feature_functions.word_order.word_tables import OTHER, UNLINKED
from namt_toolkit.search.options import is_type_symbol

SOURCE_SYMBOL = np.dtype(
    [
        ("start", np.int32),
        ("end", np.int32),
        ("link_count", np.int32),
        ("position_sum", np.int32),  # of the linked target symbols
        ("context_gain", np.float32),
        ("is_word", np.int32),
    ]
)


@kernel
def estimate_matches(phrases: NDArray, matches: NDArray) -> NDArray:
    """Return float32[match]: the log-probability that its span and gaps are all phrases.

    A match without gaps gets infinity. `phrases` is `SentenceScores.phrases`.
    """
    estimates = np.full(len(matches), np.inf, np.float32)
    for index, match in enumerate(matches):
        if match.gaps[0, 0] != NONE:
            estimates[index] = phrases[match.start, match.end - match.start]
            for gap in range(1 + (match.gaps[1, 0] != NONE)):
                start, end = match.gaps[gap, 0], match.gaps[gap, 1]
                estimates[index] += phrases[start, end - start]
    return estimates


@no_allocation_kernel
def score_rule_applications(
    scores: SentenceScores,
    word_ids: NDArray,
    sources: Ragged,
    targets: Ragged,
    links: NDArray,
    rule_ids: NDArray,
    matches: NDArray,
    match_of_row: NDArray,
    symbols: NDArray,
    values: NDArray,
) -> None:
    """Add to `values`[feature, row] the features of `rule_ids[row]` at `match_of_row[row]`.

    `word_ids` is the sentence in the rule table's ids. `sources`, `targets` and `links` are those
    of the table. `symbols` is SOURCE_SYMBOL[MAX_SOURCE_SYMBOLS] scratch space.
    """
    previous_match, size, phrase_score, unbalanced = NONE, 0, 0.0, 0.0
    first_gap = second_gap = 0
    for row, rule in enumerate(rule_ids):
        if match_of_row[row] != previous_match:
            previous_match = match_of_row[row]
            match = matches[previous_match]
            source = sources.values[sources.offsets[match.group] : sources.offsets[match.group + 1]]
            size = len(source)
            first_gap, second_gap = _locate_symbols(source, match, word_ids, symbols)
            phrase_score, unbalanced = scores.phrases[match.start, match.end - match.start], 0.0
            for gap in range(2):
                start, end = match.gaps[gap, 0], match.gaps[gap, 1]
                if start != NONE:
                    unbalanced += scores.unbalanced[start, end - start]
        values[PHRASE_SCORE, row], values[CUT_BRACKETS, row] = phrase_score, unbalanced
        for index in range(size):
            symbol = symbols[index]
            symbol.link_count, symbol.position_sum, symbol.context_gain = 0, 0, 0.0
        first = targets.offsets[rule]
        for position in range(targets.offsets[rule + 1] - first):
            word, mask = targets.values[first + position], int(links[first + position])
            if word < 0:
                mask = 1 << (first_gap if word == FIRST_GAP else second_gap)
            index = 0
            while mask:
                if mask & 1:
                    symbol = symbols[index]
                    symbol.link_count += 1
                    symbol.position_sum += position
                    if symbol.is_word:
                        symbol.context_gain += _get_context_gain(scores, symbol.start, word)
                mask, index = mask >> 1, index + 1
        _add_symbol_features(scores, symbols[:size], values, row)


@inline
def _locate_symbols(
    source: NDArray, match: Any, word_ids: NDArray, symbols: NDArray
) -> tuple[int, int]:
    """Set the token span of each source symbol, and return the indices of the two gaps."""
    start, first_gap, second_gap = match.start, 0, 0
    for index, symbol in enumerate(source):
        end = start + 1
        if index + 1 == len(source):
            end = match.end
        elif symbol < 0:
            end = match.gaps[FIRST_GAP - symbol, 1]
        elif is_type_symbol(symbol):
            # A match does not record where a name ends, so find where the next symbol starts.
            following = source[index + 1]
            if following < 0:
                end = match.gaps[FIRST_GAP - following, 0]
            elif not is_type_symbol(following):
                while word_ids[end] != following:
                    end += 1
        if symbol == FIRST_GAP:
            first_gap = index
        elif symbol < 0:
            second_gap = index
        symbols[index].start, symbols[index].end = start, end
        symbols[index].is_word = symbol >= 0 and not is_type_symbol(symbol)
        start = end
    return first_gap, second_gap


@inline
def _get_context_gain(scores: SentenceScores, token: int, target_word: int) -> float:
    for candidate in range(OTHER + 1, scores.candidates.shape[1]):
        if scores.candidates[token, candidate] == target_word:
            return scores.context_gains[token, candidate]
    return scores.context_gains[token, OTHER]


@inline
def _add_symbol_features(
    scores: SentenceScores, symbols: NDArray, values: NDArray, row: int
) -> None:
    for index, right in enumerate(symbols):
        if not right.link_count:
            values[UNLINKED_GAIN, row] += scores.context_gains[right.start, UNLINKED]
            values[UNLINKED_PRIOR, row] += scores.log_priors[right.start, UNLINKED]
            continue
        values[WORD_CHOICE, row] += right.context_gain / right.link_count
        for left in symbols[:index]:
            if left.position_sum * right.link_count > right.position_sum * left.link_count:
                for column in range(PAIR_FEATURE_COUNT):
                    values[column, row] += sum_crossing_pairs(
                        scores.pair_sums, left.start, left.end, right.start, right.end, column
                    )
