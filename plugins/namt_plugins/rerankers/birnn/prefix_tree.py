"""Scoring a k-best list with one prediction for each distinct prefix of words and links."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from namt_core.ragged import compute_offsets
from namt_plugins.rerankers.birnn.batch import Sources, Steps, Targets, copy_to_device
from namt_plugins.rerankers.birnn.network import Network
from namt_plugins.rerankers.birnn.pairs import Pairs

CHUNK_NODES = 2048
"""Approximate number of predictions per chunk. Larger chunks exceed the CPU cache."""
GPU_CHUNK_NODES = 16_384


def _hash_steps(targets: Targets) -> NDArray:
    """Return [row, position] 64-bit hashes of each word, its source position and its links."""
    rows, positions, sources = targets.links
    rng = np.random.default_rng(0)
    link_keys, position_keys = rng.integers(2**64, size=(2, targets.source_width), dtype=np.uint64)
    labels = position_keys[targets.source_positions] + targets.words.astype(np.uint64)
    np.add.at(labels.reshape(-1), rows * labels.shape[1] + positions, link_keys[sources])
    return labels


class PrefixTree:
    """A trie of an n-best list, numbered level by level. A node is stored as a (row, position)."""

    def __init__(self, targets: Targets) -> None:
        labels = _hash_steps(targets)
        # Sorted rows share their longest prefix with the row before.
        order = np.lexsort(labels.T[::-1])
        is_new = np.ones(labels.shape, np.bool_)
        is_new[1:] = np.logical_or.accumulate(labels[order[1:]] != labels[order[:-1]], 1)
        present = np.arange(labels.shape[1]) <= targets.ends[order, None]
        is_new &= present
        is_new[:, 0] = False
        in_level = np.maximum(is_new.cumsum(0) - 1, 0)

        self.levels = compute_offsets(is_new.sum(0)[1:])
        self.positions, ranks = np.nonzero(is_new.T)
        self.rows = order[ranks]
        self.parents = in_level[ranks, self.positions - 1]
        """Each node's parent, counted within the level before."""
        self.paths = np.empty_like(in_level[:, 1:])
        """[row, step]: the nodes that a row passes, and -1 after its end."""
        self.paths[order] = np.where(present[:, 1:], in_level[:, 1:] + self.levels[:-1], -1)

        last_two = labels[self.rows, self.positions - 1] * np.uint64(0x9E3779B97F4A7C15)
        last_two ^= labels[self.rows, self.positions]
        _, self.distinct, self.input_indices = np.unique(last_two, True, True)
        """One node for each distinct input to the cell, and which of these each node reads."""
        self._targets = targets

    def get_steps(self, nodes: NDArray | slice) -> Steps:
        """Return the prediction steps of `nodes`."""
        return Steps(self._targets, self.rows[None, nodes], self.positions[None, nodes])


def _iter_level_outputs(
    network: Network, encoded: Any, tree: PrefixTree, initial_hidden: Tensor
) -> Iterator[Tensor]:
    """Yield the cell outputs of the nodes, one level at a time."""
    cell = network.cell
    projected = cell.project_inputs(
        network.compute_inputs(encoded, tree.get_steps(tree.distinct))[0]
    )
    # Siblings are adjacent and share the recurrent term of their parent.
    is_first_sibling = np.diff(tree.parents, prepend=-1) != 0
    is_first_sibling[tree.levels[:-1]] = True
    group_offsets = compute_offsets(is_first_sibling)
    level_groups = group_offsets[tree.levels]
    groups = group_offsets[1:] - 1 - np.repeat(level_groups[:-1], np.diff(tree.levels))
    input_indices, parent_indices, group_indices, group_parents = (
        copy_to_device(array, network.device)
        for array in (tree.input_indices, tree.parents, groups, tree.parents[is_first_sibling])
    )
    output, *cell_state = cell.init_state(initial_hidden[None])
    for (start, end), group_range in zip(
        pairwise(tree.levels.tolist()), pairwise(level_groups.tolist()), strict=True
    ):
        parents = parent_indices[start:end]
        recurrent = cell.project_hidden(output.index_select(0, group_parents[slice(*group_range)]))
        preactivation = recurrent.index_select(0, group_indices[start:end])
        preactivation += projected.index_select(0, input_indices[start:end])
        output, *cell_state = cell.step(
            preactivation, *(part.index_select(0, parents) for part in cell_state)
        )
        yield output


def _iter_chunks(levels: Iterator[Tensor]) -> Iterator[tuple[slice, Tensor]]:
    start = end = 0
    pending: list[Tensor] = []
    for level in levels:
        if end - start >= (CHUNK_NODES if level.is_cpu else GPU_CHUNK_NODES):
            yield slice(start, end), torch.cat(pending)
            start, pending = end, []
        pending.append(level)
        end += len(level)
    yield slice(start, end), torch.cat(pending)


@torch.inference_mode()
def score_nbest(network: Network, pairs: Pairs, initial_hidden: Tensor) -> tuple[NDArray, Tensor]:
    """Score an n-best list of one source sentence.

    Returns:
        Features of shape (hypothesis_count, feature_count), and the first hypothesis's final
        hidden state.
    """
    encoded = network.encode(Sources(pairs.source, network.device))
    targets = Targets(pairs, network.device)
    tree = PrefixTree(targets)
    first_end = tree.paths[0, targets.ends[0] - 1]
    chunks = []
    for nodes, hidden in _iter_chunks(_iter_level_outputs(network, encoded, tree, initial_hidden)):
        chunks.append(network.predict(encoded, tree.get_steps(nodes), hidden[None])[0])
        if nodes.start <= first_end < nodes.stop:
            final_hidden = hidden[first_end - nodes.start]
    # Paths index the extra zero row after their end.
    values = np.vstack([torch.cat(chunks).cpu().numpy(), np.zeros(len(network.features))])
    return values[tree.paths].sum(1), final_hidden
