"""The network's predictions for one sentence, as tables that score a rule in constant time."""

import math
import unicodedata
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, kernel
from namt_plugins.feature_functions.word_order.columns import (
    EXPECTED,
    FAR,
    NEAR,
    PAIR_FEATURE_COUNT,
    PUNCTUATION,
)
from namt_plugins.feature_functions.word_order.layers import MAX_SPAN, list_token_pairs
from namt_plugins.feature_functions.word_order.network import PHRASE, SWAP, Parameters, run_network
from namt_plugins.feature_functions.word_order.word_tables import UNLINKED, WordTables
from namt_toolkit.kernels.blas import limit_blas_threads

PAIR_WEIGHT = PAIR_FEATURE_COUNT
"""The last column of `SentenceScores.pair_sums`: the probability that both tokens are linked."""

_NEAR_DISTANCE = 3
_DEPTH_CHANGES = {"Ps": 1, "Pi": 1, "Pe": -1, "Pf": -1}
"""The Unicode categories of opening and closing brackets and quotation marks."""


class SentenceScores(NamedTuple):
    """Tables of float32. A span is indexed by [start, token count]."""

    pair_sums: NDArray
    """[start, token count, column]: each pair feature, summed over all token pairs of the span."""
    phrases: NDArray
    """The log-probability that the span is translated as a unit."""
    unbalanced: NDArray
    """1 if the span has a bracket or quotation mark without its partner."""
    candidates: NDArray
    """int32[token, candidate]: its candidate translations, as target ids of the rule table."""
    log_priors: NDArray
    """[token, candidate]: the log-probability without context."""
    context_gains: NDArray
    """[token, candidate]: the log-probability in context, minus `log_priors`."""


def score_sentence(
    tables: WordTables, parameters: Parameters, target_ids: NDArray, words: list[str], width: int
) -> SentenceScores:
    """Run the network on `words`, and tabulate the spans of up to `width` tokens.

    `width` is at least `MAX_SPAN`. `target_ids` maps `tables.target_words` to the rule table's ids.
    """
    attribute_ids, rows = tables.encode_words(words)
    candidates, log_priors = tables.candidates[rows], tables.log_priors[rows]
    with limit_blas_threads():
        outputs = run_network(parameters, attribute_ids[None], candidates, log_priors)
    log_probabilities = outputs.candidate_log_probabilities
    categories = [unicodedata.category(word) if len(word) == 1 else "" for word in words]
    depths = np.cumsum([0, *(_DEPTH_CHANGES.get(category, 0) for category in categories)])
    pair_sums, phrases = _tabulate_spans(
        outputs.pair_logits[0],
        list_token_pairs(len(words)),
        1 - np.exp(log_probabilities[:, UNLINKED]),
        np.array([category.startswith("P") for category in categories]),
        width,
    )
    # The network scores no longer span, so each takes the value of its first `MAX_SPAN` tokens.
    phrases[:, MAX_SPAN + 1 :] = phrases[:, MAX_SPAN, None]
    return SentenceScores(
        pair_sums,
        phrases,
        _find_unbalanced_spans(depths, width),
        target_ids[candidates],
        log_priors,
        log_probabilities - log_priors,
    )


@kernel
def _tabulate_spans(
    logits: NDArray,
    token_pairs: NDArray,
    link_probabilities: NDArray,
    is_punctuation: NDArray,
    width: int,
) -> tuple[NDArray, NDArray]:
    length = len(link_probabilities)
    sums = np.zeros((length + 1, width + 1, PAIR_WEIGHT + 1), np.float32)
    phrases = np.zeros((length + 1, width + 1), np.float32)
    for pair in range(len(token_pairs)):
        first, last = token_pairs[pair, 0], token_pairs[pair, 1]
        distance, logit = last - first, logits[pair, PHRASE]
        phrases[first, distance + 1] = min(logit, 0) - math.log1p(math.exp(-abs(logit)))
        if distance:
            values, logit = sums[first, distance + 1], logits[pair, SWAP]
            weight = values[PAIR_WEIGHT] = link_probabilities[first] * link_probabilities[last]
            values[NEAR if distance <= _NEAR_DISTANCE else FAR] = weight * logit
            values[EXPECTED] = weight / (1 + math.exp(-logit))
            values[PUNCTUATION] = (is_punctuation[first] or is_punctuation[last]) / distance
    for size in range(2, width + 1):
        for start in range(length - size + 1):
            for column in range(PAIR_WEIGHT + 1):
                sums[start, size, column] += (
                    sums[start, size - 1, column]
                    + sums[start + 1, size - 1, column]
                    - sums[start + 1, size - 2, column]
                )
    return sums, phrases


@kernel
def _find_unbalanced_spans(depths: NDArray, width: int) -> NDArray:
    """`depths` is the number of open brackets before each token, and at the end."""
    unbalanced = np.zeros((len(depths), width + 1), np.float32)
    for start in range(len(depths)):
        has_left = False
        for end in range(start + 1, min(len(depths), start + width + 1)):
            has_left |= depths[end] < depths[start]
            unbalanced[start, end - start] = has_left or depths[end] != depths[start]
    return unbalanced


@inline
def sum_crossing_pairs(
    sums: NDArray, start: int, left_end: int, right_start: int, end: int, column: int
) -> float:
    """Sum `column` over the pairs with a token in [start, left_end) and in [right_start, end)."""
    return (sums[start, end - start, column] - sums[start, right_start - start, column]) - (
        sums[left_end, end - left_end, column] - sums[left_end, right_start - left_end, column]
    )
