"""Posterior decoding: the links that the trained model gives a shard."""

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Links
from namt_core.jit import internal_kernel, kernel
from namt_core.ragged import Ragged
from namt_plugins.aligners.joint_hmm import JointHmmSettings
from namt_plugins.aligners.joint_hmm.model import JointModel, Shard, compute_posteriors, expand_rows
from namt_plugins.aligners.joint_hmm.transitions import create_jump_counts


def select_links(model: JointModel, settings: JointHmmSettings, shard: Shard) -> Links:
    """Return the sorted int16 links of each pair in `shard`."""
    shard, mask = shard.select_pairs()
    # A token's posteriors sum to at most 1, and growing adds at most one link for it.
    token_count = len(shard.source.values) + len(shard.target.values)
    capacity = int(token_count * (0.51 / settings.threshold + 1))
    links = Ragged(np.empty((capacity, 2), np.int16), np.zeros(shard.source.size + 1, np.int64))
    thresholds = settings.threshold, settings.grow_threshold
    _write_links(model, shard, *thresholds, create_jump_counts(), links)
    return expand_rows(links, mask)


@kernel
def _write_links(
    model: JointModel,
    shard: Shard,
    threshold: float,
    grow_threshold: float,
    jump_counts: NDArray,
    links: Ragged,
) -> None:
    link_count, positions = 0, links.values
    for pair in range(len(shard.is_sentence)):
        forward, backward = compute_posteriors(model, shard, pair, jump_counts)
        is_linked = np.empty(backward.shape, np.bool_)
        for i in range(len(backward)):
            for j in range(len(forward)):
                is_linked[i, j] = forward[j, i] + backward[i, j] >= 2 * threshold
        grow_links(is_linked, backward, grow_threshold)
        grow_links(is_linked.T, forward, grow_threshold)
        for i in range(len(backward)):
            for j in range(len(forward)):
                if is_linked[i, j]:
                    positions[link_count, 0], positions[link_count, 1] = i, j
                    link_count += 1
        links.offsets[pair + 1] = link_count


@internal_kernel
def grow_links(is_linked: NDArray, posteriors: NDArray, threshold: float) -> None:
    """Link each unlinked row to a column of an adjacent row, if its posterior exceeds `threshold`.

    An HMM gives a word one link, so only one direction finds the further words of a phrase.
    """
    row_count, column_count = posteriors.shape
    for step in range(2 * row_count):
        row = min(step, 2 * row_count - 1 - step)  # Down, then up, so that chains grow both ways.
        best_column, best_posterior = -1, threshold
        for column in range(column_count):
            if is_linked[row, column]:
                best_column = -1
                break
            if posteriors[row, column] > best_posterior and (
                is_linked[max(row - 1, 0), column] or is_linked[min(row + 1, row_count - 1), column]
            ):
                best_column, best_posterior = column, posteriors[row, column]
        if best_column >= 0:
            is_linked[row, best_column] = True
