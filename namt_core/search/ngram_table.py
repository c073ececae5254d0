"""The probing hash table of a backoff n-gram language model.

It maps the hash of an n-gram to its log-probability, its backoff and two flags. The hash is
`extend_hash` folded over the word keys, starting from `EMPTY_HASH`. Logarithms are natural. A table
must contain `UNKNOWN_WORD`, and the prefix and suffix of order n - 1 of every n-gram.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.errors import NamtError
from namt_core.ragged import map_array
from namt_core.search.compiled_lm import MAX_ORDER, CompiledLm

EXTENDS_LEFT = 1
"""Some longer n-gram ends with this one."""
EXTENDS_RIGHT = 2
"""Some longer n-gram begins with this one, or its backoff is not zero."""
FLAGS = EXTENDS_LEFT | EXTENDS_RIGHT
OCCUPIED = 4
LOW_BITS = FLAGS | OCCUPIED

ENTRY = np.dtype([("key", np.int64), ("probability", np.float32), ("backoff", np.float32)])
"""`key` is the hash with its low bits replaced by `OCCUPIED` and the flags; 0 in a free slot."""

SLOTS_PER_NGRAM = 1.5


@dataclass(frozen=True, eq=False)
class NgramTable:
    """A linear-probing table. `entries` is ENTRY[n], or int64[n] in a quantized table.

    A quantized entry is a `key` whose high bits are replaced by the two values, as
    `namt_toolkit.lm.quantization` describes.
    """

    entries: NDArray
    order: int
    unknown_in_ngrams: bool = False
    """Whether `UNKNOWN_WORD` has a backoff or longer n-grams, as it may in an imported model."""
    overflow_slots: int = 0
    """The number of final slots that no hash maps to, and that only probing reaches."""

    def __post_init__(self) -> None:
        if self.entries.dtype not in (ENTRY, np.int64) or not 0 < len(self.entries) < 2**32:
            raise NamtError("A language model's table is corrupt. Train the model again.")
        if not 1 <= self.order <= MAX_ORDER:
            raise NamtError(f"A language model has order {self.order}; the maximum is {MAX_ORDER}.")

    @classmethod
    def empty(cls, ngram_count: int, order: int, unknown_in_ngrams: bool = False) -> "NgramTable":
        """Allocate a table for `ngram_count` n-grams, to be filled by `insert_ngrams`."""
        entries = np.zeros(int(ngram_count * SLOTS_PER_NGRAM) + 1, ENTRY)
        return cls(entries, order, unknown_in_ngrams)

    def save(self, directory: Path, name: str = "ngrams") -> None:
        """Write `name`.npy and `name`.json to `directory`."""
        np.save(directory / f"{name}.npy", self.entries)
        metadata = {key: value for key, value in vars(self).items() if key != "entries"}
        (directory / f"{name}.json").write_text(json.dumps(metadata), "utf-8")

    @classmethod
    def load(cls, directory: Path, name: str = "ngrams") -> "NgramTable":
        """Memory-map a table written by `save`."""
        metadata = json.loads((directory / f"{name}.json").read_bytes())
        return cls(map_array(directory / f"{name}.npy"), **metadata)


Mixture = tuple[tuple[NgramTable | CompiledLm, float], ...]
"""A linear interpolation: members with weights that sum to 1. Each backs off independently."""
