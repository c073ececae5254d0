"""The `language_models` reranker."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.contracts import LanguageModel, SentenceScorer
from namt_core.errors import NamtError
from namt_core.hypotheses import Hypotheses
from namt_core.model import Loadable, Model
from namt_core.text import Document
from namt_core.training_data import TrainingData
from namt_plugins.language_models.kenlm import RerankerSettings
from namt_plugins.language_models.kenlm.scoring import compute_sentence_scores, get_sentence_scorer

_PROBE_SENTENCES: list[list[str]] = [["a", "b", "a"], ["b"], []]
"""Scored after training, so that an invalid `SentenceScorer` fails before translation."""


class LmReranker:
    """Adds the feature `rerank_lm.NAME`, a sentence log-probability, for each language model."""

    def __init__(self, settings: RerankerSettings) -> None:
        self.settings = settings
        self.weights = {f"rerank_lm.{name}": 0.1 for name in settings.models}
        self.providers = {name: use.create() for name, use in settings.models.items()}
        for name, provider in self.providers.items():
            if not isinstance(provider, LanguageModel | SentenceScorer):
                raise NamtError(
                    f"The language model '{name}' (use: {settings.models[name].name}) is neither "
                    "a LanguageModel nor a SentenceScorer. Implement `adaptive` and `mixture`, "
                    "or `score_sentences`."
                )

    def train(self, data: TrainingData, output_directory: Path) -> None:
        """Train each language model in a subdirectory, and validate the sentence scorers."""
        for name, use in self.settings.models.items():
            provider, directory = self.providers[name], output_directory / f"lm.{name}"
            if use.trains_on is not None:
                directory.mkdir()
                provider.train(data, directory)
            if isinstance(provider, SentenceScorer):
                if isinstance(provider, Loadable):
                    provider.load(directory, data.model)
                compute_sentence_scores(name, provider, _PROBE_SENTENCES)

    def load(self, model_directory: Path, model: Model) -> None:
        """Load each language model from its subdirectory."""
        for name, provider in self.providers.items():
            if isinstance(provider, Loadable):
                provider.load(model_directory / f"lm.{name}", model)

    def score(self, document: Document, candidates: Sequence[Hypotheses]) -> list[NDArray]:
        """Return float64[hypothesis_count, model_count] for each n-best list.

        An adaptive model that cannot adapt to `document` scores 0.
        """
        scorers = {name: get_sentence_scorer(lm, document) for name, lm in self.providers.items()}
        return [_score_hypotheses(scorers, hypotheses) for hypotheses in candidates]


def _score_hypotheses(scorers: dict[str, SentenceScorer | None], hypotheses: Hypotheses) -> NDArray:
    words = np.array([word.lm_token for word in hypotheses.word_list], object)
    sentences = [words[row].tolist() for row in hypotheses.word_ids.rows()]
    scores = np.zeros((len(sentences), len(scorers)))
    for column, (name, scorer) in enumerate(scorers.items()):
        if scorer is not None:
            scores[:, column] = compute_sentence_scores(name, scorer, sentences)
    return scores
