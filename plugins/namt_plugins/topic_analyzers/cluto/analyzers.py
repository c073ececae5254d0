"""Analyzers that cluster documents, and assign a new one to the cluster of lowest perplexity.

Only the source of a document is known, so each cluster has a source-side language model.
"""

from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from namt_core.text import Document
from namt_core.training_data import TrainingData
from namt_plugins.topic_analyzers.cluto import ClutoSettings
from namt_toolkit.topics.analyzer import BaseAnalyzer
from namt_toolkit.topics.scoring import KnownWords
from namt_toolkit.topics.tables import create_estimator, load_topic_tables, save_topic_tables
from namt_toolkit.topics.terms import get_source_words

if TYPE_CHECKING:
    from namt_toolkit.topics.documents import TopicDocuments


class _ClusterAnalyzer(BaseAnalyzer):
    @abstractmethod
    def cluster_documents(
        self, documents: "TopicDocuments", topic_count: int, seed: int
    ) -> NDArray:
        """Return the cluster index of each document."""

    def fit_topics(
        self, documents: "TopicDocuments", topic_count: int, data: TrainingData, directory: Path
    ) -> NDArray:
        """Cluster the documents and estimate a source language model per cluster."""
        clusters = self.cluster_documents(documents, topic_count, data.seed)
        source, pair_topics = data.text.source, documents.expand_to_pairs(clusters)
        estimator = create_estimator(self.settings.lm)
        save_topic_tables(estimator, source.words, source.vocabulary, pair_topics, directory)
        KnownWords.from_sentences(
            source.words.take(np.flatnonzero(pair_topics >= 0)), source.vocabulary
        ).save(directory)
        return clusters

    def load_parameters(self, directory: Path) -> None:
        """Load the cluster language models."""
        self._tables = load_topic_tables(directory)
        self._known = KnownWords.load(directory)

    def infer_topic_distribution(self, document: Document, terms: list[str]) -> NDArray | None:
        """Return a one-hot vector for the cluster of lowest perplexity."""
        mixtures = [((table, 1.0),) for table in self._tables.values()]
        scores = self._known.score(mixtures, get_source_words(document))
        if not scores.size:
            return None
        weights = np.zeros(self.size)
        weights[list(self._tables)[scores.sum(axis=1).argmax()]] = 1
        return weights


class ClutoAnalyzer(_ClusterAnalyzer):
    """The `cluto` analyzer."""

    settings: ClutoSettings

    def cluster_documents(
        self, documents: "TopicDocuments", topic_count: int, seed: int
    ) -> NDArray:
        """Cluster by repeated bisection."""
        from namt_plugins.topic_analyzers.cluto.bisection import cluster_documents

        return cluster_documents(
            documents.counts, topic_count, self.settings.trials, self.settings.iterations, seed
        )


class RandomAnalyzer(_ClusterAnalyzer):
    """The `random` analyzer, a control for experiments."""

    def cluster_documents(
        self, documents: "TopicDocuments", topic_count: int, seed: int
    ) -> NDArray:
        """Assign the documents at random to clusters of equal size."""
        return np.random.default_rng(seed).permutation(documents.counts.shape[0]) % topic_count
