"""A topic analyzer, for when you already know what your documents are about."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.model import Model
from namt_core.text import Document
from namt_core.training_data import TrainingData
from namt_examples import KeywordsSettings


class KeywordTopics:
    def __init__(self, settings: KeywordsSettings) -> None:
        self.topics = settings.topics
        self.size = len(self.topics)

    def train(self, data: TrainingData, output_directory: Path) -> None:
        words, vocabulary = data.text.source.words, data.text.source.vocabulary
        keyword_masks = [np.isin(words.values, vocabulary.encode(topic)) for topic in self.topics]
        counts = np.array(
            [np.bincount(words.row_of_value, hits, words.size) for hits in keyword_masks]
        )
        has_topic = counts.any(axis=0) & data.text.is_sentence
        np.save(output_directory / "topics.npy", np.where(has_topic, counts.argmax(axis=0), -1))

    def load(self, model_directory: Path, model: Model) -> None:
        self.topic_of_pair = np.load(model_directory / "topics.npy")

    def training_topics(self) -> NDArray:
        return self.topic_of_pair

    def analyze(self, document: Document) -> NDArray | None:
        words = [token.word for sentence in document.sentences for token in sentence.tokens]
        counts = np.array([sum(word in topic for word in words) for topic in self.topics])
        return counts / counts.sum() if counts.any() else None
