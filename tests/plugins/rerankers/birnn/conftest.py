"""Tiny networks on a synthetic language with one-to-one word translations."""

import importlib.util
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from namt_core.corpus import EvaluationSet, Reference
from support.toy_language import ToyLanguage, create_component

collect_ignore_glob = [] if importlib.util.find_spec("torch") else ["test_*.py"]


def pytest_ignore_collect(collection_path, config):
    """Skip collection under `-m "not slow"`, because these modules import torch."""
    if collection_path.parent == Path(__file__).parent and "not slow" in config.option.markexpr:
        return True
    return None


SMALL = {"hidden": 24, "classes": 3, "batch_words": 200, "epochs": 2, "bfloat16": False}
VARIANTS = {
    "paper": ("birnn", {}),
    "gated": ("birnn", {"cell": "lstm"}),
    "joint": ("joint_lstm", {"learning_rate": 0.01, "epochs": 4}),
}


class Toy(ToyLanguage):
    @staticmethod
    def create_reranker(variant, **settings):
        name, variant_settings = VARIANTS[variant]
        return create_component("reranker", name, **(SMALL | variant_settings | settings))


@pytest.fixture(scope="session")
def toy():
    return Toy


@pytest.fixture(scope="session")
def get_trained_reranker(tmp_path_factory):
    """Return a function that trains and loads a reranker variant, once per session."""
    rerankers = {}

    def get_trained_reranker(variant):
        if variant not in rerankers:
            directory = tmp_path_factory.mktemp(variant)
            Toy.create_reranker(variant).train(Toy.build_data(), directory)
            rerankers[variant] = Toy.create_reranker(variant)
            rerankers[variant].load(directory, Toy.model)
        return rerankers[variant]

    return get_trained_reranker


LOW, HIGH = range(3), range(9, 12)


class FakeTopicAnalyzer:
    """Topic 0 has the low words and topic 1 the high ones. Topic 2 has no training text."""

    def analyze(self, document):
        number = int(document.sentences[0].tokens[0].word[1:])
        return None if number == 6 else np.array([number in LOW, number in HIGH, number == 5])

    def training_topics(self):
        return np.repeat([0, 1], 200)


@pytest.fixture
def train_adapted(toy, get_trained_reranker, tmp_path):
    def train_adapted(tune=(), base_reranker=None, **settings):
        tokenizer = toy.model.target_tokenizer
        model = SimpleNamespace(
            get_component=lambda _: base_reranker or get_trained_reranker("paper"),
            topics=FakeTopicAnalyzer(),
        )
        model.source_tokenizer = model.target_tokenizer = tokenizer
        data = toy.build_data(
            low=toy.generate_pairs(200, words=LOW), high=toy.generate_pairs(200, words=HIGH)
        )
        references = [Reference((target,)) for _, target, _ in tune]
        tune_set = EvaluationSet([pair[0] for pair in tune], references, ["one"] * len(tune))
        vars(data).update(model=model, tune=tune_set)
        settings = {"rates": [0.01], **settings}
        create_component("reranker", "birnn_adapted", **settings).train(data, tmp_path)
        reranker = create_component("reranker", "birnn_adapted", **settings)
        reranker.load(tmp_path, model)
        return reranker

    return train_adapted
