"""Recovers a table's n-grams for ARPA export, without the training text.

A table stores only hashes. With an n-gram's last word, `extend_hash` can be inverted, which gives
the hash of the n-gram's prefix. `WORDS_FILE` therefore has one int32 for each n-gram, in ascending
order of keys: the id of its last word, and the low hash bits that the table replaces with flags.
A quantized table also lacks the high hash bits. Its entries are sorted, so the histogram of those
bits, in `_HIGH_BITS_FILE`, restores them.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.ragged import map_array
from namt_core.search.hashing import EMPTY_HASH
from namt_core.search.ngram_table import ENTRY, LOW_BITS, NgramTable
from namt_toolkit.kernels.array_writers import ArrayWriter, ClosingWriter
from namt_toolkit.lm.levels import Level
from namt_toolkit.lm.quantization import KEY_BITS, get_sorted_entries, restore_entries

WORDS_FILE = "last_words.npy"
_HIGH_BITS_FILE = "high_bits.npz"
_WORD_SHIFT = LOW_BITS.bit_length()

# The inverses, modulo 2**64, of the multipliers of `extend_hash`.
_INVERSE_MULTIPLIER = np.uint64(0xF1DE83E19937733D)
_INVERSE_FINALIZER = np.uint64(0xCFEE444D8B59A89B)


def encode_last_words(hashes: NDArray, words: NDArray) -> NDArray:
    """Return the int32 values of `WORDS_FILE` for n-grams with these hashes and last word ids."""
    return (words << _WORD_SHIFT | hashes & LOW_BITS).astype(np.int32)


class NgramWordsWriter(ClosingWriter):
    """Writes the files that `iter_levels` reads to `directory`."""

    def __init__(self, directory: Path, is_quantized: bool) -> None:
        self._directory, self._is_quantized = directory, is_quantized
        self._words = ArrayWriter(directory / WORDS_FILE, np.int32)
        self._histograms: list[tuple[NDArray, ...]] = []

    def add(self, keys: NDArray, encoded_words: NDArray) -> None:
        """Append n-grams, in ascending order of int64 `keys`, with their `encode_last_words`."""
        self._words.add(encoded_words)
        self._histograms.append(np.unique((keys >> KEY_BITS).astype(np.int32), return_counts=True))

    def close(self) -> None:
        """Finalize the files."""
        self._words.close()
        if self._is_quantized and self._histograms:
            values, counts = map(np.concatenate, zip(*self._histograms, strict=True))
            np.savez_compressed(
                self._directory / _HIGH_BITS_FILE,
                deltas=np.diff(values, prepend=np.int32(0)),
                counts=counts.astype(np.min_scalar_type(counts.max())),
            )


def remove_export_files(directory: Path) -> None:
    """Delete the files of `NgramWordsWriter` from `directory`."""
    for name in (WORDS_FILE, _HIGH_BITS_FILE):
        (directory / name).unlink(missing_ok=True)


def _read_sorted_entries(table: NgramTable, directory: Path) -> NDArray:
    if table.entries.dtype == ENTRY:
        return get_sorted_entries(table)
    with np.load(directory / _HIGH_BITS_FILE) as histogram:
        values = np.cumsum(histogram["deltas"], dtype=np.int64)
        return restore_entries(table, np.repeat(values, histogram["counts"]))


def iter_levels(table: NgramTable, directory: Path, keys: NDArray) -> Iterator[Level]:
    """Yield the levels of `table`, lowest order first. Their `suffixes` are empty.

    Args:
        directory: Contains the files of `NgramWordsWriter`.
        keys: int64[vocabulary_size], the hash of each word id.
    """
    entries = _read_sorted_entries(table, directory)
    encoded_words = map_array(directory / WORDS_FILE)
    words = encoded_words >> _WORD_SHIFT
    hashes = entries["key"] & ~LOW_BITS | encoded_words & LOW_BITS
    prefix_hashes = _compute_prefix_hashes(hashes, keys[words])
    # The n-grams with one prefix are adjacent in this order.
    order = np.argsort(prefix_hashes)
    prefix_hashes, shorter_hashes = prefix_hashes[order], np.array([EMPTY_HASH])
    for _ in range(table.order):
        starts = np.searchsorted(prefix_hashes, shorter_hashes)
        counts = np.searchsorted(prefix_hashes, shorter_hashes, "right") - starts
        prefixes = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        rows = order[(starts - np.cumsum(counts) + counts)[prefixes] + np.arange(len(prefixes))]
        rows = rows[np.argsort(prefixes * np.int64(len(keys)) + words[rows])]
        yield Level(
            words[rows],
            prefixes,
            prefixes[:0],
            entries["probability"][rows],
            entries["backoff"][rows],
        )
        shorter_hashes = hashes[rows]


def _compute_prefix_hashes(hashes: NDArray, last_keys: NDArray) -> NDArray:
    """Invert `extend_hash` for its first argument."""
    mixed = hashes.view(np.uint64)
    mixed = (mixed ^ mixed >> 29 ^ mixed >> 58) * _INVERSE_FINALIZER
    mixed ^= mixed >> 32 ^ last_keys.view(np.uint64)
    return (mixed * _INVERSE_MULTIPLIER - 1).view(np.int64)
