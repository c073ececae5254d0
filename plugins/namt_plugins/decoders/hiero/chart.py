"""The chart, and hypothesis recombination within a cell."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline
from namt_core.search.hashing import next_slot
from namt_core.search.task import NONE
from namt_plugins.decoders.hiero.boundaries import Boundaries
from namt_toolkit.kernels.bucket_queue import BucketQueue
from namt_toolkit.kernels.heap import pack_key, pop_key, push_key, unpack_index
from namt_toolkit.search.edges import recombine_edge, set_edge

PRUNING = np.dtype(
    [
        ("beam", np.float64),
        ("outside_weight", np.float64),
        ("glue", np.float64),
        ("pop_limit", np.int64),
        ("glue_pop_limit", np.int64),
        ("items", np.int64),  # the number in use
        ("edges", np.int64),
    ]
)
ITEM = np.dtype(
    [
        ("score", np.float64),
        ("heuristic", np.float32),  # the estimated LM gain at its boundaries
        ("left", np.int32),
        ("right", np.int32),
        ("node", np.int32),
    ]
)
CELL = np.dtype([("first", np.int32), ("end", np.int32)])
"""A range of `Chart.items`, by descending priority."""
CUBE = np.dtype(
    [
        ("end_option", np.int32),
        ("end_first", np.int32),
        ("end_second", np.int32),
        ("start_first", np.int32),
        ("start_second", np.int32),
    ]
)
CANDIDATE = np.dtype(
    [(name, np.int32) for name in ("cube", "option", "first", "second", "ranking_entry")]
)
"""An option and the items for its gaps.

If `option` is NONE, the two items are glued, and `ranking_entry` is the index of the first in
`PrefixRankings.entries`.
"""
RECOMBINATION_ENTRY = np.dtype([("cell", np.int32), ("item", np.int32)])


class Chart(NamedTuple):
    """The search state of one sentence: arrays of this module's record types."""

    pruning: NDArray
    cells: NDArray
    """The spans, indexed by `get_cell_index`, and then one cell per sentence prefix."""
    items: NDArray
    edges: NDArray
    boundaries: Boundaries
    # For the cell being filled:
    cubes: NDArray
    candidates: NDArray
    queue: BucketQueue
    heap: NDArray
    new_items: NDArray
    recombination_table: NDArray


@inline
def get_priority(item: Any) -> float:
    """Return the value by which ITEM records are sorted and pruned."""
    return float(item.score + item.heuristic)


@inline
def add_hypothesis(
    chart: Chart,
    cell: int,
    item_count: int,
    candidate: Any,
    score: float,
    heuristic: float,
    left: int,
    right: int,
) -> int:
    """Add an edge to the item with the state (`left`, `right`). Return the new item count."""
    pruning, mask = chart.pruning[0], len(chart.recombination_table) - 1
    first = NONE if candidate.first == NONE else chart.items[candidate.first].node
    second = NONE if candidate.second == NONE else chart.items[candidate.second].node
    set_edge(chart.edges[pruning.edges], score, candidate.option, first, second)
    slot = ((left * 0x9E3779B1 + right) * 0x85EBCA6B >> 24) & mask
    while chart.recombination_table[slot].cell == cell:
        item = chart.new_items[chart.recombination_table[slot].item]
        if item.left == left and item.right == right:
            break
        slot = next_slot(slot, len(chart.recombination_table))
    entry = chart.recombination_table[slot]
    if entry.cell != cell:
        entry.cell, entry.item = cell, item_count
        item = chart.new_items[item_count]
        item.heuristic, item.left, item.right, item.node = heuristic, left, right, NONE
        item_count += 1
    item = chart.new_items[entry.item]
    item.node = recombine_edge(chart.edges, item.node, pruning.edges)
    item.score = chart.edges[item.node].score
    pruning.edges += 1
    return item_count


@inline
def store_items(chart: Chart, cell: int, item_count: int, threshold: float) -> None:
    """Move the new items that reach `threshold` into `cell`, by descending priority."""
    pruning, heap_size = chart.pruning[0], 0
    for index in range(item_count):
        priority = get_priority(chart.new_items[index])
        if priority >= threshold:
            heap_size = push_key(chart.heap, heap_size, pack_key(priority, index))
    chart.cells[cell].first = pruning.items
    while heap_size:
        chart.items[pruning.items] = chart.new_items[unpack_index(chart.heap[0])]
        pruning.items += 1
        heap_size = pop_key(chart.heap, heap_size)
    chart.cells[cell].end = pruning.items
