"""Partitions extraction to fit the available memory and disk. The result does not depend on it."""

import shutil
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import NamedTuple

from namt_core.executor import Executor
from namt_core.ragged import Ragged
from namt_core.training_data import TrainingData
from namt_plugins.grammars.extraction.instances import INSTANCE
from namt_plugins.grammars.extraction.key_grouping import Range
from namt_toolkit.kernels.spill_files import BUCKET_COUNT, SHARD_RECORDS, split_by_size

_INSTANCES_PER_WORD = 20
_TARGET_BLOCK_COUNT = 128
"""Enough for load balancing. Every block reads from every file, so reads grow quadratically."""

TABLE_BYTES_PER_WORD = 110
"""Peak memory per source word while the finished table is indexed."""
_TEXT_BYTES_PER_WORD = 60
_BYTES_PER_INSTANCE = 160
_MAX_FREE_DISK_FRACTION, _MAX_PASSES = 1 / 2, 16


class ResourcePlan(NamedTuple):
    """The block size and the concurrency of one extraction run."""

    instance_count: int
    """The estimated number of rule instances."""
    block: int
    """The number of records that a worker holds in memory."""
    executor: Executor
    """Limited to the number of workers that fit in the memory budget."""

    @classmethod
    def from_data(cls, data: TrainingData, max_block_size: int) -> "ResourcePlan":
        """Plan the extraction of `data`, with at most `max_block_size` records per block."""
        words = len(data.text.source.words.values)
        instance_count = words * _INSTANCES_PER_WORD
        block = min(max_block_size, max(SHARD_RECORDS, instance_count // _TARGET_BLOCK_COUNT))
        worker_bytes, shared_bytes = block * _BYTES_PER_INSTANCE, words * _TEXT_BYTES_PER_WORD
        workers = data.memory.get_max_concurrency(worker_bytes, "Extracting rules", shared_bytes)
        return cls(instance_count, block, data.executor.at_most(workers))

    def plan_passes(self, directory: Path) -> list[Range]:
        """Return the bucket range of each pass over the text, given the free disk space."""
        disk_budget = shutil.disk_usage(directory).free * _MAX_FREE_DISK_FRACTION + 1
        count = min(ceil((self.instance_count * INSTANCE.itemsize + 1) / disk_budget), _MAX_PASSES)
        return list(pairwise(BUCKET_COUNT * edge // count for edge in range(count + 1)))

    def plan_chunks(self, words: Ragged, passes: int = 1) -> list[Range]:
        """Return ranges of pairs that each yield about one block in each of `passes` passes."""
        return split_by_size(words.offsets, self.block * passes // _INSTANCES_PER_WORD)
