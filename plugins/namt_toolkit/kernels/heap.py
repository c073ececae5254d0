"""A binary max-heap of int64 keys, each of which packs a score and an index."""

from numpy.typing import NDArray

from namt_core.jit import inline

_INDEX_BITS = 24
MAX_INDEX = (1 << _INDEX_BITS) - 1
_SCALE = float(1 << 16)
_MAX_SCORE = float(1 << 22)


@inline
def pack_key(score: float, index: int) -> int:
    """Return a key that orders by fixed-point `score`, and then by ascending `index`."""
    clipped = min(max(score, -_MAX_SCORE), _MAX_SCORE)
    return (int(clipped * _SCALE) << _INDEX_BITS) | (MAX_INDEX - index)


@inline
def unpack_index(key: int) -> int:
    """Return the index that `pack_key` stored."""
    return MAX_INDEX - (key & MAX_INDEX)


@inline
def unpack_score(key: int) -> float:
    """Return the score that `pack_key` stored, truncated to a multiple of 2**-16."""
    return (key >> _INDEX_BITS) / _SCALE


@inline
def push_key(heap: NDArray, size: int, key: int) -> int:
    """Insert `key` into the heap of `size` keys, and return the new size."""
    position = size
    while position > 0 and heap[(position - 1) >> 1] < key:
        heap[position] = heap[(position - 1) >> 1]
        position = (position - 1) >> 1
    heap[position] = key
    return size + 1


@inline
def pop_key(heap: NDArray, size: int) -> int:
    """Remove `heap[0]` and return the new size."""
    size -= 1
    # Bottom-up deletion: sifting the hole down to a leaf needs no unpredictable branch, and the
    # last key then sifts up only a few levels.
    position, child = 0, 1
    while child < size:
        child += heap[child + 1] > heap[child]
        heap[position] = heap[child]
        position, child = child, 2 * child + 1
    push_key(heap, position, heap[size])
    return size
