"""The results of `RuleFilter` for a whole rule table, which training computes once."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.ragged import map_array

FACT_CHECKS_SLOT = "fact_checks"


@dataclass(frozen=True, eq=False)
class StoredChecks:
    """Which rules are rejected, and which source words have an accepted rule of their own."""

    rejected_bits: NDArray
    """uint8: the result of `np.packbits` on a bool for each rule."""
    accepted_words: NDArray
    """bool[source vocabulary size]."""

    def get_rejected(self, rule_ids: NDArray) -> NDArray:
        """Return a bool for each of `rule_ids`."""
        return self.rejected_bits[rule_ids >> 3] << (rule_ids & 7) & 128 != 0

    def save(self, directory: Path) -> None:
        """Write the arrays to `directory`."""
        np.save(directory / "rejected_bits.npy", self.rejected_bits)
        np.save(directory / "accepted_words.npy", self.accepted_words)

    @classmethod
    def load(cls, directory: Path) -> "StoredChecks":
        """Memory-map the files that `save` wrote."""
        return cls(
            map_array(directory / "rejected_bits.npy"), map_array(directory / "accepted_words.npy")
        )
