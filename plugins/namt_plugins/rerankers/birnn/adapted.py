"""Adaptation of a network to each topic and to the system's first-pass translation."""

import json
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file

from namt_core.contracts import Trainable
from namt_core.hypotheses import Hypotheses
from namt_core.model import Loadable, Model
from namt_core.progress import log
from namt_core.text import Document
from namt_core.training_data import TrainingData
from namt_plugins.rerankers.birnn import AdaptedSettings
from namt_plugins.rerankers.birnn.adaptation import (
    Changes,
    Sample,
    adapt_network,
    apply_changes,
    extract_changes,
)
from namt_plugins.rerankers.birnn.learning_rate_search import LearningRateSearch
from namt_plugins.rerankers.birnn.network import Network
from namt_plugins.rerankers.birnn.pairs import Pairs
from namt_plugins.rerankers.birnn.passes import split_into_runs
from namt_plugins.rerankers.birnn.reranker import UNKNOWN_WEIGHT, NetworkReranker, score_document
from namt_toolkit.progress import track_progress

NO_TOPIC = -1
CACHED_NETWORK_COUNT = 4
"""Each cached network is as large as the base network."""


class AdaptedReranker:
    """The `birnn_adapted` reranker."""

    def __init__(self, settings: AdaptedSettings) -> None:
        self.settings = settings
        self.adapts_to_input = settings.self_adapt
        self.weights = {"birnn_adapted_unknown": UNKNOWN_WEIGHT, "birnn_adapted_words": 0.1}
        self._freeze_words = settings.freeze_words
        self._analyzer = settings.analyzer and settings.analyzer.create()

    def train(self, data: TrainingData, output_directory: Path) -> None:
        """Select the learning rates and save one adapted network per topic."""
        if isinstance(self._analyzer, Trainable):
            (output_directory / "analyzer").mkdir()
            self._analyzer.train(data, output_directory / "analyzer")
        self._bind_model(output_directory, data.model)
        torch.set_num_threads(data.executor.workers)
        samples = self._sample_topic_data(data) if self.settings.by_topic else {}
        rate_search = LearningRateSearch(
            data, self._base.vocabularies, self._get_topic, self.settings
        )
        rates = {"topics": rate_search.select_topic_rate(self._base.network, samples)}
        for topic, sample in track_progress(samples.items(), "Topic networks", len(samples)):
            changes = self._fine_tune(self._base.network, sample, rates["topics"])
            save_file(changes, self._get_network_path(topic))
        rates["output"] = rate_search.select_output_rate(self._get_network)
        log.info("Adaptation rates: %(topics)g for topics, %(output)g for own output.", rates)
        stored = rates | {"freeze_words": self._freeze_words}
        (output_directory / "rates.json").write_text(json.dumps(stored), "utf-8")

    def load(self, model_directory: Path, model: Model) -> None:
        """Load the self-adaptation rate. Topic networks are loaded on first use."""
        self._bind_model(model_directory, model)
        stored = json.loads((model_directory / "rates.json").read_bytes())
        # The rate of a model from namt 0.2.0 was selected with frozen word parameters.
        self._output_rate, self._freeze_words = stored["output"], stored.get("freeze_words", True)

    def score(self, document: Document, candidates: Sequence[Hypotheses]) -> list[NDArray]:
        """Return per sentence a (hypothesis_count, 2) array, in the order of `weights`."""
        network = self._get_network(self._get_topic(document))
        scores = score_document(network, self._base.encode(document, candidates))
        return [values[:, : len(self.weights)] for values in scores]

    def adapt(
        self, documents: Sequence[Document], best: Sequence[Sequence[Hypotheses]]
    ) -> "AdaptedReranker":
        """Return a copy whose topic networks are fine-tuned on that topic's 1-best translations."""
        by_topic = defaultdict(list)
        for document, lists in zip(documents, best, strict=True):
            if lists:
                one_best = [hypotheses.take(np.arange(1)) for hypotheses in lists]
                pairs = Pairs.concatenate(self._base.encode(document, one_best))
                by_topic[self._get_topic(document)].append(pairs)
        adapted = copy(self)
        adapted._reset_networks(
            {
                topic: self._fine_tune(
                    self._get_network(topic), Sample.from_documents(texts), self._output_rate
                )
                for topic, texts in by_topic.items()
            }
        )
        return adapted

    def _fine_tune(self, network: Network, sample: Sample, rate: float) -> Changes:
        adapted = adapt_network(network, sample, rate, self._freeze_words)
        return extract_changes(adapted, self._base.network)

    def _reset_networks(self, self_adapted: dict[int, Changes]) -> None:
        self._self_adapted = self_adapted
        self._get_network = lru_cache(CACHED_NETWORK_COUNT)(self._build_network)

    def _bind_model(self, model_directory: Path, model: Model) -> None:
        self._directory = model_directory
        self._base: NetworkReranker = model.get_component(f"reranker.{self.settings.base}")
        self._reset_networks({})
        if isinstance(self._analyzer, Loadable):
            self._analyzer.load(model_directory / "analyzer", model)
        self._topics = (self._analyzer or model.topics) if self.settings.by_topic else None

    def _get_topic(self, document: Document) -> int:
        weights = self._topics.analyze(document) if self._topics else None
        return NO_TOPIC if weights is None else int(weights.argmax())

    def _get_network_path(self, topic: int) -> Path:
        return self._directory / f"topic{topic}.safetensors"

    def _build_network(self, topic: int) -> Network:
        """Return the network of `topic`, or the base network if the topic has no text."""
        if topic in self._self_adapted:
            return apply_changes(self._base.network, self._self_adapted[topic])
        path = self._get_network_path(topic)
        return (
            apply_changes(self._base.network, load_file(path))
            if path.exists()
            else self._base.network
        )

    def _sample_topic_data(self, data: TrainingData) -> dict[int, Sample]:
        assert self._topics is not None
        topics, text = self._topics.training_topics(), data.text
        pairs = self._base.vocabularies.encode_text(text, data.links)
        lengths = pairs.target.lengths
        rng = np.random.default_rng(data.seed)
        samples, word_limit = {}, self.settings.topic_words or np.inf
        for topic in np.unique(topics[topics >= 0]).tolist():
            runs = split_into_runs(np.flatnonzero(topics == topic), text.documents)
            runs = runs.take(rng.permutation(runs.size))
            words = np.add.reduceat(lengths[runs.values], runs.offsets[:-1])
            selected_runs = np.flatnonzero(words.cumsum() - words < word_limit)
            samples[topic] = Sample(pairs, runs.take(selected_runs))
        return samples
