"""Target-language documents, retrieved by BM25."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.ragged import Ragged, compute_offsets, concatenate_ranges, map_array
from namt_core.vocabulary import FIRST_WORD, Vocabulary

SATURATION, LENGTH_NORMALIZATION = 1.2, 0.75
"""BM25's k1 and b."""


@dataclass(frozen=True)
class DocumentCollection:
    """Tokenized documents with an inverted index."""

    vocabulary: Vocabulary
    sentences: Ragged
    """Rows of word ids, grouped by document."""
    document_offsets: NDArray
    """int64[document_count + 1]: the index of each document's first sentence."""
    postings: Ragged
    """For each word id, the int32 indices of the documents that contain it."""
    posting_weights: NDArray
    """float16[len(postings.values)]: BM25's saturated term frequency."""

    @classmethod
    def build(
        cls, corpora: Iterable[tuple[Ragged, NDArray]], vocabulary: Vocabulary, seed: int
    ) -> "DocumentCollection":
        """Index `corpora`: sentences in `vocabulary`, each with a document index in its corpus."""
        # SciPy is slow to import, and translation does not need it.
        from scipy.sparse import csr_array

        parts, part_documents, document_count = [], [], 0
        for part, indices in corpora:
            distinct, dense_indices = np.unique(indices, return_inverse=True)
            parts.append(part)
            part_documents.append(dense_indices + document_count)
            document_count += len(distinct)
        # Ties are broken by index. Shuffling makes the tied documents a sample of all corpora.
        shuffled = np.random.default_rng(seed).permutation(document_count)
        documents = shuffled[np.concatenate(part_documents)]
        sentences = Ragged.concatenate(parts).take(np.argsort(documents, kind="stable"))
        offsets = compute_offsets(np.bincount(documents))
        word_offsets, ones = sentences.offsets[offsets], np.ones(len(sentences.values), np.float32)
        shape = document_count, len(vocabulary)
        counts = csr_array((ones, sentences.values, word_offsets), shape).tocsc()
        counts.sum_duplicates()
        lengths = np.diff(word_offsets)
        norms = SATURATION * (1 + LENGTH_NORMALIZATION * (lengths / lengths.mean() - 1))
        weights = counts.data / (counts.data + norms[counts.indices])
        postings = Ragged(counts.indices.astype(np.int32), counts.indptr.astype(np.int64))
        return cls(vocabulary, sentences, offsets, postings, weights.astype(np.float16))

    @classmethod
    def load(cls, directory: Path) -> "DocumentCollection":
        """Memory-map a collection that `save` wrote."""
        return cls(
            Vocabulary.load(directory, "vocabulary"),
            Ragged.load(directory, "sentences"),
            map_array(directory / "document_offsets.npy"),
            Ragged.load(directory, "postings"),
            map_array(directory / "posting_weights.npy"),
        )

    def save(self, directory: Path) -> None:
        """Write the collection to `directory`."""
        self.vocabulary.save(directory, "vocabulary")
        self.sentences.save(directory, "sentences")
        np.save(directory / "document_offsets.npy", self.document_offsets)
        self.postings.save(directory, "postings")
        np.save(directory / "posting_weights.npy", self.posting_weights)

    def __len__(self) -> int:
        return len(self.document_offsets) - 1

    def score_documents(self, query: Mapping[str, float]) -> NDArray:
        """Return float64[len(self)] BM25 scores for `query`, which maps words to their counts."""
        ids, counts = self.vocabulary.encode(list(query)), np.array(list(query.values()), float)
        ids, counts = ids[ids >= FIRST_WORD], counts[ids >= FIRST_WORD]
        starts = self.postings.offsets[ids]
        frequencies = self.postings.offsets[ids + 1] - starts
        word_weights = np.log1p(counts) * np.log(len(self) / np.maximum(frequencies, 1))
        indices = concatenate_ranges(starts, frequencies)
        weights = np.repeat(word_weights, frequencies) * self.posting_weights[indices]
        return np.bincount(self.postings.values[indices], weights, len(self))

    def select_sentences(self, scores: NDArray, word_count: int) -> Ragged:
        """Return the sentences of the documents of highest `scores`, up to `word_count` words."""
        ranked = np.argsort(-scores, kind="stable")
        starts, ends = self.document_offsets[ranked], self.document_offsets[ranked + 1]
        offsets = self.sentences.offsets
        count = np.searchsorted(np.cumsum(offsets[ends] - offsets[starts]), word_count) + 1
        rows = concatenate_ranges(starts[:count], (ends - starts)[:count])
        # The last document may be a whole book.
        row_count = np.searchsorted(np.cumsum(offsets[rows + 1] - offsets[rows]), word_count) + 1
        return self.sentences.take(rows[:row_count])
