"""Providers with unbounded history, in the `language_models` reranker and `namt perplexity`."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from namt_core import Translator
from namt_core.errors import NamtError
from namt_core.storage.model_directory import load_model
from namt_plugins.language_models.kenlm.reranker import LmReranker

CACHE_LM = Path(__file__).parents[4] / "examples" / "namt_examples" / "cache_lm.py"
REGISTRATION = """

from namt_core.plugin import hookimpl

@hookimpl
def namt_register_lm_providers(register):
    register("custom", {class_name}, "A provider under test.", trains_on={trains_on})
"""


def write_plugin(directory, source, class_name, trains_on=None):
    """Write a plugin that registers `class_name`, and return the overrides that enable it."""
    path = directory / f"provider_{directory.name}.py"
    path.write_text(source + REGISTRATION.format(class_name=class_name, trains_on=trains_on))
    return (
        f"plugins=[{path}]",
        "rerankers=[{use: language_models, models: {history: custom}}]",
        "data.tune=null",
    )


@pytest.fixture(scope="module")
def cache_system(train_tiny, tmp_path_factory):
    directory = tmp_path_factory.mktemp("cache")
    overrides = write_plugin(directory, CACHE_LM.read_text(), "CacheModel", ("text",))
    [plugin] = directory.glob("*.py")
    return SimpleNamespace(directory=train_tiny(*overrides), plugin=plugin)


def load_cache_model(system):
    [reranker] = load_model(system.directory, [system.plugin]).get_components("reranker").values()
    return reranker.providers["history"]


@pytest.mark.slow
def test_cache_model_with_distant_repetition_scores_higher(cache_system):
    filler = list("bcdefghij")
    sentences = [["zebra", *filler, "zebra"], ["zebra", *filler, "okapi"]]
    repeated, distinct = load_cache_model(cache_system).score_sentences(sentences)
    assert repeated > distinct


@pytest.mark.slow
def test_translate_with_sentence_scorer_uses_its_scores(cache_system, monkeypatch):
    score, scored_lists = LmReranker.score, []

    def record_scores(reranker, document, candidates):
        scores = score(reranker, document, candidates)
        scored_lists.extend(zip(candidates, scores, strict=True))
        return scores

    monkeypatch.setattr(LmReranker, "score", record_scores)
    assert Translator.load(cache_system.directory, [cache_system.plugin]).translate("我们在北京。")
    hypotheses, scores = scored_lists[0]
    sentences = [
        [hypotheses.word_list[i].lm_token for i in row] for row in hypotheses.word_ids.rows()
    ]
    expected = load_cache_model(cache_system).score_sentences(sentences)
    np.testing.assert_allclose(scores, expected[:, None])


@pytest.mark.slow
def test_perplexity_with_sentence_scorer_reports_its_row(cache_system, run_namt):
    [score] = load_cache_model(cache_system).score_sentences([["he", "is", "he"]])
    arguments = cache_system.directory, "--plugin", cache_system.plugin
    row = run_namt("perplexity", *arguments, stdin="he is he").out.splitlines()[-1]
    assert row.split("\t") == ["rerank_lm.history", f"{np.exp(-score / 4):.2f}", "-", "-", "3"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("pass", "neither a LanguageModel nor a SentenceScorer"),
        ("def score_sentences(self, s): return [[0.0]] * len(s)", r"\(3, 1\) instead of \(3,\)"),
        ("def score_sentences(self, s): return -1.0", r"\(\) instead of \(3,\)"),
        ("def score_sentences(self, s): return {}", "dict that is not an array"),
        ("def score_sentences(self, s): return [float('nan')] * len(s)", "not finite"),
    ],
)
def test_train_with_invalid_provider_raises(train_tiny, tmp_path, body, message):
    overrides = write_plugin(tmp_path, f"class Provider:\n    {body}\n", "Provider")
    with pytest.raises(NamtError, match=f"'history'.*{message}"):
        train_tiny(*overrides)
