"""Monotone EM alignment of each source character to a chunk of target letters."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import kernel
from namt_core.ragged import Ragged
from namt_core.search.hashing import extend_hash

MAX_CHUNK_LENGTH = 6
_ITERATIONS = 8
# Without this prior, EM would align a word as one long chunk and several empty chunks.
_LENGTH_PRIOR = np.array([0.01, 1.0, 1.0, 1.0, 0.5, 0.1, 0.02])

_EDGE = np.dtype([("start", np.int16), ("end", np.int16), ("length", np.int8), ("key", np.int64)])
"""A lattice edge. Node i * (letters + 1) + j follows i characters and j letters."""


def align_characters(pairs: Sequence[tuple[str, str]]) -> list[list[str]]:
    """Return each pair's chunks, one per source character, up to `MAX_CHUNK_LENGTH` letters."""
    sources, targets = (
        Ragged.from_rows([list(map(ord, p[side])) for p in pairs]) for side in (0, 1)
    )
    edges, offsets = _build_lattices(sources, targets)
    _, unit_ids = np.unique(edges["key"], return_inverse=True)
    prior = _LENGTH_PRIOR[edges["length"]]
    counts = np.ones(unit_ids.max() + 1)
    for _ in range(_ITERATIONS):
        weights = prior * (counts / counts.sum())[unit_ids]
        counts = np.bincount(unit_ids, _compute_posteriors(edges, offsets, weights)) + 1e-6
    ends = Ragged(_find_viterbi_ends(edges, offsets, weights, sources, targets), sources.offsets)
    return [
        [target[start:end] for start, end in zip([0, *row], row, strict=False)]
        for (_, target), row in zip(pairs, map(np.ndarray.tolist, ends.rows()), strict=True)
    ]


@kernel
def _build_lattices(sources: Ragged, targets: Ragged) -> tuple[NDArray, NDArray]:
    """Return every pair's `_EDGE` records, sorted by start node, and the offsets of the pairs."""
    sizes = (sources.offsets[1:] - sources.offsets[:-1]) * (
        targets.offsets[1:] - targets.offsets[:-1] + 1
    )
    edges = np.empty(sizes.sum() * (MAX_CHUNK_LENGTH + 1), _EDGE)
    offsets = np.zeros(len(sizes) + 1, np.int64)
    count = 0
    for pair in range(len(sizes)):
        source = sources.values[sources.offsets[pair] : sources.offsets[pair + 1]]
        target = targets.values[targets.offsets[pair] : targets.offsets[pair + 1]]
        for i in range(len(source)):
            for j in range(min(len(target), i * MAX_CHUNK_LENGTH) + 1):
                key = extend_hash(0, source[i])
                for end in range(j, min(j + MAX_CHUNK_LENGTH, len(target)) + 1):
                    if end > j:
                        key = extend_hash(key, target[end - 1])
                    if len(target) - end <= (len(source) - i - 1) * MAX_CHUNK_LENGTH:
                        edge = edges[count]
                        edge.start = i * (len(target) + 1) + j
                        edge.end = (i + 1) * (len(target) + 1) + end
                        edge.length, edge.key = end - j, key
                        count += 1
        offsets[pair + 1] = count
    return edges[:count], offsets


@kernel
def _compute_posteriors(edges: NDArray, offsets: NDArray, weights: NDArray) -> NDArray:
    posteriors = np.empty(len(edges))
    for pair in range(len(offsets) - 1):
        first, last = offsets[pair], offsets[pair + 1] - 1
        forward, backward = np.zeros(edges[last].end + 1), np.zeros(edges[last].end + 1)
        forward[0] = backward[-1] = 1.0
        for index in range(first, last + 1):
            forward[edges[index].end] += forward[edges[index].start] * weights[index]
        for index in range(last, first - 1, -1):
            suffix_score = weights[index] * backward[edges[index].end]
            backward[edges[index].start] += suffix_score
            posteriors[index] = forward[edges[index].start] * suffix_score / forward[-1]
    return posteriors


@kernel
def _find_viterbi_ends(
    edges: NDArray, offsets: NDArray, weights: NDArray, sources: Ragged, targets: Ragged
) -> NDArray:
    """Return, for each source character, the end offset of its chunk on the Viterbi path."""
    ends = np.empty(len(sources.values), np.int64)
    for pair in range(len(offsets) - 1):
        node = edges[offsets[pair + 1] - 1].end
        best, previous = np.zeros(node + 1), np.zeros(node + 1, np.int16)
        best[0] = 1.0
        for index in range(offsets[pair], offsets[pair + 1]):
            edge = edges[index]
            if best[edge.start] * weights[index] > best[edge.end]:
                best[edge.end], previous[edge.end] = best[edge.start] * weights[index], edge.start
        for position in range(sources.offsets[pair + 1] - 1, sources.offsets[pair] - 1, -1):
            ends[position] = node % (targets.offsets[pair + 1] - targets.offsets[pair] + 1)
            node = previous[node]
    return ends
