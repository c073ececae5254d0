"""Stateless batch scoring of short continuations with an n-gram model."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, internal_kernel, kernel
from namt_core.ragged import Ragged
from namt_core.search.hashing import EMPTY_HASH, extend_hash
from namt_core.search.ngram_table import MAX_ORDER
from namt_core.search.rule_index import compute_prefix_hashes
from namt_core.vocabulary import START_WORD, UNKNOWN_WORD, hash_word
from namt_toolkit.lm.tables import ABSENT, lookup_ngram, prefetch_ngram

_UNKNOWN_KEY = hash_word(UNKNOWN_WORD)
_PREFETCH_DISTANCE = 4
_PREFETCH_ORDER = 4
CONTEXT_LENGTH = MAX_ORDER - 1


def create_start_context() -> NDArray:
    """Return the int64[1, `CONTEXT_LENGTH`] context of `START_WORD`, left-padded with zeros."""
    suffixes = [[0] * length + [hash_word(START_WORD)] for length in range(CONTEXT_LENGTH)]
    rows = Ragged.from_rows(suffixes, np.int64)
    return compute_prefix_hashes(rows)[None, rows.offsets[1:] - 1]


@kernel
def score_continuations(
    tables: NDArray, contexts: NDArray, continuations: Ragged, choices: NDArray
) -> tuple[NDArray, NDArray]:
    """Score continuation `choices[i]` after `contexts[i]`, for each row i.

    Args:
        tables: N-gram table descriptors, of which the first is used.
        contexts: int64 [row, `CONTEXT_LENGTH`]. Column i is the hash of the last i + 1 symbols.
        continuations: The symbol hashes of each continuation.
        choices: [row] indices into `continuations`.

    Returns:
        The float64 log-probabilities, and the updated contexts.
    """
    scores = np.zeros(len(choices))
    next_contexts, ahead_contexts = contexts.copy(), contexts.copy()
    for ahead in range(len(choices) + _PREFETCH_DISTANCE):
        if ahead < len(choices):
            _prefetch_continuation(tables[0], ahead_contexts, ahead, continuations, choices[ahead])
        row = ahead - _PREFETCH_DISTANCE
        if row >= 0:
            scores[row] = _score_continuation(
                tables[0], next_contexts, row, continuations, choices[row]
            )
    return scores, next_contexts


@inline
def _append_symbol(contexts: NDArray, row: int, key: int) -> None:
    for column in range(CONTEXT_LENGTH - 1, 0, -1):
        contexts[row, column] = extend_hash(contexts[row, column - 1], key)
    contexts[row, 0] = extend_hash(EMPTY_HASH, key)


@internal_kernel
def _prefetch_continuation(
    table: Any, contexts: NDArray, row: int, continuations: Ragged, choice: int
) -> None:
    for index in range(continuations.offsets[choice], continuations.offsets[choice + 1]):
        _append_symbol(contexts, row, continuations.values[index])
        for column in range(1, _PREFETCH_ORDER):
            prefetch_ngram(table, contexts[row, column])


@internal_kernel
def _score_continuation(
    table: Any, contexts: NDArray, row: int, continuations: Ragged, choice: int
) -> float:
    score = 0.0
    for index in range(continuations.offsets[choice], continuations.offsets[choice + 1]):
        score += _score_symbol(table, contexts[row], continuations.values[index])
        _append_symbol(contexts, row, continuations.values[index])
    return score


@internal_kernel
def _score_symbol(table: Any, context: NDArray, key: int) -> float:
    flags, score, _ = lookup_ngram(table, extend_hash(EMPTY_HASH, key))
    matching = flags != ABSENT
    if not matching:
        score = lookup_ngram(table, extend_hash(EMPTY_HASH, _UNKNOWN_KEY))[1]
    for column in range(CONTEXT_LENGTH):
        hash_value = context[column]
        if matching:
            flags, probability, _ = lookup_ngram(table, extend_hash(hash_value, key))
            matching = flags != ABSENT
            if matching:
                score = probability
                continue
        flags, _, backoff = lookup_ngram(table, hash_value)
        if flags == ABSENT:
            break
        score += backoff
    return score
