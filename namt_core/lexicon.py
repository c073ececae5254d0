"""Lexical translation probabilities, estimated from the word-aligned training text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.ragged import map_array
from namt_core.vocabulary import UNKNOWN, Vocabulary, load_shared_vocabulary

_ARRAY_NAMES = ("pairs", "forward", "backward")


def pack_pair_keys(source: NDArray, target: NDArray) -> NDArray:
    """Return int64 keys with the `source` id in the high 32 bits and the `target` id in the low."""
    return (source.astype(np.int64) << 32) | target


@dataclass(frozen=True, eq=False)
class Lexicon:
    """A lexical translation table. Unaligned words are aligned to `UNKNOWN`, the NULL word."""

    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary
    pairs: NDArray
    """int64[pair_count]: the sorted `pack_pair_keys` of the observed word pairs."""
    forward: NDArray
    """p(target | source) of each pair."""
    backward: NDArray
    """p(source | target) of each pair."""

    def get_probabilities(self, source: Sequence[str], target: Sequence[str]) -> NDArray:
        """Return float[2, len(source), len(target)]: `forward`, then `backward`; 0 if unseen."""
        source_ids = self.source_vocabulary.encode(source)[:, None]
        target_ids = self.target_vocabulary.encode(target)[None, :]
        keys = pack_pair_keys(source_ids, target_ids)
        indices = np.minimum(np.searchsorted(self.pairs, keys), len(self.pairs) - 1)
        is_present = (
            (self.pairs[indices] == keys) & (source_ids != UNKNOWN) & (target_ids != UNKNOWN)
        )
        return np.stack([self.forward[indices], self.backward[indices]]) * is_present

    def save(self, directory: Path) -> None:
        """Write the vocabularies and arrays to `directory`."""
        self.source_vocabulary.save(directory, "source_words")
        self.target_vocabulary.save(directory, "target_words")
        for name in _ARRAY_NAMES:
            np.save(directory / f"{name}.npy", getattr(self, name))

    @classmethod
    def load(cls, directory: Path) -> "Lexicon":
        """Memory-map the files that `save` wrote."""
        return cls(
            load_shared_vocabulary(directory, "source_words"),
            load_shared_vocabulary(directory, "target_words"),
            *(map_array(directory / f"{name}.npy") for name in _ARRAY_NAMES),
        )
