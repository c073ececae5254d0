"""Sentence scorers that can also score individual words."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from namt_core.ragged import Ragged, compute_offsets
from namt_core.search.ngram_table import Mixture
from namt_core.vocabulary import hash_word
from namt_toolkit.lm.membership import has_words
from namt_toolkit.lm.state import LmState


def index_sentences(sentences: Sequence[Sequence[str]]) -> tuple[list[str], Ragged]:
    """Return the distinct words of `sentences`, and the sentences as indices into that list."""
    tokens = list(chain.from_iterable(sentences))
    indices = {word: index for index, word in enumerate(dict.fromkeys(tokens))}
    values = np.fromiter(map(indices.__getitem__, tokens), np.int32, len(tokens))
    return list(indices), Ragged(values, compute_offsets(list(map(len, sentences))))


class WordScorer(ABC):
    """A `SentenceScorer` with per-word scores, so that perplexity can exclude unknown words."""

    @abstractmethod
    def has_words(self, words: Sequence[str]) -> NDArray:
        """Return bool[len(words)]: whether each word is in the model's vocabulary."""

    @abstractmethod
    def score_each_word(self, words: Sequence[str], sentences: Ragged) -> NDArray:
        """Return the natural log-probability of each token and each sentence end, in order.

        The values of `sentences` are indices into `words`.
        """

    def score_sentences(self, sentences: Sequence[Sequence[str]]) -> NDArray:
        """Return float64[len(sentences)]: the natural log-probability of each sentence."""
        words, indexed = index_sentences(sentences)
        starts = indexed.offsets[:-1] + np.arange(indexed.size)
        return np.add.reduceat(self.score_each_word(words, indexed), starts)


class MixtureScorer(WordScorer):
    """Scores text with the mixture of a `LanguageModel`."""

    def __init__(self, mixture: Mixture) -> None:
        self._mixture = mixture
        self._state = LmState([(mixture, 1.0)])

    def has_words(self, words: Sequence[str]) -> NDArray:
        """Return bool[len(words)]: whether any table of the mixture has each word."""
        return has_words(self._mixture, _hash_words(words))

    def score_each_word(self, words: Sequence[str], sentences: Ragged) -> NDArray:
        """See `WordScorer.score_each_word`."""
        keys = Ragged(_hash_words(words)[sentences.values], sentences.offsets)
        return self._state.score_each_word(keys).values


def _hash_words(words: Sequence[str]) -> NDArray:
    return np.array([hash_word(word) for word in words], np.int64)
