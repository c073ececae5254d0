"""These tests use CUDA if there is a GPU."""

from dataclasses import replace

import numpy as np
import pytest

from namt_core.errors import NamtError
from namt_core.text import TokenKind, Word
from support.toy_language import ToyLanguage, create_component

pytestmark = pytest.mark.slow

NAMES = ["transformer", "transformer_r2l", "transformer_reverse"]
SMALL = {"width": 32, "encoder_layers": 1, "decoder_layers": 1, "batch_size": 150, "dropout": 0}


def train_reranker(name, directory, data=None, **settings):
    pytest.importorskip("torch")
    settings = SMALL | {"epochs": 12, "learning_rate": 0.01} | settings
    reranker = create_component("reranker", name, **settings)
    directory.mkdir(exist_ok=True)
    reranker.train(data or ToyLanguage.build_data(), directory)
    reranker.load(directory, ToyLanguage.model)
    return reranker


@pytest.fixture(scope="module", params=NAMES)
def reranker(request, tmp_path_factory):
    return train_reranker(request.param, tmp_path_factory.mktemp("network"))


def score_list(reranker, source, *entries):
    document = ToyLanguage.build_document(source)
    return reranker.score(document, [ToyLanguage.build_hypotheses(*entries)])[0][:, 0]


def test_score_correct_translation_ranks_first(reranker):
    assert score_list(reranker, "f1 f2 f3", "e1 e7 e3", "e1 e2 e3", "e3 e2 e1", "e1").argmax() == 1


def test_score_batched_lists_equal_single_hypotheses(reranker):
    lists = {"f1 f2 f3": ["e1 e2 e3", "e1 e2", "e2 e1 e3 e4", ""], "f5": ["e5", "unseen 词"]}
    batched = reranker.score(
        ToyLanguage.build_document(*lists),
        [ToyLanguage.build_hypotheses(*entries) for entries in lists.values()],
    )
    expected = [score_list(reranker, source, e)[0] for source in lists for e in lists[source]]
    np.testing.assert_allclose(np.concatenate(batched)[:, 0], expected, atol=1e-3)


def test_score_verbatim_phrase_equals_its_tokens(reranker):
    phrase = [Word("E1 E2", TokenKind.VERBATIM)], []
    first, second = score_list(reranker, "f1 f2", "e1 e2", phrase)
    assert first == pytest.approx(second, abs=1e-4)


def test_score_long_copied_word_ignores_its_end(reranker):
    entries = [([Word("e1 " * count, TokenKind.VERBATIM)], []) for count in (1100, 1200)]
    first, second = score_list(reranker, "f1", *entries)
    assert first == pytest.approx(second, rel=1e-4)


@pytest.mark.parametrize("uses_bfloat16", [False, True])
def test_train_resumed_run_gives_same_scores(tmp_path, monkeypatch, uses_bfloat16):
    pytest.importorskip("torch")
    from namt_plugins.rerankers.transformer import training

    monkeypatch.setattr(training, "has_bfloat16", lambda device: True)
    settings = {"epochs": 2, "dropout": 0.1, "bfloat16": uses_bfloat16}
    data = ToyLanguage.build_data(a=ToyLanguage.generate_pairs(100))
    expected = train_reranker("transformer", tmp_path / "whole", data, **settings)
    resumable = replace(data, checkpoints=tmp_path)
    vars(resumable)["text"] = data.text
    save_checkpoint = training.save_checkpoint

    def save_and_interrupt(*arguments):
        save_checkpoint(*arguments)
        if arguments[-1] == {"epoch": 1, "batch": 2}:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(training, "save_checkpoint", save_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        train_reranker("transformer", tmp_path / "killed", resumable, **settings)
    resumed = train_reranker("transformer", tmp_path / "resumed", resumable, **settings)
    scores = [score_list(reranker, "f1 f2", "e1 e2", "e3") for reranker in (resumed, expected)]
    np.testing.assert_allclose(*scores, atol=1e-3)


def test_train_no_corpus_raises(tmp_path):
    with pytest.raises(NamtError, match="no sentences"):
        train_reranker("transformer", tmp_path, corpora={"a": 0})
