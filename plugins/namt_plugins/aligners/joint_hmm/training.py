"""Expectation maximization over the shards of a corpus."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from namt_core.executor import Executor
from namt_plugins.aligners.joint_hmm.association import estimate_associations
from namt_plugins.aligners.joint_hmm.count_table import sum_entries
from namt_plugins.aligners.joint_hmm.expectation import count_shard
from namt_plugins.aligners.joint_hmm.model import JointModel, Shard
from namt_plugins.aligners.joint_hmm.stems import Stems
from namt_plugins.aligners.joint_hmm.transitions import create_jump_counts, estimate_transitions

MIN_MERGE_ENTRIES = 2_000_000
"""Shard counts are merged once they exceed the merged counts by this many entries."""


class Trainer:
    """Holds the counts and the shards' soft links between passes."""

    def __init__(
        self, shards: list[Shard], source: Stems, target: Stems, identical_stems: NDArray
    ) -> None:
        self.shards, self._source, self._target = shards, source, target
        self._identical_stems = identical_stems
        self._shape = len(source.classes), len(target.classes)
        self._link_counts = csr_array(self._shape, dtype=np.float32)
        self._jump_counts = create_jump_counts()
        self._null_counts = [np.zeros((2, stem_count)) for stem_count in self._shape]

    def estimate_model(self, uses_hmm: bool) -> JointModel:
        """Return the parameters for the current counts: the M step."""
        source, target = self._source, self._target
        return JointModel(
            estimate_associations(
                self._link_counts, source.subwords, target.subwords, self._identical_stems
            ),
            estimate_transitions(self._jump_counts[0], self._null_counts[1]),
            estimate_transitions(self._jump_counts[1], self._null_counts[0]),
            source.classes,
            target.classes,
            uses_hmm,
        )

    def run_pass(
        self, uses_hmm: bool, max_cells: int, executor: Executor, description: str
    ) -> None:
        """Replace the counts with those of the pairs that have at most `max_cells` word pairs."""
        count = partial(count_shard, self.estimate_model(uses_hmm), max_cells)
        matrices, entry_count = [coo_array(self._shape, dtype=np.float32)], 0
        self._jump_counts = create_jump_counts()
        self._null_counts = [np.zeros((2, stem_count)) for stem_count in self._shape]
        # Counts are added in shard order, so rounding does not depend on the thread count.
        for index, counts in enumerate(executor.map_threads(count, self.shards, description)):
            shard = self.shards[index]
            seed = shard.seed + len(self.shards)
            self.shards[index] = shard._replace(soft_links=counts.soft_links, seed=seed)
            self._jump_counts += counts.jump_counts
            if uses_hmm:
                for side, totals in enumerate(self._null_counts):
                    nulls = counts.null_posteriors[side].astype(np.float64)
                    np.add.at(totals[0], counts.tokens[side], nulls)
                    np.add.at(totals[1], counts.tokens[side], 1.0)
            matrices.append(counts.link_counts)
            entry_count += counts.link_counts.nnz
            if entry_count > matrices[0].nnz + MIN_MERGE_ENTRIES:
                matrices, entry_count = [_sum_matrices(matrices).tocoo()], 0
        self._link_counts = _sum_matrices(matrices)


def _sum_matrices(matrices: list[coo_array]) -> csr_array:
    arrays = zip(*((matrix.data, matrix.row, matrix.col) for matrix in matrices), strict=True)
    weights, rows, columns = map(np.concatenate, arrays)
    return sum_entries(weights, rows, columns, matrices[0].shape)
