"""Chart states: concatenates target fragments and computes the change in their LM score.

As in KenLM's `ChartState` (Heafield et al. 2011), a fragment is summarized by two integers, which
are also its recombination key. `right` is the id of its context. `left` is twice the id of its left
state, plus 1 if that is full: if preceding text cannot affect any word after the left state.

Preceding text adds only backoffs to the word that makes a left state full, whichever word it is, so
the state stores `ANY_WORD` instead. Mixtures and compiled models have no such decomposition, so
with them the word is stored.
"""

import numpy as np

from namt_core.jit import inline, internal_kernel
from namt_core.search.hashing import extend_hash
from namt_toolkit.lm.query_cache import (
    LmQueryCache,
    find_index_slot,
    pack_index_entry,
    unpack_node_id,
)
from namt_toolkit.lm.word_scoring import NO_CONTEXT, prefetch_word_score, score_word

EMPTY_LEFT_STATE = 0
"""The `left` of an empty fragment."""
LEFT_STATE_FULL = 1
"""The flag bit of `left`, and also the `left` of a fragment that begins the sentence."""
ANY_WORD = 0
_RIGHT_UNCHANGED = -1


@inline
def append_word(lm: LmQueryCache, left: int, right: int, word: int) -> tuple[float, int, int]:
    """Append a word key to a fragment. Return the word's score and the new `left` and `right`."""
    backoff_sum = lm.contexts[right].backoff
    if word == ANY_WORD:
        score, next_context, extends_left = backoff_sum, NO_CONTEXT, False
    else:
        score, next_context, extends_left = score_word(lm, right, word)
    if not left & LEFT_STATE_FULL:
        length = lm.left_states[left >> 1].length
        extends_left_state = extends_left and lm.contexts[right].length == length
        if extends_left_state and length == 0:
            score += lm.status[0].rest_cost
        stores_word = extends_left_state or lm.status[0].mixed
        left_state = _intern_left_state(
            lm, left >> 1, word if stores_word else ANY_WORD, score if stores_word else backoff_sum
        )
        is_full = not extends_left_state or length + 1 == lm.status[0].max_left_length
        left = 2 * left_state + is_full
    return score, left, next_context


@inline
def _intern_left_state(lm: LmQueryCache, prefix: int, word: int, score: float) -> int:
    prefix_state, status = lm.left_states[prefix], lm.status[0]
    hash_value = extend_hash(prefix_state.hash, word)
    slot = find_index_slot(lm.left_state_index, hash_value)
    if lm.left_state_index[slot] == 0:
        if status.left_states == len(lm.left_states):
            status.overflowed = True
            return prefix
        lm.left_state_index[slot] = pack_index_entry(hash_value, status.left_states)
        lm.left_states[status.left_states] = prefix_state
        node = lm.left_states[status.left_states]
        node.hash, node.length = hash_value, prefix_state.length + 1
        node.words[prefix_state.length], node.scores[prefix_state.length] = word, score
        status.left_states += 1
    return unpack_node_id(lm.left_state_index[slot])


@inline
def join_states(
    lm: LmQueryCache, left: int, right: int, next_left: int, next_right: int
) -> tuple[float, int, int]:
    """Concatenate two fragments. Return the score delta and the combined `left` and `right`."""
    if next_left == EMPTY_LEFT_STATE:
        return 0.0, left, right
    if left == EMPTY_LEFT_STATE:
        return 0.0, next_left, next_right
    is_full = left & LEFT_STATE_FULL
    # A left state that is not full contains the whole fragment, so it determines `right`.
    key = ((2 * right + LEFT_STATE_FULL if is_full else left) << 32) | next_left
    cached = lm.joins[(key * 0x2545F4914F6CDD1D >> 36) & (len(lm.joins) - 1)]
    if cached.key != key:
        cached.score_delta, cached.left, cached.right = _rescore_left_state(
            lm, left, right, next_left
        )
        cached.key = key
    return (
        float(cached.score_delta),
        left if is_full else cached.left,
        next_right if cached.right == _RIGHT_UNCHANGED else cached.right,
    )


@internal_kernel
def _rescore_left_state(
    lm: LmQueryCache, left: int, right: int, next_left: int
) -> tuple[float, int, int]:
    left_state = lm.left_states[next_left >> 1]
    score_delta = 0.0
    for index in range(left_state.length):
        score, left, right = append_word(lm, left, right, left_state.words[index])
        score_delta += np.float32(score) - left_state.scores[index]
        if left & LEFT_STATE_FULL and lm.contexts[right].length <= index + 1:
            return score_delta, left, _RIGHT_UNCHANGED
    return score_delta, left, _RIGHT_UNCHANGED if next_left & LEFT_STATE_FULL else right


@inline
def get_first_word(lm: LmQueryCache, left: int) -> int:
    """Return the first key of a nonempty fragment, which determines `rescore_first_word`."""
    return lm.left_states[left >> 1].words[0]


@inline
def prefetch_first_word(lm: LmQueryCache, context: int, left: int) -> None:
    """Prefetch the table entries that `rescore_first_word` will read."""
    if get_first_word(lm, left) != ANY_WORD:
        prefetch_word_score(lm, context, get_first_word(lm, left))


@inline
def rescore_first_word(lm: LmQueryCache, context: int, left: int) -> float:
    """Return the score delta of a fragment's first word when it follows `context`."""
    if left == EMPTY_LEFT_STATE:
        return 0.0
    return (
        append_word(lm, LEFT_STATE_FULL, context, get_first_word(lm, left))[0]
        - lm.left_states[left >> 1].scores[0]
    )
