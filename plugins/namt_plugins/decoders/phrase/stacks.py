"""Hypotheses, and the stacks that recombine, prune and group them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline
from namt_core.search.hashing import extend_hash, next_slot
from namt_core.search.task import NONE
from namt_toolkit.kernels.heap import pack_key, pop_key, push_key, unpack_index
from namt_toolkit.search.edges import recombine_edge, set_edge

HYPOTHESIS = np.dtype(
    [
        ("score", np.float64),
        ("future", np.float64),
        ("bits", np.int64),
        ("gap", np.int32),
        ("start", np.int32),  # of its last phrase
        ("end", np.int32),
        ("option", np.int32),  # its last phrase, or NONE
        ("context", np.int32),
        ("node", np.int32),
        ("next", np.int32),  # the next best of its group, or NONE
    ],
    align=True,
)
"""A partial translation. Those of a stack with equal coverage and end form a group, and have the
same extensions.
"""

STACK = np.dtype([("first", np.int32), ("end", np.int32)])
"""A range of `groups`, best first."""
RECOMBINATION_ENTRY = np.dtype([("key", np.int64), ("generation", np.int32), ("index", np.int32)])
COUNTS = np.dtype(
    [(name, np.int64) for name in ("hypotheses", "groups", "edges", "new_count", "generation")]
)


class StackStorage(NamedTuple):
    """The hypotheses and hypergraph of one sentence: arrays of this module's record types."""

    counts: NDArray
    stacks: NDArray
    """Two per number of covered tokens. Hypotheses of the second end in an inserted word."""
    groups: NDArray
    """int32: the index of the best hypothesis of each group."""
    hypotheses: NDArray
    edges: NDArray
    leaves: NDArray
    """Each option's node, or NONE."""
    # For the stack being filled:
    new_hypotheses: NDArray
    recombination_table: NDArray
    heap: NDArray


@inline
def add_edge(storage: StackStorage, score: float, option: int, first: int, second: int) -> int:
    """Append an edge to the hypergraph, and return its index."""
    counts = storage.counts[0]
    set_edge(storage.edges[counts.edges], score, option, first, second)
    counts.edges += 1
    return counts.edges - 1


@inline
def _find_entry(storage: StackStorage, key: int) -> Any:
    """Return the entry for `key` in the current generation. A new entry has the index NONE."""
    generation, slot = storage.counts[0].generation, key & (len(storage.recombination_table) - 1)
    while (
        storage.recombination_table[slot].generation == generation
        and storage.recombination_table[slot].key != key
    ):
        slot = next_slot(slot, len(storage.recombination_table))
    entry = storage.recombination_table[slot]
    if entry.generation != generation:
        entry.key, entry.generation, entry.index = key, generation, NONE
    return entry


@inline
def _hash_group(hypothesis: Any) -> int:
    return extend_hash(extend_hash(0, hypothesis.bits), (hypothesis.gap << 32) | hypothesis.end)


@inline
def get_scratch_hypothesis(storage: StackStorage) -> Any:
    """Return the record to fill in before calling `add_hypothesis`."""
    return storage.new_hypotheses[storage.counts[0].new_count]


@inline
def add_hypothesis(
    storage: StackStorage, previous: Any, option: int, reordering_state: int
) -> None:
    """Add or recombine the scratch hypothesis, which extends `previous` with `option`."""
    counts, hypothesis = storage.counts[0], get_scratch_hypothesis(storage)
    if storage.leaves[option] == NONE:
        storage.leaves[option] = add_edge(storage, 0.0, option, NONE, NONE)
    edge = add_edge(storage, hypothesis.score, NONE, previous.node, storage.leaves[option])
    key = extend_hash(extend_hash(_hash_group(hypothesis), hypothesis.context), reordering_state)
    entry = _find_entry(storage, key)
    if entry.index == NONE:
        entry.index, hypothesis.node = counts.new_count, NONE
        counts.new_count += 1
    retained = storage.new_hypotheses[entry.index]
    retained.node = recombine_edge(storage.edges, retained.node, edge)
    retained.score = storage.edges[retained.node].score


@inline
def finalize_stack(storage: StackStorage, stack: int, threshold: float) -> None:
    """Store the new hypotheses that reach `threshold` in `stack`, sorted and grouped."""
    counts, heap_size = storage.counts[0], 0
    for index in range(counts.new_count):
        total = storage.new_hypotheses[index].score + storage.new_hypotheses[index].future
        if total >= threshold:
            heap_size = push_key(storage.heap, heap_size, pack_key(total, index))
    counts.generation += 1
    storage.stacks[stack].first = counts.groups
    while heap_size:
        storage.hypotheses[counts.hypotheses] = storage.new_hypotheses[
            unpack_index(storage.heap[0])
        ]
        heap_size = pop_key(storage.heap, heap_size)
        storage.hypotheses[counts.hypotheses].next = NONE
        last = _find_entry(storage, _hash_group(storage.hypotheses[counts.hypotheses]))
        if last.index == NONE:
            storage.groups[counts.groups] = counts.hypotheses
            counts.groups += 1
        else:
            storage.hypotheses[last.index].next = counts.hypotheses
        last.index = counts.hypotheses
        counts.hypotheses += 1
    storage.stacks[stack].end = counts.groups
    counts.new_count, counts.generation = 0, counts.generation + 1
