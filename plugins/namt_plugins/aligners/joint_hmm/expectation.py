"""The E step of training by agreement, for one shard."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from namt_core.jit import internal_kernel, kernel
from namt_core.ragged import Ragged
from namt_core.search.hashing import extend_hash
from namt_plugins.aligners.joint_hmm.count_table import sum_entries
from namt_plugins.aligners.joint_hmm.model import (
    SOFT_LINK,
    JointModel,
    Shard,
    compute_posteriors,
    expand_rows,
)
from namt_plugins.aligners.joint_hmm.transitions import create_jump_counts

MIN_LINK_WEIGHT = 0.1
"""A lower weight is rounded to this or to 0 at random, which keeps counts sparse and unbiased."""


class ShardCounts(NamedTuple):
    """The expected counts of one shard."""

    soft_links: Ragged
    link_counts: coo_array
    """float32[source_stem_count, target_stem_count]."""
    jump_counts: NDArray
    tokens: tuple[NDArray, NDArray]
    """For the source and the target, the stem ids of the pairs that were read."""
    null_posteriors: tuple[NDArray, NDArray]
    """The probability that each of `tokens` is unlinked."""


def count_shard(model: JointModel, max_cells: int, shard: Shard) -> ShardCounts:
    """Return the counts of the pairs in `shard` that have at most `max_cells` word pairs."""
    shard, mask = shard.select_pairs(max_cells)
    source, target = shard.source, shard.target
    # By the Cauchy-Schwarz inequality, a pair's weights sum to at most the root of its cell count.
    cell_counts = source.lengths * target.lengths
    capacity = int(np.minimum(1.01 * np.sqrt(cell_counts) / MIN_LINK_WEIGHT + 2, cell_counts).sum())
    links = Ragged(np.empty(capacity, SOFT_LINK), np.zeros(source.size + 1, np.int64))
    jump_counts = create_jump_counts()
    nulls = np.ones(len(source.values), np.float32), np.ones(len(target.values), np.float32)
    _collect_counts(model, shard, links, jump_counts, *nulls)
    lengths, links = links.lengths, expand_rows(links, mask)
    link_counts = sum_entries(
        links.values["weight"],
        source.values[np.repeat(source.offsets[:-1], lengths) + links.values["source"]],
        target.values[np.repeat(target.offsets[:-1], lengths) + links.values["target"]],
        (len(model.source_classes), len(model.target_classes)),
    )
    return ShardCounts(
        links, link_counts.tocoo(), jump_counts, (source.values, target.values), nulls
    )


@kernel
def _collect_counts(
    model: JointModel,
    shard: Shard,
    links: Ragged,
    jump_counts: NDArray,
    source_nulls: NDArray,
    target_nulls: NDArray,
) -> None:
    for pair in range(len(shard.is_sentence)):
        forward, backward = compute_posteriors(model, shard, pair, jump_counts)
        _subtract_row_sums(source_nulls[shard.source.offsets[pair] :], backward)
        _subtract_row_sums(target_nulls[shard.target.offsets[pair] :], forward)
        random_fraction = (extend_hash(shard.seed, pair) & 0xFFFF) / 0x10000
        start = links.offsets[pair]
        link_count = _sample_links(forward, backward, random_fraction, links.values[start:])
        links.offsets[pair + 1] = start + link_count


@internal_kernel
def _sample_links(
    forward: NDArray, backward: NDArray, random_fraction: float, links: NDArray
) -> int:
    """Write links, weighted by the geometric mean of their posteriors, by systematic sampling."""
    link_count, remainder = 0, random_fraction * MIN_LINK_WEIGHT
    for i in range(len(backward)):
        for j in range(len(forward)):
            weight = np.sqrt(forward[j, i] * backward[i, j])
            if weight < MIN_LINK_WEIGHT:
                remainder += weight
                if remainder < MIN_LINK_WEIGHT:
                    continue
                remainder -= MIN_LINK_WEIGHT
            link = links[link_count]
            link["source"], link["target"], link["weight"] = i, j, max(weight, MIN_LINK_WEIGHT)
            link_count += 1
    return link_count


@internal_kernel
def _subtract_row_sums(nulls: NDArray, posteriors: NDArray) -> None:
    for row in range(len(posteriors)):
        total = np.float32(0)
        for posterior in posteriors[row]:
            total += posterior
        nulls[row] = max(nulls[row] - total, 0)
