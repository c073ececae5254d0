"""The `word_order` feature function."""

from functools import lru_cache
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from namt_core.batches import MatchBatch
from namt_core.model import Model
from namt_core.search.rule_table import MAX_SOURCE_SYMBOLS
from namt_core.text import Sentence
from namt_core.training_data import TrainingData
from namt_plugins.feature_functions.word_order import WordOrderSettings
from namt_plugins.feature_functions.word_order.brackets import score_brackets, select_brackets
from namt_plugins.feature_functions.word_order.columns import WEIGHTS
from namt_plugins.feature_functions.word_order.layers import MAX_SPAN
from namt_plugins.feature_functions.word_order.network import Parameters
from namt_plugins.feature_functions.word_order.rule_scoring import (
    SOURCE_SYMBOL,
    estimate_matches,
    score_rule_applications,
)
from namt_plugins.feature_functions.word_order.sentence_scores import SentenceScores, score_sentence
from namt_plugins.feature_functions.word_order.word_tables import WordTables


class WordOrder:
    """Scores and prunes matches by the network's predictions, and adds bracketing rules."""

    weights: ClassVar = WEIGHTS
    reads_topics = False

    def __init__(self, settings: WordOrderSettings) -> None:
        self._settings = settings

    def train(self, data: TrainingData, output_directory: Path) -> None:
        """Train the network on the word alignment."""
        from namt_plugins.feature_functions.word_order.training import train_network

        for part in train_network(data.text, data.links, self._settings, data.seed):
            part.save(output_directory)

    def load(self, model_directory: Path, model: Model) -> None:
        """Read the network and its word tables."""
        tables, parameters = WordTables.load(model_directory), Parameters.load(model_directory)
        target_ids = model.rules.target_vocabulary.encode(tables.target_words.words)
        width = max(MAX_SPAN, model.decoder.max_span)

        # The search of a sentence reads its scores several times.
        @lru_cache(maxsize=64)
        def score_words(words: tuple[str, ...]) -> SentenceScores:
            return score_sentence(tables, parameters, target_ids, list(words), width)

        self._score_words = score_words
        is_hiero = model.config.require_use("decoder").name == "hiero"
        self._inversions_per_token = self._settings.inversions_per_token if is_hiero else 0

    def score_matches(self, matches: MatchBatch) -> NDArray:
        """Return float32[len(matches), len(weights)]."""
        words, table = _get_words(matches.sentence), matches.rules.table
        values = np.zeros((len(self.weights), len(matches)), np.float32)
        score_rule_applications(
            self._score_words(words),
            table.source_vocabulary.encode(words),
            table.sources,
            table.targets,
            table.links,
            matches.rules.ids,
            matches.places,
            matches.place_of_row,
            np.empty(MAX_SOURCE_SYMBOLS, SOURCE_SYMBOL),
            values,
        )
        return values.T

    def select_matches(self, sentence: Sentence, matches: NDArray) -> NDArray:
        """Return bool[len(matches)]: true for all without gaps, and for the likeliest others."""
        estimates = estimate_matches(self._score_words(_get_words(sentence)).phrases, matches)
        limit = self._settings.matches_per_token * len(sentence.tokens)
        rank = len(matches) - limit - np.count_nonzero(np.isinf(estimates))
        return estimates >= (np.partition(estimates, rank)[rank] if rank > 0 else -np.inf)

    def propose_brackets(self, sentence: Sentence) -> tuple[NDArray, NDArray]:
        """Return BRACKET[rule_count] and their features, float32[rule_count, len(weights)]."""
        scores = self._score_words(_get_words(sentence))
        length = len(sentence.tokens)
        brackets = select_brackets(scores, length, self._inversions_per_token * length)
        values = np.zeros((len(brackets), len(self.weights)), np.float32)
        score_brackets(scores, brackets, values)
        return brackets, values


def _get_words(sentence: Sentence) -> tuple[str, ...]:
    return tuple(token.word for token in sentence.tokens)
