"""Compares language models that have different vocabularies."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.ragged import Ragged, map_array
from namt_core.search.ngram_table import Mixture
from namt_core.vocabulary import Vocabulary, hash_word
from namt_toolkit.lm.state import LmState

_CAPACITY = 1 << 10


class KnownWords(NamedTuple):
    """The sorted int64 keys of the words that at least one of the models contains.

    Other words are not scored, because the model with the least text penalizes them least.
    """

    keys: NDArray

    @classmethod
    def from_sentences(cls, sentences: Ragged, vocabulary: Vocabulary) -> "KnownWords":
        """Collect the words that occur in `sentences`, rows of ids in `vocabulary`."""
        return cls(np.sort(vocabulary.keys[np.flatnonzero(np.bincount(sentences.values))]))

    @classmethod
    def load(cls, directory: Path) -> "KnownWords":
        """Memory-map the keys that `save` wrote."""
        return cls(map_array(directory / "known_words.npy"))

    def save(self, directory: Path) -> None:
        """Write the keys to `directory`."""
        np.save(directory / "known_words.npy", self.keys)

    def score(self, mixtures: Iterable[Mixture], sentences: Sequence[Sequence[str]]) -> NDArray:
        """Return float64[mixture_count, known_token_count]: natural log-probabilities."""
        keys = Ragged.from_rows([list(map(hash_word, words)) for words in sentences], np.int64)
        known = self.keys.take(np.searchsorted(self.keys, keys.values), mode="clip") == keys.values
        # Each sentence has one extra score, for its end.
        score_indices = np.flatnonzero(known) + keys.row_of_value[known]
        states = (LmState([(mixture, 1.0)], _CAPACITY) for mixture in mixtures)
        return np.array([state.score_each_word(keys).values[score_indices] for state in states])
