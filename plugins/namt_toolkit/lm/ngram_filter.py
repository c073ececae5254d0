"""A lossy n-gram table (Talbot and Brants 2008) as a binary fuse filter (Graf and Lemire 2022).

The hash of an n-gram selects three 32-bit cells. Their XOR contains, from the low bits up, its two
flags, its quantized backoff and probability, and a fingerprint. The false positive rate is 2**-15;
a false positive has arbitrary but valid values.
"""

import numpy as np

from namt_core.errors import NamtError
from namt_core.jit import inline
from namt_core.search.hashing import extend_hash, hash_to_slot
from namt_core.search.ngram_table import LOW_BITS, NgramTable

BACKOFF_CODES, PROBABILITY_CODES = 1 << 7, 1 << 8
BACKOFF_SHIFT, PROBABILITY_SHIFT, FINGERPRINT_SHIFT = 2, 9, 17
CODES = BACKOFF_CODES + PROBABILITY_CODES


@inline
def locate_cells(
    hash_value: int, slot_count: int, segment_length: int
) -> tuple[int, int, int, int]:
    """Return three cells in adjacent segments, the first below `slot_count`, and a fingerprint."""
    first = hash_to_slot(hash_value, slot_count)
    # The hash depends on the size, so a failed construction gets new cells when it is retried with
    # a larger one.
    mixed = extend_hash(hash_value & ~LOW_BITS, slot_count)
    second = (first + segment_length) ^ (mixed & (segment_length - 1))
    third = (first + 2 * segment_length) ^ (mixed >> 18 & (segment_length - 1))
    return first, second, third, mixed >> 36 & ((1 << 32 - FINGERPRINT_SHIFT) - 1)


def compute_segment_length(cell_count: int) -> int:
    """Return the segment length, a power of two near `cell_count ** (4 / 7)`."""
    return 1 << min(18, (4 * cell_count.bit_length() + 10) // 7)


class NgramFilter(NgramTable):
    """A filter. `entries` is int32: the float32 backoff and probability codebooks, then cells."""

    def __post_init__(self) -> None:
        if (
            self.entries.dtype != np.int32
            or self.slot_count <= 0
            or self.slot_count % self.segment_length
        ):
            raise NamtError("A language model's filter is corrupt. Train the model again.")

    @property
    def segment_length(self) -> int:
        """The number of cells per segment."""
        return compute_segment_length(len(self.entries) - CODES)

    @property
    def slot_count(self) -> int:
        """The number of positions that the first of an n-gram's three cells can take."""
        return len(self.entries) - CODES - 2 * self.segment_length
