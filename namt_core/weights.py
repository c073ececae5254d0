"""A model's feature weights."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

WEIGHTS_FILE = "weights.json"
UNKNOWN_FEATURE = "unknown"
"""The feature that counts source tokens that the engine cannot translate."""
SEARCH_SCORE = "search"
"""The reranking feature whose value is the hypothesis's search score."""
LENGTH = "length"
"""The feature that counts output words, in search and in reranking."""


class SparseWeights(NamedTuple):
    """The sparse weights of one feature function. Keys that are absent have weight 0."""

    keys: NDArray
    """Sorted, int64."""
    values: NDArray

    def lookup_keys(self, keys: NDArray) -> NDArray:
        """Return the weight of each of the int64 `keys`."""
        if not len(self.keys):
            return np.zeros(len(keys))
        indices = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where(self.keys[indices] == keys, self.values[indices], 0.0)


@dataclass(frozen=True)
class Weights:
    """The dense, sparse and reranking weights of the log-linear model."""

    dense: dict[str, float] = field(default_factory=dict)
    sparse: dict[str, SparseWeights] = field(default_factory=dict)
    """Keyed by feature function name."""
    rerank: dict[str, float] = field(default_factory=dict)

    def apply_changes(self, changes: Mapping[str, float]) -> "Weights":
        """Return a copy with `changes` applied to `dense`, or to `rerank` for its own features."""
        reranking = {
            name: changes[name] for name in changes if name in self.rerank.keys() - self.dense
        }
        dense = {name: value for name, value in changes.items() if name not in reranking}
        return Weights(self.dense | dense, self.sparse, self.rerank | reranking)

    def save(self, path: Path) -> None:
        """Write the weights to `path` as JSON."""
        sparse = {name: [w.keys.tolist(), w.values.tolist()] for name, w in self.sparse.items()}
        content = {"dense": self.dense, "rerank": self.rerank, "sparse": sparse}
        path.write_text(json.dumps(content, indent=1), "utf-8")

    @classmethod
    def load(cls, path: Path) -> "Weights":
        """Read the file that `save` wrote."""
        content = json.loads(path.read_bytes())
        sparse = {
            name: SparseWeights(np.array(keys, np.int64), np.array(values, np.float64))
            for name, (keys, values) in content["sparse"].items()
        }
        return cls(content["dense"], sparse, content["rerank"])
