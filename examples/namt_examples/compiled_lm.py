"""A language model without an n-gram table: search calls its compiled scoring function."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, no_allocation_kernel
from namt_core.model import Model
from namt_core.search.compiled_lm import CompiledLm
from namt_core.search.ngram_table import Mixture
from namt_core.text import Document
from namt_core.training_data import TrainingData
from namt_core.vocabulary import END_WORD, START_WORD, hash_word

BUCKET_COUNT = 65_521
UNIGRAMS, CONTEXTS, BIGRAMS, TOTAL = (index * BUCKET_COUNT for index in range(4))
"""The offsets of three hashed count tables in one array, and the index of the token count."""


@inline
def hash_bigram(previous_key: int, word_key: int) -> int:
    """Return the bucket of a bigram."""
    return (previous_key % BUCKET_COUNT * 8191 + word_key % BUCKET_COUNT) % BUCKET_COUNT


@no_allocation_kernel
def count_bigrams(counts: NDArray, keys: NDArray) -> None:
    """Add one sentence's word keys, including its start and end, to `counts`."""
    for index in range(1, len(keys)):
        counts[UNIGRAMS + keys[index] % BUCKET_COUNT] += 1
        counts[CONTEXTS + keys[index - 1] % BUCKET_COUNT] += 1
        counts[BIGRAMS + hash_bigram(keys[index - 1], keys[index])] += 1
        counts[TOTAL] += 1


@no_allocation_kernel
def score_word(counts: NDArray, context_keys: NDArray, context_length: int, word_key: int) -> float:
    """Return the bigram log-probability, smoothed with an add-one unigram prior."""
    unigram = (counts[UNIGRAMS + word_key % BUCKET_COUNT] + 1) / (counts[TOTAL] + BUCKET_COUNT)
    if context_length == 0:
        return math.log(unigram)
    previous_key = context_keys[context_length - 1]
    context_count = counts[CONTEXTS + previous_key % BUCKET_COUNT]
    # A hash collision can make the bigram count exceed the count of its context.
    bigram_count = min(counts[BIGRAMS + hash_bigram(previous_key, word_key)], context_count)
    return math.log((bigram_count + unigram) / (context_count + 1))


class CompiledBigramModel:
    """A bigram model over hashed counts of the target side of the training text."""

    adaptive = False

    def train(self, data: TrainingData, output_directory: Path) -> None:
        """Count the bigrams and save the counts."""
        target, counts = data.text.target, np.zeros(TOTAL + 1, np.int64)
        start_key, end_key = hash_word(START_WORD), hash_word(END_WORD)
        for word_ids in target.words.rows():
            count_bigrams(counts, np.r_[start_key, target.vocabulary.keys[word_ids], end_key])
        np.save(output_directory / "counts.npy", counts)

    def load(self, model_directory: Path, model: Model) -> None:
        """Load the counts and bind them to `score_word`."""
        counts = np.load(model_directory / "counts.npy")
        self._mixture = ((CompiledLm(score_word, counts, order=2), 1.0),)

    def mixture(self, document: Document | None) -> Mixture:
        """Return the same model for every document."""
        return self._mixture
