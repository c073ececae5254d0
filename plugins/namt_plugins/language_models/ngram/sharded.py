"""Estimates a model in two passes over its shards, directly into the table's files."""

from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.executor import Executor
from namt_core.memory import BYTES_PER_TYPE, MemoryBudget
from namt_core.ragged import Ragged
from namt_core.search.hashing import EMPTY_HASH
from namt_core.search.ngram_table import EXTENDS_LEFT
from namt_core.vocabulary import END
from namt_plugins.language_models.ngram.counting import require_countable
from namt_plugins.language_models.ngram.kneser_ney import KneserNey
from namt_plugins.language_models.ngram.shards import Shard, ShardCounter, count_words, plan_shards
from namt_plugins.language_models.ngram.table_file import (
    RecordFile,
    make_ngram_records,
    write_table,
)
from namt_toolkit.lm.levels import extend_hashes

_BYTES_PER_POSITION = 180


def estimate_shard_bytes(word_counts: NDArray) -> int:
    """Return the memory that the largest shard needs, in bytes."""
    return _BYTES_PER_POSITION * max(
        (shard.positions for shard in plan_shards(word_counts)), default=0
    )


def estimate_table_on_disk(
    directory: Path,
    smoothing: KneserNey,
    sentences: Ragged,
    keys: NDArray,
    executor: Executor,
    budget: MemoryBudget,
    quantize: bool = False,
) -> None:
    """Write the model of `smoothing.estimate_levels` in the format of `NgramTable.save`.

    Args:
        sentences: Rows of int32 word ids.
        keys: int64[vocabulary_size], the hash of each word id.
        quantize: Whether to write a quantized table.
    """
    require_countable(sentences)
    word_counts = count_words(sentences, len(keys))
    shards = plan_shards(word_counts) if smoothing.order > 1 else []
    worker_bytes, shared_bytes = estimate_shard_bytes(word_counts), BYTES_PER_TYPE * len(keys)
    executor = executor.at_most(
        budget.get_max_concurrency(worker_bytes, "Estimating a language model", shared_bytes)
    )
    counter = ShardCounter(sentences, keys, smoothing.thresholds)
    unigrams, unigram_records, discounts = _estimate_global_parameters(
        counter, shards, word_counts, smoothing, executor
    )
    with executor.scratch() as scratch:
        write = partial(_write_shard, counter, unigrams, discounts, scratch)
        files = [RecordFile.write([unigram_records], scratch)]
        files += executor.map_threads(write, shards, "Estimating n-grams")
        write_table(files, directory, smoothing.order, quantize)


def _estimate_global_parameters(
    counter: ShardCounter,
    shards: list[Shard],
    word_counts: NDArray,
    smoothing: KneserNey,
    executor: Executor,
) -> tuple[NDArray, NDArray, NDArray]:
    """Return the unigram probabilities, the unigram records, and the higher-order discounts."""
    preceding, flags = np.zeros(len(word_counts), np.int32), np.zeros(len(word_counts), np.uint8)
    totals = np.zeros((smoothing.order - 1, 5), np.int64)
    for statistics in executor.map_threads(counter.collect_statistics, shards, "Counting n-grams"):
        totals += statistics.counts_of_counts
        np.add.at(preceding, statistics.last_words, np.int32(1))
        flags[statistics.last_words[statistics.keep_mask]] = EXTENDS_LEFT
    words = np.flatnonzero((word_counts > 0) | (np.arange(len(word_counts)) <= END))
    words, counts = words.astype(np.int32), word_counts[words].astype(np.int32)
    adjusted = np.where(preceding[words] > 0, preceding[words], counts)
    probabilities, keep_mask = smoothing.estimate_unigrams(
        words, counts, adjusted, len(word_counts)
    )
    hashes = extend_hashes(np.array([EMPTY_HASH]), np.zeros_like(words), words, counter.keys)
    word_probabilities = np.zeros(len(word_counts), np.float32)
    word_probabilities[words] = probabilities
    discounts = np.array(
        [smoothing.compute_discounts(row, order) for order, row in enumerate(totals, 2)]
    )
    return (
        word_probabilities,
        make_ngram_records(hashes, words, np.log(probabilities), flags[words])[keep_mask],
        discounts,
    )


def _write_shard(
    counter: ShardCounter, unigrams: NDArray, discounts: NDArray, directory: Path, shard: Shard
) -> RecordFile:
    return RecordFile.write(counter.iter_records(shard, unigrams, discounts), directory)
