"""Language models, weighted and ready to query from one thread."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from namt_core.errors import NamtError
from namt_core.ragged import Ragged
from namt_core.search.ngram_table import Mixture
from namt_toolkit.lm.query_cache import MAX_CAPACITY, clear_cache, create_query_cache
from namt_toolkit.lm.tables import build_table_descriptors
from namt_toolkit.lm.word_scoring import score_sentence_words

Result = TypeVar("Result")
WeightedModels = Sequence[tuple[Mixture, float]]

SCORING_CAPACITY, SEARCH_CAPACITY = 1 << 14, 1 << 16
"""Initial cache capacities for scoring whole sentences, and for search."""


class LmState:
    """Weighted language models and their query cache. Not thread-safe.

    Scores are the weighted sum of the models' natural log-probabilities.

    Args:
        models: Pairs of a mixture and its feature weight.
        capacity: The initial number of cached contexts, a power of two.
    """

    def __init__(self, models: WeightedModels, capacity: int = SCORING_CAPACITY) -> None:
        self._capacity = capacity
        self._reset_cache(models)

    def _reset_cache(self, models: WeightedModels) -> None:
        self.models = list(models)
        order = max(table.order for mixture, _ in models for table, _ in mixture)
        self.cache = create_query_cache(build_table_descriptors(models), order, self._capacity)

    def use(self, models: WeightedModels) -> "LmState":
        """Switch to `models` and return self. The cache is reset only if they differ."""
        if list(models) != self.models:
            self._reset_cache(models)
        return self

    def run(self, kernel: Callable[..., Result], *arguments: Any) -> Result:
        """Return `kernel(cache, *arguments)`, retrying with twice the capacity on overflow.

        State ids from one call are invalid in the next.
        """
        status = self.cache.status[0]
        if 2 * max(status["contexts"], status["left_states"]) > self._capacity:
            clear_cache(self.cache)
        while True:
            result = kernel(self.cache, *arguments)
            if not self.cache.status[0]["overflowed"]:
                return result
            self._capacity *= 2
            if self._capacity > MAX_CAPACITY:
                raise NamtError(
                    f"The LM context cache exceeded {MAX_CAPACITY} entries. "
                    "Reduce decoder.pop_limit or decoder.glue_pop_limit."
                )
            self._reset_cache(self.models)

    def score_each_word(self, sentences: Ragged) -> Ragged:
        """Return, for each row of int64 word keys, the score of each word and of `END_WORD`."""
        sentences = Ragged(np.ascontiguousarray(sentences.values, np.int64), sentences.offsets)
        offsets = sentences.offsets + np.arange(sentences.size + 1)
        scores = np.empty(offsets[-1])
        completed_count = 0
        while completed_count < sentences.size:
            completed_count = self.run(score_sentence_words, sentences, completed_count, scores)
        return Ragged(scores, offsets)

    def score_sentences(self, sentences: Ragged) -> NDArray:
        """Return float64[sentences.size]: the total of each row of `score_each_word`."""
        scores = self.score_each_word(sentences)
        return np.add.reduceat(scores.values, scores.offsets[:-1])
