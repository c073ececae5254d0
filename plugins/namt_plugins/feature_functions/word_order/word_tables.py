"""The input attributes and the candidate translations of each source word."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Links, ParallelText
from namt_core.ragged import map_array
from namt_core.vocabulary import FIRST_WORD, UNKNOWN, Vocabulary, load_shared_vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

CANDIDATE_COUNT = 16
UNLINKED, OTHER = 0, 1
"""The first two candidates of every word, and their ids in `WordTables.target_words`."""

_MIN_ATTRIBUTE_COUNT = 3
_MIN_CANDIDATE_COUNT = 3
_ARRAYS = ("attribute_ids", "candidate_rows", "candidates", "log_priors")


@dataclass(frozen=True, eq=False)
class WordTables:
    """Lookup tables that are counted from the aligned text."""

    source_words: Vocabulary
    attributes: Vocabulary
    attribute_ids: NDArray
    """int32[source word, attribute]: ids in `attributes`."""
    target_words: Vocabulary
    candidate_rows: NDArray
    """int32[source word]: its row in `candidates`. Words without candidates share row 0."""
    candidates: NDArray
    """int32[row, CANDIDATE_COUNT]: ids in `target_words`, padded with `OTHER`."""
    log_priors: NDArray
    """float32[row, CANDIDATE_COUNT]: log relative frequencies. Padding has a very low value."""

    def encode_words(self, words: list[str]) -> tuple[NDArray, NDArray]:
        """Return the rows of `attribute_ids` and of `candidate_rows` for `words`, known or not."""
        ids = self.source_words.encode(words)
        attribute_ids = self.attribute_ids[ids]
        for index in np.flatnonzero(ids == UNKNOWN).tolist():
            attribute_ids[index] = self.attributes.encode(_list_attributes(words[index], ""))
        return attribute_ids, self.candidate_rows[ids]

    def save(self, directory: Path) -> None:
        """Write the tables to `directory`."""
        for name in ("source_words", "attributes", "target_words"):
            getattr(self, name).save(directory, name)
        for name in _ARRAYS:
            np.save(directory / f"{name}.npy", getattr(self, name))

    @classmethod
    def load(cls, directory: Path) -> "WordTables":
        """Memory-map the tables that `save` wrote."""
        return cls(
            source_words=load_shared_vocabulary(directory, "source_words"),
            attributes=Vocabulary.load(directory, "attributes"),
            target_words=Vocabulary.load(directory, "target_words"),
            **{name: map_array(directory / f"{name}.npy") for name in _ARRAYS},
        )


def _list_attributes(word: str, translation: str) -> list[str]:
    """The most frequent `translation` and its suffix indicate the part of speech of a rare word."""
    affix_length = max(1, min(3, len(word) // 2))
    return [
        f"word={word}",
        f"prefix={word[:affix_length]}",
        f"suffix={word[-affix_length:]}",
        f"shape={min(len(word), 5)}{word[0].isdigit():d}{word[0].isalpha():d}{word.isascii():d}",
        f"translation={translation}",
        f"translation_suffix={translation[-3:]}",
    ]


def build_word_tables(text: ParallelText, links: Links, pairs: NDArray) -> WordTables:
    """Count the tables from the distinct sentence pairs `pairs`, and from all lexicon entries."""
    counts, unlinked_counts = _count_links(text, links, pairs)
    all_counts = counts + _count_links(text, links, np.flatnonzero(~text.is_sentence))[0]
    source, target = text.source.vocabulary.words, text.target.vocabulary.words
    frequencies = counts.sum(axis=1) + unlinked_counts
    translations = all_counts.argmax(axis=1)
    rows = [
        _list_attributes(word, target[translation] if translation else "")
        for word, translation in zip(source, translations.tolist(), strict=True)
    ]
    all_attributes = Vocabulary()
    ids = np.array([[all_attributes.add(attribute) for attribute in row] for row in rows])
    is_frequent = np.bincount(ids.ravel(), frequencies.repeat(ids.shape[1])) >= _MIN_ATTRIBUTE_COUNT
    attributes = Vocabulary(all_attributes.decode(np.flatnonzero(is_frequent)))
    attribute_ids = attributes.encode(all_attributes.words)[ids]
    return WordTables(
        text.source.vocabulary,
        attributes,
        attribute_ids,
        *_select_candidates(counts, unlinked_counts, target),
    )


def _count_links(text: ParallelText, links: Links, pairs: NDArray) -> tuple["csr_array", NDArray]:
    """Return counts by (source, target) id, where a token's links sum to 1, and unlinked counts."""
    source, target = text.source.words.take(pairs), text.target.words.take(pairs)
    links = links.take(pairs)
    rows = links.row_of_value
    tokens = source.offsets[rows] + links.values[:, 0]
    target_ids = target.values[target.offsets[rows] + links.values[:, 1]]
    fertilities = np.bincount(tokens, minlength=len(source.values))
    shape = (len(text.source.vocabulary), len(text.target.vocabulary))
    from scipy.sparse import csr_array  # Only training needs this slow import.

    counts = csr_array((1 / fertilities[tokens], (source.values[tokens], target_ids)), shape)
    return counts, np.bincount(source.values[fertilities == 0], minlength=shape[0])


def _select_candidates(
    counts: "csr_array", unlinked_counts: NDArray, target: list[str]
) -> tuple[Vocabulary, NDArray, NDArray, NDArray]:
    linked_counts = counts.sum(axis=1)
    has_row = counts.max(axis=1).toarray().ravel() >= _MIN_CANDIDATE_COUNT
    candidate_rows = (np.cumsum(has_row) * has_row).astype(np.int32)
    candidates = np.full((has_row.sum() + 1, CANDIDATE_COUNT), OTHER, np.int32)
    totals, target_words = np.zeros(candidates.shape), Vocabulary()
    candidates[:, UNLINKED] = UNLINKED
    for row, word in enumerate(np.flatnonzero(has_row).tolist(), 1):
        entries = slice(*counts.indptr[word : word + 2])
        ids, values = counts.indices[entries], counts.data[entries]
        best = np.argsort(-values, kind="stable")[: CANDIDATE_COUNT - 2]
        best = best[(values[best] >= _MIN_CANDIDATE_COUNT) & (ids[best] >= FIRST_WORD)]
        candidates[row, 2 : 2 + len(best)] = [target_words.add(target[i]) for i in ids[best]]
        totals[row, 2 : 2 + len(best)] = values[best]
    totals[:, OTHER] = np.bincount(candidate_rows, linked_counts) - totals.sum(axis=1) + 1
    totals[:, UNLINKED] = np.bincount(candidate_rows, unlinked_counts) + 0.5
    log_priors = np.log(totals / totals.sum(axis=1, keepdims=True) + 1e-20).astype(np.float32)
    return target_words, candidate_rows, candidates, log_priors
