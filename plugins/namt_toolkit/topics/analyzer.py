"""The base class of the built-in topic analyzers."""

import json
import shutil
from abc import ABC, abstractmethod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from namt_core.model import Model
from namt_core.progress import log
from namt_core.ragged import map_array
from namt_core.text import Document
from namt_core.training_data import TrainingData
from namt_toolkit.topics.settings import TopicSettings
from namt_toolkit.topics.terms import get_source_names, get_source_words

if TYPE_CHECKING:
    from namt_toolkit.topics.documents import TopicDocuments


class BaseAnalyzer(ABC):
    """Handles terms, summaries and the choice of `k`. Subclasses implement the topic model."""

    size: int

    def __init__(self, settings: TopicSettings) -> None:
        self.settings = settings

    @abstractmethod
    def fit_topics(
        self, documents: "TopicDocuments", topic_count: int, data: TrainingData, directory: Path
    ) -> NDArray:
        """Return each document's topic, and write the inference parameters to `directory`."""

    @abstractmethod
    def load_parameters(self, directory: Path) -> None:
        """Read the files that `fit_topics` wrote."""

    @abstractmethod
    def infer_topic_distribution(self, document: Document, terms: list[str]) -> NDArray | None:
        """Return float[size] topic weights for a document with `terms`, or None if unknown."""

    def train(self, data: TrainingData, output_directory: Path) -> None:
        """Fit the topics. Among several `k`, select the lowest tune-set perplexity."""
        # SciPy is slow to import, and translation does not need it.
        from namt_toolkit.topics.documents import (
            TopicDocuments,
            collect_name_mentions,
            collect_word_mentions,
        )

        text, by_names = data.text, self.settings.terms == "names"
        mentions = (
            collect_name_mentions(text, data.names) if by_names else collect_word_mentions(text)
        )
        documents = TopicDocuments.collect(text, mentions, self.settings.segment)
        document_count = documents.counts.shape[0]
        topic_counts = sorted({min(topic_count, document_count) for topic_count in self.settings.k})
        if document_count < max(self.settings.k):
            log.warning(
                "Only %d documents have terms, which limits the topic count.", document_count
            )
        if len(topic_counts) == 1:
            self._train_size(documents, topic_counts[0], data, output_directory)
        else:
            self._train_best_size(documents, topic_counts, data, output_directory)

    def load(self, model_directory: Path, model: Model) -> None:
        """Load the summaries, the training topics and the subclass's parameters."""
        self.summaries = json.loads((model_directory / "topics.json").read_bytes())
        """Per topic: the document and sentence counts, and the top names and words."""
        self.size = len(self.summaries)
        self._pair_topics = map_array(model_directory / "topic_of_pair.npy")
        if self.size:
            self.load_parameters(model_directory)

    def training_topics(self) -> NDArray:
        """Return int32[pair_count]: the topic of each training pair, or -1."""
        return self._pair_topics

    def analyze(self, document: Document) -> NDArray | None:
        """Return float[size] topic weights, or None for a single sentence or no known terms."""
        if not self.size or len(document.sentences) < 2:
            return None
        if self.settings.terms == "names":
            terms = get_source_names(document)
        else:
            terms = [word for words in get_source_words(document) for word in words]
        return self.infer_topic_distribution(document, terms) if terms else None

    def _train_size(
        self, documents: "TopicDocuments", topic_count: int, data: TrainingData, directory: Path
    ) -> None:
        from namt_toolkit.topics.summary import summarize_topics

        topics = (
            self.fit_topics(documents, topic_count, data, directory)
            if topic_count
            else np.empty(0, np.int32)
        )
        pair_topics = documents.expand_to_pairs(topics)
        np.save(directory / "topic_of_pair.npy", pair_topics)
        summaries = summarize_topics(data, pair_topics, np.bincount(topics, minlength=topic_count))
        (directory / "topics.json").write_text(json.dumps(summaries, ensure_ascii=False), "utf-8")

    def _train_best_size(
        self,
        documents: "TopicDocuments",
        topic_counts: list[int],
        data: TrainingData,
        directory: Path,
    ) -> None:
        from namt_toolkit.topics.evaluation import TunePerplexity

        evaluator = TunePerplexity(data, self.settings)
        perplexities = {}
        with TemporaryDirectory(dir=directory) as scratch:
            for topic_count in topic_counts:
                trial = Path(scratch, str(topic_count))
                trial.mkdir()
                self._train_size(documents, topic_count, data, trial)
                self.load(trial, data.model)
                perplexities[topic_count] = evaluator.compute_perplexity(self, Path(scratch))
                log.info(
                    "With %d topics, tune-set perplexity is %.1f.",
                    topic_count,
                    perplexities[topic_count],
                )
            best = min(topic_counts, key=perplexities.__getitem__)
            shutil.copytree(Path(scratch, str(best)), directory, dirs_exist_ok=True)
