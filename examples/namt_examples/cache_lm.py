"""A language model with unbounded history: a unigram model interpolated with a sentence cache.

The probability of a word depends on all earlier words of the sentence, so the model is not an
n-gram table. It implements `SentenceScorer`, and the `language_models` reranker applies it.
"""

import json
from collections import Counter
from collections.abc import Sequence
from math import log
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.model import Model
from namt_core.training_data import TrainingData
from namt_core.vocabulary import END_WORD

CACHE_WEIGHT = 0.1
"""Interpolation weight of the cache distribution."""


class CacheModel:
    """A cache language model (Kuhn and De Mori 1990) over add-one smoothed unigrams."""

    def train(self, data: TrainingData, output_directory: Path) -> None:
        """Count the target words and sentence ends of the training text."""
        text = data.text.target
        counts = Counter(text.vocabulary.decode(text.words.values))
        counts[END_WORD] = text.words.size
        (output_directory / "counts.json").write_text(json.dumps(counts), "utf-8")

    def load(self, model_directory: Path, model: Model) -> None:
        """Read the counts that `train` wrote."""
        self._counts = Counter(json.loads((model_directory / "counts.json").read_bytes()))
        # Each known word, and the unknown word, has a pseudocount of 1.
        self._total = self._counts.total() + len(self._counts) + 1

    def score_sentences(self, sentences: Sequence[Sequence[str]]) -> NDArray:
        """Return float64[len(sentences)]: the natural log-probability of each sentence."""
        return np.array([self._score_sentence(words) for words in sentences])

    def _score_sentence(self, words: Sequence[str]) -> float:
        cache: Counter[str] = Counter()
        score = 0.0
        for position, word in enumerate([*words, END_WORD]):
            probability = (self._counts[word] + 1) / self._total
            if position:
                probability += CACHE_WEIGHT * (cache[word] / position - probability)
            score += log(probability)
            cache[word] += 1
        return score
