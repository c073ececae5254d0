"""Lazy k-best extraction of distinct translations (Huang and Chiang 2005).

Each node retains only derivations with distinct yields, so duplicates are removed at the lowest
node where they occur.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, internal_kernel, no_allocation_kernel
from namt_core.search.hashing import extend_hash, next_slot
from namt_core.search.hypergraph import Forest
from namt_core.search.rule_table import FIRST_GAP
from namt_core.search.task import NONE, TranslationOptions
from namt_toolkit.search.options import write_target_symbols

UNRESOLVED = -2
_BASE = 0x5851F42D4C957F2D

DERIVATION = np.dtype(
    [
        ("score", np.float64),
        ("hash", np.int64),  # polynomial hash of its yield
        ("shift", np.int64),  # the base to the power of its length; 0 until it is hashed
        ("edge", np.int32),
        ("first", np.int32),  # derivations of the edge's two nodes
        ("second", np.int32),
        ("best", np.int32),  # the best derivation of its node
        ("successor", np.int32),  # the node's next distinct derivation
        ("heap_left", np.int32),
        ("heap_right", np.int32),
        # Only in a node's best derivation:
        ("heap", np.int32),  # a skew heap of the node's candidates
        ("popped", np.int32),  # the candidate whose neighbors are not queued yet
    ],
    align=True,
)


class KBestState(NamedTuple):
    """The working arrays of one extraction. Explicit stacks replace recursion."""

    edges: NDArray
    derivations: NDArray
    derivation_count: NDArray
    best_of_node: NDArray
    yield_hashes: NDArray
    successor_stack: NDArray
    hash_stack: NDArray


def extract_kbest(
    forest: Forest, option_table: TranslationOptions, nbest_size: int
) -> tuple[NDArray, NDArray]:
    """Return the DERIVATION records, and the indices of the root's best by descending score."""
    capacity = (
        1
        << (
            8 * len(option_table.tokens) + 64 if nbest_size == 1 else 8192 + 64 * nbest_size
        ).bit_length()
    )
    roots = np.empty(nbest_size, np.int64)
    while True:
        state = KBestState(
            forest.edges,
            np.empty(capacity, DERIVATION),
            np.zeros(1, np.int64),
            np.full(len(forest.edges), NONE, np.int32),
            np.zeros(2 * capacity, np.int64),
            np.empty(capacity, np.int32),
            np.empty(capacity, np.int32),
        )
        root_count = _enumerate_derivations(state, option_table, forest.root, roots)
        if root_count:
            return state.derivations, roots[:root_count]
        capacity *= 4


@no_allocation_kernel
def _enumerate_derivations(
    state: KBestState, option_table: TranslationOptions, root: int, roots: NDArray
) -> int:
    """Fill `roots` and return their count, or 0 if `state` is too small."""
    derivation = _get_best_derivation(state, root)
    if not _hash_yield(state, option_table, derivation):
        return 0
    for rank in range(len(roots)):
        roots[rank] = derivation
        if rank + 1 < len(roots):
            if not _find_successor(state, option_table, derivation):
                return 0
            derivation = state.derivations[derivation].successor
            if derivation == NONE:
                return rank + 1
    return len(roots)


@inline
def _is_full(state: KBestState) -> bool:
    return state.derivation_count[0] + 2 >= len(state.derivations)


@inline
def _add_derivation(
    state: KBestState, edge: int, score: float, first: int, second: int, best: int
) -> int:
    index = state.derivation_count[0]
    state.derivation_count[0] += 1
    record = state.derivations[index]
    record.edge, record.score, record.first, record.second = edge, score, first, second
    record.best, record.shift = index if best == NONE else best, 0
    record.successor, record.heap, record.popped = UNRESOLVED, UNRESOLVED, index
    record.heap_left, record.heap_right = NONE, NONE
    return index


@inline
def _get_best_derivation(state: KBestState, node: int) -> int:
    if node == NONE:
        return NONE
    if state.best_of_node[node] == NONE:
        score = state.edges[node].score
        state.best_of_node[node] = _add_derivation(state, node, score, UNRESOLVED, UNRESOLVED, NONE)
    return state.best_of_node[node]


@internal_kernel
def _hash_yield(state: KBestState, option_table: TranslationOptions, target: int) -> bool:
    """Resolve a derivation's descendants and hash its yield. Return False on overflow."""
    records, stack = state.derivations, state.hash_stack
    stack[0], depth = target, 1
    while depth:
        if _is_full(state):
            return False
        record = records[stack[depth - 1]]
        edge = state.edges[record.edge]
        if record.first == UNRESOLVED:
            record.first, record.second = (
                _get_best_derivation(state, edge.first),
                _get_best_derivation(state, edge.second),
            )
        previous_depth = depth
        for child in (record.first, record.second):
            if child != NONE and records[child].shift == 0:
                stack[depth] = child
                depth += 1
        if depth > previous_depth:
            continue
        depth -= 1
        hash_value, shift = 0, 1
        length = (
            2
            if edge.option == NONE
            else write_target_symbols(option_table, option_table.options[edge.option])
        )
        for position in range(length):
            word = (
                FIRST_GAP - position if edge.option == NONE else option_table.symbols[position].word
            )
            child = record.first if word == FIRST_GAP else record.second
            if word >= 0:
                hash_value, shift = hash_value * _BASE + extend_hash(0, word), shift * _BASE
            elif child != NONE:
                hash_value = hash_value * records[child].shift + records[child].hash
                shift *= records[child].shift
        record.hash, record.shift = hash_value, shift
    return True


@internal_kernel
def _merge_heaps(records: NDArray, first_heap: int, second_heap: int) -> int:
    """Merge two skew heaps."""
    root, parent = NONE, NONE
    while first_heap != NONE or second_heap != NONE:
        if first_heap == NONE or (
            second_heap != NONE and records[second_heap].score > records[first_heap].score
        ):
            first_heap, second_heap = second_heap, first_heap
        if parent == NONE:
            root = first_heap
        else:
            records[parent].heap_left = first_heap
        if second_heap == NONE:
            break
        parent, first_heap = first_heap, records[first_heap].heap_right
        records[parent].heap_right = records[parent].heap_left
    return root


@inline
def _push_candidate(
    state: KBestState, best: int, edge: int, score: float, first: int, second: int
) -> None:
    head = state.derivations[best]
    candidate = _add_derivation(state, edge, score, first, second, best)
    head.heap = _merge_heaps(state.derivations, head.heap, candidate)


@inline
def _insert_yield(state: KBestState, derivation: int) -> bool:
    """Record the derivation's yield, and return whether it is new for its node."""
    record = state.derivations[derivation]
    key = extend_hash(record.best, record.hash) | 1
    slot = (key >> 1) & (len(state.yield_hashes) - 1)
    while state.yield_hashes[slot] != 0 and state.yield_hashes[slot] != key:
        slot = next_slot(slot, len(state.yield_hashes))
    is_new = state.yield_hashes[slot] == 0
    state.yield_hashes[slot] = key
    return is_new


@inline
def _push_alternatives(state: KBestState, best: int) -> bool:
    state.derivations[best].heap = NONE
    _insert_yield(state, best)
    edge = state.edges[state.derivations[best].edge].alternative
    while edge != NONE and not _is_full(state):
        _push_candidate(state, best, edge, state.edges[edge].score, UNRESOLVED, UNRESOLVED)
        edge = state.edges[edge].alternative
    return not _is_full(state)


@inline
def _push_neighbors(state: KBestState, popped: int) -> int:
    """Queue the next-best neighbors and return NONE, or return a child with no successor yet."""
    records = state.derivations
    record = records[popped]
    # The first child advances only while the second is at its best, so each candidate is generated
    # once.
    second: Any = np.int64(record.second)
    first: Any = record.first if second == NONE or records[second].best == second else NONE
    for child in (first, second):
        if child != NONE and records[child].successor == UNRESOLVED:
            return child
    for is_first, child in ((True, first), (False, second)):
        if child != NONE and records[child].successor != NONE:
            next_child = records[child].successor
            score = record.score - records[child].score + records[next_child].score
            children = (next_child, record.second) if is_first else (record.first, next_child)
            _push_candidate(state, record.best, record.edge, score, children[0], children[1])
    return NONE


@internal_kernel
def _find_successor(state: KBestState, option_table: TranslationOptions, target: int) -> bool:
    """Resolve the successor of a node's last known derivation. Return False on overflow."""
    records, stack = state.derivations, state.successor_stack
    stack[0], depth = target, 1
    while depth:
        last = records[stack[depth - 1]]
        head = records[last.best]
        if _is_full(state) or (
            head.heap == UNRESOLVED and not _push_alternatives(state, last.best)
        ):
            return False
        pending_child = _push_neighbors(state, head.popped)
        if pending_child != NONE:
            stack[depth] = pending_child
            depth += 1
        elif head.heap == NONE:
            last.successor = NONE
            depth -= 1
        else:
            popped = head.popped = head.heap
            head.heap = _merge_heaps(records, records[popped].heap_left, records[popped].heap_right)
            if not _hash_yield(state, option_table, popped):
                return False
            if _insert_yield(state, popped):
                last.successor = popped
                depth -= 1
    return True
