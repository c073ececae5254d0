"""One thread's language model query cache: interned states and memoized scores.

State ids depend on earlier queries. They may be compared for equality, but must never determine an
order.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline
from namt_core.search.compiled_lm import MAX_ORDER
from namt_core.search.hashing import next_slot

CONTEXT = np.dtype(
    [
        ("hash", np.int64),
        ("backoff", np.float64),  # weighted sum of the backoffs of all its suffixes
        ("backoff_context", np.int32),  # the context without its first word
        ("last", np.int32),  # the context that consists of its last word
        ("length", np.int32),
    ],
    align=True,
)
"""A right state: the longest suffix of a text that any model can extend. Id 0 is empty."""

CONTEXT_IN_TABLE = np.dtype(
    [("hash", np.int64), ("backoff", np.float32), ("present", np.bool_)], align=True
)
"""A context in one table, with out-of-vocabulary words mapped to `UNKNOWN_WORD`.

For a `CompiledLm`, `hash` is the key of the context's first word. Following `backoff_context` then
yields all its keys, so n-gram models need not store them.
"""

LEFT_STATE = np.dtype(
    [
        ("hash", np.int64),
        ("length", np.int32),
        ("scores", np.float32, MAX_ORDER - 1),
        ("words", np.int64, MAX_ORDER - 1),
    ],
    align=True,
)
"""The first words of a fragment, with the scores that preceding text may change."""

WORD_SCORE = np.dtype([("key", np.int64), ("score", np.float32), ("packed_state", np.int32)])
"""A memoized query. `packed_state` is twice the next context, plus 1 if it extends left."""
JOIN = np.dtype(
    [("key", np.int64), ("score_delta", np.float32), ("left", np.int32), ("right", np.int32)],
    align=True,
)
RULE_STATES = np.dtype(
    [
        ("key", np.int64),
        ("score", np.float32),
        ("swapped", np.bool_),  # the second gap comes first
        ("left", np.int32, 3),
        ("right", np.int32, 3),
    ],
    align=True,
)
"""The chart states of a rule's terminal segments before, between and after its gaps."""

STATUS = np.dtype(
    [
        ("contexts", np.int64),
        ("left_states", np.int64),
        ("max_left_length", np.int64),
        ("rest_cost", np.float64),
        ("context_keys", np.int64, MAX_ORDER - 1),  # argument buffer for compiled models
        ("mixed", np.bool_),  # a word's score cannot be split into backoffs and a probability
        ("overflowed", np.bool_),
    ],
    align=True,
)

MAX_CAPACITY = 1 << 24
_ID_MASK = MAX_CAPACITY - 1
_JOIN_CACHE_SIZE = 1 << 11
"""A join rarely recurs after its span is complete, so this table can fit the CPU cache."""

_FIRST_WORD_REST_COST = 2.0
"""Rest cost (natural log) of a first word without left context.

It is subtracted once the context is known, so that fragments are comparable however many joins they
have left.
"""


class LmQueryCache(NamedTuple):
    """The arrays that LM kernels take as their first argument.

    Attributes:
        tables: TABLE[table_count].
        status: STATUS[1]: allocation counts, constants and the overflow flag.
        contexts: CONTEXT[capacity].
        contexts_in_tables: CONTEXT_IN_TABLE[capacity, table_count].
        context_index: int64[2 * capacity], a hash index of `contexts`.
        left_states: LEFT_STATE[capacity].
        left_state_index: int64[2 * capacity], a hash index of `left_states`.
        word_scores: WORD_SCORE[capacity].
        joins: JOIN records.
        rule_states: RULE_STATES[capacity // 8].
    """

    tables: NDArray
    status: NDArray
    contexts: NDArray
    contexts_in_tables: NDArray
    context_index: NDArray
    left_states: NDArray
    left_state_index: NDArray
    # These caches are direct-mapped: a new entry evicts the previous one in its slot.
    word_scores: NDArray
    joins: NDArray
    rule_states: NDArray


def create_query_cache(tables: NDArray, order: int, capacity: int) -> LmQueryCache:
    """Allocate a cache for `capacity` (a power of two) contexts and as many left states."""
    mixed = not tables["is_standalone"].all() or tables["function"].any()
    rest_cost = _FIRST_WORD_REST_COST * tables["weight"][tables["ends_mixture"]].sum()
    return LmQueryCache(
        tables,
        np.array([(1, 1, max(order - 1, 1), rest_cost, 0, mixed, False)], STATUS),
        np.zeros(capacity, CONTEXT),
        np.zeros((capacity, len(tables)), CONTEXT_IN_TABLE),
        np.zeros(2 * capacity, np.int64),
        np.zeros(capacity, LEFT_STATE),
        np.zeros(2 * capacity, np.int64),
        np.zeros(capacity, WORD_SCORE),
        np.zeros(_JOIN_CACHE_SIZE, JOIN),
        np.zeros(capacity // 8, RULE_STATES),
    )


def clear_cache(cache: LmQueryCache) -> None:
    """Remove all entries, which invalidates every state id."""
    for array in (
        cache.context_index,
        cache.left_state_index,
        cache.word_scores,
        cache.joins,
        cache.rule_states,
    ):
        array.view(np.uint8).fill(0)
    cache.status[["contexts", "left_states", "overflowed"]] = (1, 1, False)


@inline
def find_index_slot(index: NDArray, hash_value: int) -> int:
    """Return the slot of the node with this hash, or the free slot for it."""
    slot = hash_value & (len(index) - 1)
    while index[slot] != 0 and index[slot] & ~_ID_MASK != hash_value & ~_ID_MASK:
        slot = next_slot(slot, len(index))
    return slot


@inline
def pack_index_entry(hash_value: int, node_id: int) -> int:
    """Combine the id with the high bits of the hash, so that probing reads no node."""
    return hash_value & ~_ID_MASK | node_id


@inline
def unpack_node_id(entry: int) -> int:
    """Return the id that `pack_index_entry` stored."""
    return entry & _ID_MASK
