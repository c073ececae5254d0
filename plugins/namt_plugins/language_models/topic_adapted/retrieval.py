"""IDF-weighted retrieval of the training sentences that are most similar to a query."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.ragged import Ragged, compute_offsets, map_array

MAX_SENTENCES_PER_WORD = 5000
"""More frequent words are uninformative, and omitting them bounds the cost of a query."""


@dataclass(frozen=True)
class SentenceIndex:
    """An inverted index from word ids to sentences."""

    postings: Ragged
    """For each word id, the int32 indices of the sentences that contain it."""
    scales: NDArray
    """float32[sentence_count]: the length normalization factor of each sentence."""

    @classmethod
    def build(cls, sentences: Ragged, vocabulary_size: int) -> "SentenceIndex":
        """Index `sentences`, which are rows of word ids below `vocabulary_size`."""
        sentence_count = sentences.size
        words, rows = np.divmod(
            np.unique(sentences.values * np.int64(sentence_count) + sentences.row_of_value),
            sentence_count,
        )
        keep_mask = np.bincount(words)[words] <= MAX_SENTENCES_PER_WORD
        words, rows = words[keep_mask], rows[keep_mask]
        document_frequencies = np.bincount(words, minlength=vocabulary_size)
        squares = np.bincount(
            rows, _compute_squared_idf(document_frequencies[words], sentence_count), sentence_count
        )
        # The square root of the cosine's denominator: plain cosine favors very short sentences.
        scales = np.maximum(squares, 1e-9) ** -0.25
        return cls(
            Ragged(rows.astype(np.int32), compute_offsets(document_frequencies)),
            scales.astype(np.float32),
        )

    @classmethod
    def load(cls, directory: Path) -> "SentenceIndex":
        """Memory-map an index that `save` wrote."""
        return cls(Ragged.load(directory, "postings"), map_array(directory / "scales.npy"))

    def save(self, directory: Path) -> None:
        """Write the index to `directory`."""
        self.postings.save(directory, "postings")
        np.save(directory / "scales.npy", self.scales)

    def find_nearest(self, words: NDArray, count: int) -> NDArray:
        """Return the indices of at most `count` sentences most similar to the ids `words`."""
        postings = self.postings.take(np.unique(words))
        candidates, candidate_indices = np.unique(postings.values, return_inverse=True)
        if len(candidates) <= count:
            return candidates
        weights = np.repeat(
            _compute_squared_idf(postings.lengths, len(self.scales)), postings.lengths
        )
        scores = np.bincount(candidate_indices, weights) * self.scales[candidates]
        # Use a threshold: how a partition breaks ties differs between processors.
        top_indices = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
        return candidates[top_indices[np.argsort(-scores[top_indices], kind="stable")[:count]]]


def _compute_squared_idf(document_frequencies: NDArray, sentence_count: int) -> NDArray:
    return np.log(sentence_count / np.maximum(document_frequencies, 1)) ** 2
