"""Rule table access for sparse feature kernels, with rule shapes and frequency bins."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, internal_kernel
from namt_core.ragged import Ragged
from namt_core.search.rule_table import RuleTable
from namt_core.sparse.keys import FIELD_BITS
from namt_core.text import Document

WORDS, GAP = 1, 2
"""Shape items for a run of words and for a gap. Feature functions may define items 3 to 7."""
_ITEM_BITS = 3
_MAX_FREQUENCY_BIN = 10


class RuleArrays(NamedTuple):
    """The arrays of a `RuleTable`, as a tuple that Numba kernels accept."""

    group_offsets: NDArray
    sources: Ragged
    targets: Ragged
    links: NDArray
    name_types: NDArray
    counts: NDArray

    @classmethod
    def from_table(cls, table: RuleTable) -> "RuleArrays":
        """Return views of the arrays of `table`."""
        return cls(*(getattr(table, name) for name in cls._fields))


@inline
def get_row_slice(rows: Ragged, index: int) -> slice:
    """Return the slice of row `index` in `rows.values` and in arrays parallel to it."""
    return slice(rows.offsets[index], rows.offsets[index + 1])


@internal_kernel
def find_rule_group(offsets: NDArray, rule: int, group_hint: int) -> int:
    """Return the index of the group that contains `rule`.

    Args:
        offsets: Group offsets of the rule table, shape (group_count + 1,).
        rule: Rule id.
        group_hint: Group to test before the binary search. Batches are ordered by group, so the
            previous rule's group usually matches.
    """
    if offsets[group_hint] <= rule < offsets[group_hint + 1]:
        return group_hint
    low, high = 0, len(offsets) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if offsets[middle] <= rule else (low, middle)
    return low


@inline
def extend_shape(shape: int, item: int) -> int:
    """Append `item` to the shape of one rule side.

    The empty shape is 0, and a shape holds up to nine items. Consecutive equal items are
    collapsed, except for gaps.
    """
    is_repeated = item != GAP and shape & ((1 << _ITEM_BITS) - 1) == item
    return (
        shape if is_repeated or shape >> (FIELD_BITS - _ITEM_BITS) else shape << _ITEM_BITS | item
    )


def decode_shape(shape: int, labels: Sequence[str]) -> list[str]:
    """Return the label of each item of `shape`. Item `i` has the label `labels[i - 1]`."""
    return [labels[int(digit) - 1] for digit in f"{shape:o}".lstrip("0")]


def describe_rule_type(source: int, target: int, extra_labels: Sequence[str] = ()) -> str:
    """Format two shapes as in `F-X -> X-E`. `extra_labels` names the items from 3 upward."""
    sides = (
        decode_shape(source, ["F", "X", *extra_labels]),
        decode_shape(target, ["E", "X", *extra_labels]),
    )
    return " -> ".join(map("-".join, sides))


@inline
def compute_frequency_bin(count: float) -> int:
    """Return the log2 bin of `count`. Counts can be fractional, so bin 0 covers [0, 0.5)."""
    index, upper_bound = 0, 0.5
    while index < _MAX_FREQUENCY_BIN and count >= upper_bound:
        index, upper_bound = index + 1, upper_bound * 2
    return index


def describe_frequency(index: int) -> str:
    """Format the count range of bin `index`, as in `4-8`."""
    low, high = 2.0 ** (index - 2) if index else 0, 2.0 ** (index - 1)
    return f"{low:g}+" if index == _MAX_FREQUENCY_BIN else f"{low:g}-{high:g}"


def get_main_topic(document: Document) -> int:
    """Return the index of the document's highest-weighted topic, or -1 without topics."""
    return -1 if document.topics is None else int(np.argmax(document.topics))
