"""An approximate priority queue with constant-time operations, unlike a heap.

Candidates are ordered to within a bucket's width, which is far below the error of their estimates.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline
from namt_core.search.task import NONE
from namt_toolkit.kernels.buffers import Buffers
from namt_toolkit.kernels.intrinsics import count_trailing_zeros

_WORD_COUNT = 64
_BUCKET_COUNT = 64 * _WORD_COUNT
_BUCKETS_PER_UNIT = 64
_HEADROOM = 8.0


class BucketQueue(NamedTuple):
    """Linked lists of candidate indices, one per bucket of scores."""

    ceiling: NDArray
    """float64[1]: the score of the first bucket. Out-of-range scores go to the end buckets."""
    occupancy: NDArray
    """A two-level bitmap: a bit per nonempty bucket; the last word has a bit per other word."""
    heads: NDArray
    links: NDArray
    """For each candidate, the next in its bucket, or NONE."""


def create_bucket_queue(buffers: Buffers, capacity: int) -> BucketQueue:
    """Return an empty queue for candidate indices below `capacity`."""
    heads, links = (
        buffers.get("heads", _BUCKET_COUNT, np.int32),
        buffers.get("links", capacity, np.int32),
    )
    return BucketQueue(np.zeros(1), np.zeros(_WORD_COUNT + 1, np.int64), heads, links)


@inline
def reset_queue(queue: BucketQueue, top_score: float) -> None:
    """Empty the queue and position its buckets for a best score near `top_score`."""
    queue.ceiling[0] = top_score + _HEADROOM
    while queue.occupancy[_WORD_COUNT]:
        queue.occupancy[count_trailing_zeros(queue.occupancy[_WORD_COUNT])] = 0
        queue.occupancy[_WORD_COUNT] &= queue.occupancy[_WORD_COUNT] - 1


@inline
def _get_bucket(queue: BucketQueue, score: float) -> int:
    depth = (queue.ceiling[0] - score) * _BUCKETS_PER_UNIT
    # The comparison is false for NaN, which therefore goes to the last bucket.
    return int(max(depth, 0.0)) if depth < _BUCKET_COUNT else _BUCKET_COUNT - 1


@inline
def push_candidate(queue: BucketQueue, score: float, candidate: int) -> None:
    """Insert the index `candidate` with priority `score`."""
    bucket = _get_bucket(queue, score)
    word, bit = bucket >> 6, bucket & 63
    # Branch-free: an empty bucket sets all bits, which equals NONE.
    queue.links[candidate] = queue.heads[bucket] | ((queue.occupancy[word] >> bit & 1) - 1)
    queue.heads[bucket] = candidate
    queue.occupancy[word] |= 1 << bit
    queue.occupancy[_WORD_COUNT] |= 1 << word


@inline
def pop_candidate(queue: BucketQueue, min_score: float) -> int:
    """Remove and return the best candidate, or return NONE if none reaches `min_score`."""
    if not queue.occupancy[_WORD_COUNT]:
        return NONE
    word = count_trailing_zeros(queue.occupancy[_WORD_COUNT])
    bit = count_trailing_zeros(queue.occupancy[word])
    bucket = 64 * word + bit
    if bucket > _get_bucket(queue, min_score):
        return NONE
    candidate = queue.heads[bucket]
    queue.heads[bucket] = queue.links[candidate]
    queue.occupancy[word] ^= int(queue.links[candidate] == NONE) << bit
    queue.occupancy[_WORD_COUNT] ^= int(queue.occupancy[word] == 0) << word
    return candidate
