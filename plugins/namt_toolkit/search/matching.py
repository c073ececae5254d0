"""Matches the source sides of a rule table against a sentence."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, no_allocation_kernel
from namt_core.search.hashing import EMPTY_HASH, extend_hash, hash_to_slot
from namt_core.search.rule_index import FIRST_GROUP, FREE, find_slot
from namt_core.search.rule_table import FIRST_GAP
from namt_core.search.task import MATCH, NONE
from namt_toolkit.kernels.intrinsics import prefetch_item

TOKEN = np.dtype(
    [
        ("word", np.int32),  # NONE if no stored rule may match it
        ("limit", np.int32),  # maximum end of a match that starts here
        ("slot", np.int32),  # the name slot that starts here, or NONE
        ("is_wall", np.bool_),  # blocks reordering, as Moses's <wall/>
        ("is_required", np.bool_),  # a negator, part of a name, or forced: must not be deleted
    ],
    align=True,
)

NAME_SLOT = np.dtype(
    [("end", np.int32), ("symbol", np.int32), ("first_filler", np.int32), ("end_filler", np.int32)]
)
"""A name that a rule's type symbol can match, with its range of `Lattice.fillers`."""


_PARTIAL = np.dtype([("hash", np.int64), ("after_gap", np.bool_), ("match", MATCH)], align=True)


def find_matches(index: NDArray, tokens: NDArray, slots: NDArray, max_span: int) -> NDArray:
    """Return all MATCH records, sorted by start. Their option ranges are uninitialized.

    Args:
        index: `RuleTable.index`.
        tokens: TOKEN[token_count].
        slots: NAME_SLOT[name_count].
        max_span: The maximum number of tokens per match.
    """
    capacity = 128 * len(tokens)
    # The search is depth first. Each symbol pushes at most a word, a name and one entry per gap
    # length.
    pending = np.empty((max_span + 2) ** 2, _PARTIAL)
    while True:
        matches = np.empty(capacity, MATCH)
        match_count = _collect_matches(index, tokens, slots, pending, matches)
        if match_count <= capacity:
            return matches[:match_count]
        capacity = match_count


@no_allocation_kernel
def find_word_group(index: NDArray, word: int) -> int:
    """Return the group whose source side is only the word id `word`, or NONE."""
    code = index[find_slot(index, extend_hash(EMPTY_HASH, word))].group
    return code - FIRST_GROUP if code >= FIRST_GROUP else NONE


@no_allocation_kernel
def _collect_matches(
    index: NDArray, tokens: NDArray, slots: NDArray, pending: NDArray, matches: NDArray
) -> int:
    match_count = 0
    # The last record holds the partial match that is being extended.
    current = pending[len(pending) - 1]
    for start in range(len(tokens)):
        _init_partial(pending[0], start)
        pending_count, limit = 1, tokens[start].limit
        while pending_count:
            pending_count -= 1
            pending[len(pending) - 1] = pending[pending_count]
            position = current.match.end
            if current.match.group != NONE:
                if match_count < len(matches):
                    matches[match_count] = current.match
                match_count += 1
            if position >= limit:
                continue
            token = tokens[position]
            if token.word != NONE:
                pending_count = _extend_partial(
                    index, tokens, pending, pending_count, token.word, position + 1, position + 1
                )
            if token.slot != NONE and current.match.slots[1] == NONE:
                slot, previous_count = slots[token.slot], pending_count
                pending_count = _extend_partial(
                    index,
                    tokens,
                    pending,
                    pending_count,
                    slot.symbol,
                    slot.end,
                    min(slot.end, limit),
                )
                if pending_count > previous_count:
                    pending[previous_count].match.slots[int(current.match.slots[0] != NONE)] = (
                        token.slot
                    )
            if not current.after_gap and current.match.gaps[1, 0] == NONE:
                gap, previous_count = int(current.match.gaps[0, 0] != NONE), pending_count
                pending_count = _extend_partial(
                    index, tokens, pending, pending_count, FIRST_GAP - gap, position + 1, limit
                )
                for partial in pending[previous_count:pending_count]:
                    partial.match.gaps[gap, 0], partial.match.gaps[gap, 1] = (
                        position,
                        partial.match.end,
                    )
    return match_count


@inline
def _init_partial(partial: Any, start: int) -> None:
    partial.hash, partial.after_gap = EMPTY_HASH, False
    match = partial.match
    match.start, match.end, match.group = start, start, NONE
    for index in range(2):
        match.gaps[index, 0], match.gaps[index, 1], match.slots[index] = NONE, NONE, NONE


@inline
def _extend_partial(
    index: NDArray,
    tokens: NDArray,
    pending: NDArray,
    pending_count: int,
    symbol: int,
    first_end: int,
    last_end: int,
) -> int:
    """If a rule continues with `symbol`, push a match per end. Return the new stack size."""
    current = pending[len(pending) - 1]
    hash_value = extend_hash(current.hash, symbol)
    code = index[find_slot(index, hash_value)].group
    if code == FREE:
        return pending_count
    if symbol >= 0:
        next_gap = FIRST_GAP - int(current.match.gaps[0, 0] != NONE)
        _prefetch_extension(index, hash_value, next_gap)
    for end in range(first_end, last_end + 1):
        pending[pending_count] = current
        partial = pending[pending_count]
        partial.hash, partial.after_gap = hash_value, symbol < 0
        partial.match.end = end
        partial.match.group = code - FIRST_GROUP if code >= FIRST_GROUP else NONE
        pending_count += 1
        if end < len(tokens):
            _prefetch_extension(index, hash_value, tokens[end].word)
    return pending_count


@inline
def _prefetch_extension(index: NDArray, hash_value: int, symbol: int) -> None:
    prefetch_item(index, hash_to_slot(extend_hash(hash_value, symbol), len(index)))
