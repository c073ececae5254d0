"""Accumulates n-best lists across tuning iterations, computing metric statistics once."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from namt_core.batches import Firings
from namt_core.contracts import Metric
from namt_core.hypotheses import Hypotheses
from namt_core.ragged import compute_offsets
from namt_core.text import Word
from namt_core.tuning.lists import Lists
from namt_core.vocabulary import hash_word

_PRECISION = 1000
"""Derivations are duplicates if their feature values agree to 1 / `_PRECISION`."""
_NO_FIRINGS = Firings(np.zeros(0, np.int32), np.zeros(0, np.int64), np.zeros(0, np.float32))


class SentenceAccumulator:
    """One sentence's hypotheses. Equal texts with different features are separate entries."""

    def __init__(self) -> None:
        self.text_hashes = np.zeros(0, np.uint64)
        """Hash of each hypothesis's words."""
        self._keys = np.zeros(0, np.uint64)
        self.lengths = np.zeros(0, np.int64)
        self.features = self.statistics = np.zeros((0, 0), np.float32)
        self.sparse: dict[str, list[Firings]] = {}
        """Differences from the first hypothesis added: about a tenth of the raw firings."""
        self._baselines: dict[str, Firings] = {}

    def merge_nbest(
        self, hypotheses: Hypotheses, compute_statistics: Callable[[list[int]], NDArray]
    ) -> NDArray:
        """Merge an n-best list and return the metric statistics of its first hypothesis.

        Args:
            hypotheses: The n-best list.
            compute_statistics: Maps row indices of `hypotheses` to statistics of shape
                (len(rows), statistic_count). Called only for texts that were not seen before.
        """
        text_hashes = _hash_texts(hypotheses)
        keys = text_hashes + _hash_features(hypotheses.features)
        new_rows = np.flatnonzero(~np.isin(keys, self._keys))
        if len(new_rows):
            self._add_sparse(hypotheses, new_rows)
            self._add_statistics(
                text_hashes[new_rows], lambda rows: compute_statistics(new_rows[rows].tolist())
            )
            self._keys = np.concatenate([self._keys, keys[new_rows]])
            self.lengths = np.concatenate([self.lengths, hypotheses.word_ids.lengths[new_rows]])
            self.features = _append_rows(self.features, hypotheses.features[new_rows])
        return self.statistics[np.argmax(self.text_hashes == text_hashes[0])]

    def _add_statistics(
        self, text_hashes: NDArray, compute_statistics: Callable[[NDArray], NDArray]
    ) -> None:
        row_by_hash = dict(
            zip(self.text_hashes.tolist(), range(len(self.text_hashes)), strict=True)
        )
        rows = np.array([row_by_hash.get(text, -1) for text in text_hashes.tolist()])
        statistics = self.statistics
        if len(unseen := np.flatnonzero(rows < 0)):
            rows[unseen] = len(statistics) + np.arange(len(unseen))
            statistics = _append_rows(statistics, compute_statistics(unseen))
        self.statistics = _append_rows(self.statistics, statistics[rows])
        self.text_hashes = np.concatenate([self.text_hashes, text_hashes])

    def _add_sparse(self, hypotheses: Hypotheses, new_rows: NDArray) -> None:
        for name, firings in hypotheses.sparse.items():
            baseline = self._baselines.setdefault(
                name, Firings(*(a[firings.rows == 0] for a in firings))
            )
            keys, columns = np.unique(np.r_[baseline.keys, firings.keys], return_inverse=True)
            baseline_columns, firing_columns = np.split(columns, [len(baseline.keys)])
            indices = firings.rows.astype(np.int64) * len(keys) + firing_columns
            table = np.bincount(indices, firings.values, len(hypotheses) * len(keys))
            table = table.reshape(len(hypotheses), len(keys))[new_rows]
            table = table - np.bincount(baseline_columns, baseline.values, len(keys))
            rows, nonzero_columns = np.nonzero(np.abs(table) > 1e-6)
            values = table[rows, nonzero_columns].astype(np.float32)
            added = Firings(
                (len(self.text_hashes) + rows).astype(np.int32), keys[nonzero_columns], values
            )
            self.sparse.setdefault(name, []).append(added)


class NbestAccumulator:
    """The accumulated hypotheses of every sentence of the tune set."""

    def __init__(self, sentence_count: int) -> None:
        self.sentences = [SentenceAccumulator() for _ in range(sentence_count)]
        self.feature_names: tuple[str, ...] = ()

    @property
    def offsets(self) -> NDArray:
        """First row of each sentence in the concatenated lists, shape (sentence_count + 1,)."""
        return compute_offsets([len(sentence.text_hashes) for sentence in self.sentences])

    def build_lists(
        self, metric: Metric, weights: dict[str, float], free_names: Sequence[str]
    ) -> Lists:
        """Build lists whose columns are `free_names`. Other features add to the fixed score."""
        # Only differences within a sentence matter, and small values lose less float32 precision.
        features = np.concatenate(
            [sentence.features - sentence.features[0] for sentence in self.sentences]
        )
        fixed_weights = [
            0.0 if name in free_names else weights[name] for name in self.feature_names
        ]
        columns = [self.feature_names.index(name) for name in free_names]
        statistics = np.concatenate([sentence.statistics for sentence in self.sentences])
        fixed = np.einsum("ij,j->i", features, fixed_weights)
        return Lists(self.offsets, features[:, columns], fixed, statistics, metric)

    def build_sparse_matrix(self, name: str) -> tuple[NDArray, sparse.csr_array]:
        """Return the sorted keys of feature function `name` and a (row_count, key_count) matrix."""
        offsets, parts = self.offsets, [_NO_FIRINGS]
        for offset, sentence in zip(offsets.tolist(), self.sentences, strict=False):
            parts += [
                part._replace(rows=part.rows + offset) for part in sentence.sparse.get(name, [])
            ]
        rows, keys, values = map(np.concatenate, zip(*parts, strict=True))
        keys, columns = np.unique(keys, return_inverse=True)
        indices = (rows, columns.astype(np.int32))
        return keys, sparse.csr_array((values, indices), shape=(offsets[-1], len(keys)))


def _append_rows(rows: NDArray, new_rows: NDArray) -> NDArray:
    return np.concatenate([rows.reshape(len(rows), new_rows.shape[1]), new_rows], dtype=np.float32)


@lru_cache(maxsize=1 << 17)
def _hash_typed_word(word: Word) -> int:
    return hash_word(f"{word.kind} {word.text}")


def _hash_texts(hypotheses: Hypotheses) -> NDArray:
    words = hypotheses.word_ids
    keys = np.fromiter(map(_hash_typed_word, hypotheses.word_list), np.int64)[words.values]
    positions = np.arange(len(keys)) - np.repeat(words.offsets[:-1], words.lengths)
    sums = np.zeros(len(keys) + 1, np.uint64)
    np.cumsum(_hash_integers(keys + positions), out=sums[1:])
    return np.diff(sums[words.offsets])


def _hash_features(features: NDArray) -> NDArray:
    rounded = np.rint(features * _PRECISION).astype(np.int64)
    return _hash_integers(rounded * features.shape[1] + np.arange(features.shape[1])).sum(axis=1)


def _hash_integers(numbers: NDArray) -> NDArray:
    mixed = numbers.astype(np.uint64)
    for _ in range(2):
        mixed = (mixed ^ (mixed >> 31)) * np.uint64(0xBF58476D1CE4E5B9)
    return mixed ^ (mixed >> 29)
