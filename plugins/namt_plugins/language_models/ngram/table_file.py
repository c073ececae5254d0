"""Builds a search table on disk from spill files, one hash range at a time.

A record with the `OCCUPIED` bit has an n-gram's probability and last word. One without it adds a
backoff and flags to the n-gram with the same hash, whose probability may come from another shard.
"""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import no_allocation_kernel
from namt_core.search.ngram_table import (
    ENTRY,
    EXTENDS_RIGHT,
    LOW_BITS,
    OCCUPIED,
)
from namt_plugins.language_models.ngram.ngram_words import NgramWordsWriter, encode_last_words
from namt_toolkit.kernels.array_writers import ArrayWriter
from namt_toolkit.kernels.spill_files import SpillFile, SpillReader
from namt_toolkit.lm.quantization import compute_slot_count, iter_table_slices
from namt_toolkit.progress import track_progress

_BUCKET_COUNT = 128
_RECORD = np.dtype([("key", np.int64), ("value", np.float32), ("last_word", np.int32)])


class RecordFile(NamedTuple):
    """A spill file of records, and the number of n-grams among them."""

    spill_file: SpillFile
    ngram_count: int

    @classmethod
    def write(cls, batches: Iterable[NDArray], directory: Path) -> "RecordFile":
        """Write `batches`, arrays of records, to a new file in `directory`."""
        ngram_counts = []

        def count_ngrams(batch: NDArray) -> NDArray:
            ngram_counts.append(int(np.count_nonzero(batch["key"] & OCCUPIED)))
            return batch

        spill_file = SpillFile.write_batches(map(count_ngrams, batches), directory, _BUCKET_COUNT)
        return cls(spill_file, sum(ngram_counts))


def make_ngram_records(
    hashes: NDArray, words: NDArray, probabilities: NDArray, flags: NDArray
) -> NDArray:
    """Return records from int64 hashes, last word ids, log-probabilities and uint8 flags."""
    records = np.zeros(len(hashes), _RECORD)
    records["key"], records["value"] = hashes & ~LOW_BITS | OCCUPIED | flags, probabilities
    records["last_word"] = encode_last_words(hashes, words)
    return records


def make_backoff_records(hashes: NDArray, backoffs: NDArray) -> NDArray:
    """Return records that add log `backoffs` to the n-grams with these hashes."""
    records = np.zeros(len(hashes), _RECORD)
    records["key"], records["value"] = hashes & ~LOW_BITS | EXTENDS_RIGHT, backoffs
    return records


def write_table(files: Sequence[RecordFile], directory: Path, order: int, quantize: bool) -> None:
    """Merge the records of `files` into the files of `NgramTable.save` and `NgramWordsWriter`."""
    slot_count = compute_slot_count(sum(file.ngram_count for file in files))
    reader = SpillReader(_RECORD, (file.spill_file for file in files))
    buckets = track_progress(range(_BUCKET_COUNT), "Writing a language model", _BUCKET_COUNT)
    with (
        ArrayWriter(directory / "ngrams.npy", np.int64 if quantize else ENTRY) as writer,
        NgramWordsWriter(directory, quantize) as words_writer,
    ):
        batches = (
            _merge_records(records, words_writer)
            for bucket in buckets
            for records in reader.read_block([bucket, bucket + 1])
        )
        for entries in iter_table_slices(batches, slot_count, quantize):
            writer.add(entries)
    metadata = {"order": order, "overflow_slots": writer.size - slot_count}
    (directory / "ngrams.json").write_text(json.dumps(metadata), "utf-8")


def _merge_records(records: NDArray, words_writer: NgramWordsWriter) -> NDArray:
    """Return the sorted `ENTRY` records of one bucket, and write their last words."""
    records = records.take(np.argsort(records["key"]))
    entries, last_words = np.zeros(len(records), ENTRY), np.empty(len(records), np.int32)
    count = _combine_equal_hashes(records, entries, last_words)
    words_writer.add(entries["key"][:count], last_words[:count])
    return entries[:count]


@no_allocation_kernel
def _combine_equal_hashes(records: NDArray, entries: NDArray, last_words: NDArray) -> int:
    """Write one entry per hash of the sorted `records`, and return the number of entries."""
    count = 0
    for index in range(len(records)):
        record = records[index]
        if count == 0 or (entries[count - 1].key ^ record.key) & ~LOW_BITS:
            count += 1
        entry = entries[count - 1]
        entry.key |= record.key
        if record.key & OCCUPIED:
            entry.probability, last_words[count - 1] = record.value, record.last_word
        else:
            entry.backoff = record.value
    return count
