"""Ranks the translations of a sentence prefix by their score with a following word.

Most of the LM score delta of a join depends on the first word after it. Scoring that word once for
all items that begin with it leaves few pairs to build.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, internal_kernel
from namt_core.search.hashing import extend_hash
from namt_core.search.task import NONE
from namt_plugins.decoders.hiero.chart import get_priority
from namt_toolkit.kernels.heap import pack_key, pop_key, push_key, unpack_score
from namt_toolkit.lm.chart_state import (
    EMPTY_LEFT_STATE,
    get_first_word,
    prefetch_first_word,
    rescore_first_word,
)
from namt_toolkit.lm.query_cache import LmQueryCache

RANKING = np.dtype([("key", np.int64), ("start", np.int32), ("depth", np.float32)])
RANKING_CACHE_SIZE = 1 << 10
END_OF_LIST = np.iinfo(np.int64).min

# A cached ranking is reused if its depth is at most this much too small.
_DEPTH_SLACK = 0.5


class PrefixRankings(NamedTuple):
    """Cached rankings, stored consecutively and each terminated by `END_OF_LIST`."""

    cache: NDArray
    """RANKING[RANKING_CACHE_SIZE], direct-mapped by prefix cell and word."""
    entries: NDArray
    """int64 heap keys in descending order: a score, and an item's rank in the prefix cell."""
    entry_count: NDArray
    heap: NDArray


@inline
def clear_rankings(rankings: PrefixRankings) -> None:
    """Remove all rankings."""
    rankings.entry_count[0] = 0
    for cached in rankings.cache:
        cached.key = 0


@inline
def rank_prefixes_for_word(
    lm: LmQueryCache,
    rankings: PrefixRankings,
    items: NDArray,
    cube: Any,
    left: int,
    depth: float,
    beam: float,
) -> int:
    """Rank the cube's prefix items for the first word of the left state `left`.

    Items within `depth` of the best are rescored, and those then within `beam` of the best are
    retained.

    Returns:
        The start of the ranking in `rankings.entries`, or NONE if that array is full.
    """
    word = NONE if left == EMPTY_LEFT_STATE else get_first_word(lm, left)
    key = extend_hash(cube.start_first, word) | 1
    cached = rankings.cache[(key >> 1) & (RANKING_CACHE_SIZE - 1)]
    if cached.key != key or cached.depth + _DEPTH_SLACK < depth:
        end, min_score = cube.start_first + 1, get_priority(items[cube.start_first]) - depth
        while end < cube.end_first and get_priority(items[end]) >= min_score:
            end += 1
        if rankings.entry_count[0] + end - cube.start_first >= len(rankings.entries):
            return NONE
        cached.key, cached.start, cached.depth = key, rankings.entry_count[0], depth
        _add_ranking(lm, rankings, items[cube.start_first : end], left, beam)
    return cached.start


@internal_kernel
def _add_ranking(
    lm: LmQueryCache, rankings: PrefixRankings, prefixes: NDArray, left: int, beam: float
) -> None:
    for prefix in prefixes:
        prefetch_first_word(lm, prefix.right, left)
    heap, heap_size = rankings.heap, 0
    for rank, prefix in enumerate(prefixes):
        score = prefix.score + rescore_first_word(lm, prefix.right, left)
        if heap_size == 0 or score >= unpack_score(heap[0]) - beam:
            heap_size = push_key(heap, heap_size, pack_key(score, rank))
    offset, min_score = rankings.entry_count[0], unpack_score(heap[0]) - beam
    while heap_size and unpack_score(heap[0]) >= min_score:
        rankings.entries[offset] = heap[0]
        offset, heap_size = offset + 1, pop_key(heap, heap_size)
    rankings.entries[offset] = END_OF_LIST
    rankings.entry_count[0] = offset + 1
