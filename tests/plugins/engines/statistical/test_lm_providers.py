"""Third-party language model providers, through training and translation."""

from pathlib import Path

import pytest

from namt_core import NamtError, Translator
from namt_core.testing import check_component

pytestmark = pytest.mark.slow

EXAMPLE_PATH = Path(__file__).parents[4] / "examples" / "namt_examples" / "compiled_lm.py"
EXAMPLE_HOOK_SOURCE = """
from namt_core import Component, hookimpl


@hookimpl
def namt_components():
    name, summary = "test_bigram", "The example provider."
    return [Component("language_model", name, CompiledBigramModel, summary, trains_on=("text",))]
"""

PLUGIN_SOURCE = """
import numpy as np

from namt_core import Component, hookimpl
from namt_core.jit import no_allocation_kernel
from namt_core.search.compiled_lm import CompiledLm


@no_allocation_kernel
def score_word(parameters, context_keys, context_length, word_key):
    return parameters[0]


class Uniform:
    adaptive = False
    model = CompiledLm(score_word, np.array([-2.0]), 2)

    def mixture(self, document):
        return ((self.model, 1.0),)


class Unpaired(Uniform):
    def mixture(self, document):
        return self.model


class WrongMember(Uniform):
    adaptive = True

    def mixture(self, document):
        return (({"the": -1.0}, 1.0),)


class Empty(Uniform):
    def mixture(self, document):
        return ()


class Uncompilable(Uniform):
    model = CompiledLm(no_allocation_kernel(lambda word_key: 0.0), np.zeros(1), 2)


class Scorer:
    def score_sentences(self, sentences):
        return np.zeros(len(sentences))


@hookimpl
def namt_components():
    return [
        Component("language_model", provider.__name__.lower(), provider, "A test provider.")
        for provider in (Uniform, Unpaired, WrongMember, Empty, Uncompilable, Scorer)
    ]
"""


@pytest.fixture(scope="module")
def plugin_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("plugin") / "providers.py"
    path.write_text(PLUGIN_SOURCE, "utf-8")
    return path


@pytest.fixture(scope="module")
def train_with_provider(train_tiny, plugin_path):
    return lambda name: train_tiny(f"plugins=[{plugin_path}]", f"language_models.custom={name}")


@pytest.mark.parametrize(
    ("name", "expected_message"),
    [
        ("unpaired", r"Unpaired.mixture \(feature 'lm.custom'\) must return a tuple"),
        ("wrongmember", "NgramTable or CompiledLm"),
        ("empty", "empty mixture"),
        ("uncompilable", "Cannot compile"),
        ("scorer", "language_models.custom .* 'language_models' reranker"),
    ],
)
def test_train_with_unusable_provider_raises(train_with_provider, name, expected_message):
    with pytest.raises(NamtError, match=expected_message):
        train_with_provider(name)


def test_train_with_compiled_provider_scores_every_word(train_with_provider, plugin_path):
    translator = Translator.load(train_with_provider("uniform"), plugins=[plugin_path])
    [[best]] = translator.stream(["市长访问了一所学校。"])
    assert best.features["lm.custom"] == pytest.approx(-2.0 * (best.features["length"] + 1))


def test_example_bigram_model_after_training_satisfies_contract(tiny_config, tmp_path):
    path = tmp_path / "bigram.py"
    path.write_text(EXAMPLE_PATH.read_text("utf-8") + EXAMPLE_HOOK_SOURCE, "utf-8")
    overrides = [f"plugins=[{path}]", "language_models.custom=test_bigram"]
    check_component(tiny_config, "language_model.custom", overrides=overrides)
