"""Documents as bags of terms: their source words, or their names."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from namt_core.corpus import NAME_PAIR, ParallelText
from namt_core.vocabulary import Vocabulary
from namt_toolkit.topics.terms import make_name_term


class Mentions(NamedTuple):
    """The occurrences of terms in the training text: parallel arrays of pairs and term ids."""

    pairs: NDArray
    terms: NDArray
    vocabulary: Vocabulary


@dataclass(frozen=True)
class TopicDocuments:
    """The training documents that have terms."""

    pair_documents: NDArray
    """int64[pair_count]: each training pair's row in `counts`, or -1."""
    counts: csr_array
    """float32[document_count, len(terms)]: term frequencies."""
    terms: list[str]

    @classmethod
    def collect(cls, text: ParallelText, mentions: Mentions, segment: int) -> "TopicDocuments":
        """Count informative terms per document. `segment` is as in `assign_documents`."""
        pair_documents = assign_documents(text, segment)
        counts = count_terms(mentions, pair_documents)
        # Terms in only one document, or in most documents, do not help clustering.
        document_frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
        informative = np.flatnonzero(
            (document_frequencies >= 2) & (document_frequencies <= max(2, counts.shape[0] / 2))
        )
        counts = counts[:, informative]
        has_terms = np.diff(counts.indptr) > 0
        rows = np.where(has_terms, np.cumsum(has_terms) - 1, -1)
        terms = mentions.vocabulary.decode(informative)
        return cls(np.append(rows, -1)[pair_documents], counts[has_terms], terms)

    def expand_to_pairs(self, topics: NDArray) -> NDArray:
        """Map per-document `topics` to int32[pair_count], with -1 for pairs without a document."""
        return np.append(topics, -1).astype(np.int32)[self.pair_documents]


def assign_documents(text: ParallelText, segment: int) -> NDArray:
    """Return each pair's document index, or -1 for lexicon entries.

    A corpus without document ids is split into documents of `segment` lines.
    """
    documents = np.array(text.documents, np.int64)
    for part in text.parts:
        part_documents = documents[part.start : part.end]
        unknown = np.flatnonzero(part_documents < 0)
        part_documents[unknown] = documents.max(initial=-1) + 1 + np.arange(len(unknown)) // segment
    numbered = np.full(len(text), -1)
    numbered[text.is_sentence] = np.unique(documents[text.is_sentence], return_inverse=True)[1]
    return numbered


def count_terms(mentions: Mentions, pair_groups: NDArray) -> csr_array:
    """Return float32[group_count, term_count] frequencies. Pairs in group -1 are ignored."""
    groups = pair_groups[mentions.pairs]
    keep_mask = groups >= 0
    shape = pair_groups.max(initial=-1) + 1, len(mentions.vocabulary)
    ones = np.ones(np.count_nonzero(keep_mask), np.float32)
    return csr_array((ones, (groups[keep_mask], mentions.terms[keep_mask])), shape)


def collect_word_mentions(text: ParallelText) -> Mentions:
    """Return the source words that contain a letter. Other tokens carry little topic signal."""
    words, vocabulary = text.source.words, text.source.vocabulary
    has_letter = np.array([any(map(str.isalpha, word)) for word in vocabulary.words])
    keep_mask = has_letter[words.values]
    return Mentions(words.row_of_value[keep_mask], words.values[keep_mask], vocabulary)


def collect_name_mentions(text: ParallelText, names: NDArray | None) -> Mentions:
    """Return the source names of the `NAME_PAIR` records `names`, one term per name."""
    names = np.empty(0, NAME_PAIR) if names is None else names
    source, vocabulary = text.source, Vocabulary()
    terms = [
        vocabulary.add(make_name_term(source.vocabulary.decode(source.words.row(pair)[start:end])))
        for pair, start, end in names[["pair", "source_start", "source_end"]].tolist()
    ]
    return Mentions(names["pair"], np.array(terms, np.int32), vocabulary)
