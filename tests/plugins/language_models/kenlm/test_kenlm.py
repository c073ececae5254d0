"""small.binary is small.arpa after KenLM's build_binary."""

import sys
from pathlib import Path

import numpy as np
import pytest

from namt_core import Translator
from namt_core.config.loading import load_config
from namt_core.errors import NamtError
from namt_core.hypotheses import Hypotheses
from namt_core.ragged import Ragged
from namt_core.storage.model_directory import load_model
from namt_core.text import Word
from namt_core.vocabulary import TYPE_WORDS
from namt_plugins.language_models.kenlm import FileSettings, RerankerSettings
from namt_plugins.language_models.kenlm.model import FileModel
from namt_plugins.language_models.kenlm.reranker import LmReranker
from support.lm_helpers import score_with_kenlm, score_words
from support.synthetic_topics import train_and_load

pytest.importorskip("kenlm")

ARPA, BINARY = (Path(__file__).with_name(name) for name in ("small.arpa", "small.binary"))


def test_file_model_with_arpa_loads_and_exports_without_kenlm(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "kenlm", None)
        model = train_and_load(FileModel(FileSettings(file=ARPA)), None, tmp_path)
        model.write_arpa(tmp_path / "again.arpa")
        with pytest.raises(NamtError, match=r'pip install "\.\[kenlm\]"'):
            FileModel(FileSettings(file=BINARY)).train(None, tmp_path)
    text = [["the", "cat"], ["cat", "dog", "the"], []]
    actual = score_words(model.mixture(None), text).values
    for path in ARPA, tmp_path / "again.arpa":
        np.testing.assert_allclose(actual, score_with_kenlm(path, text), atol=1e-6)


def test_load_config_with_binary_for_search_raises(tiny_config):
    with pytest.raises(NamtError, match=r"small.binary is a KenLM binary.*not for search"):
        load_config(tiny_config, [f"language_models.extra={{use: kenlm, file: {BINARY}}}"])


def test_train_with_corrupt_binary_names_file(tmp_path):
    (tmp_path / "cut.binary").write_bytes(BINARY.read_bytes()[:200])
    with pytest.raises(NamtError, match=r"cannot read .*cut\.binary"):
        FileModel(FileSettings(file=tmp_path / "cut.binary")).train(None, tmp_path)


def test_reranker_with_arpa_or_binary_scores_equally(tmp_path):
    models = {path.suffix[1:]: {"use": "kenlm", "file": path} for path in (ARPA, BINARY)}
    reranker = train_and_load(LmReranker(RerankerSettings(models=models)), None, tmp_path)
    name = Word("Li Na", lm_word=TYPE_WORDS["PER"])
    words = [Word("The"), Word("cat"), name, Word("'s"), Word("<s>"), Word("the cat")]
    ids = Ragged.from_rows([[0, 1], [2, 3], [4, 5], []])
    [scores] = reranker.score(None, [Hypotheses(words, ids, None, np.zeros(4), (), None)])
    assert list(reranker.weights) == ["rerank_lm.arpa", "rerank_lm.binary"]
    expected = [[score] * 2 for score in (-0.875, -3.5, -5.5, -1.5)]
    np.testing.assert_allclose(scores / np.log(10), expected, atol=1e-6)


@pytest.mark.slow
def test_system_with_binary_and_estimated_model_reranks(train_tiny):
    models = f"{{file: {{use: kenlm, file: {BINARY}}}, long: {{use: ngram, order: 6}}}}"
    directory = train_tiny(f"rerankers=[{{use: language_models, models: {models}}}]")
    assert {"rerank_lm.file", "rerank_lm.long"} <= load_model(directory).weights.rerank.keys()
    assert Translator.load(directory).translate("我们在北京。")


@pytest.mark.parametrize("path", [ARPA, BINARY])
def test_perplexity_of_file_matches_expected(run_namt, path):
    outcome = run_namt("perplexity", path, stdin="the cat\n\ndog\n")
    figures = f"{10 ** (4.375 / 5):.2f}", f"{10 ** (1.875 / 4):.2f}", "1", "3"
    assert outcome.out.splitlines()[1].split("\t") == [path.name, *figures]


def test_perplexity_of_model_is_lower_for_fluent_text(run_namt, tiny_model):
    def get_perplexity(text):
        return float(run_namt("perplexity", tiny_model, stdin=text).out.split()[6])

    assert get_perplexity("He is in Beijing.") < get_perplexity(". Beijing in is He")
    assert "has no text" in run_namt("perplexity", tiny_model, stdin="\n").err
