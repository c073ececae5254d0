from types import SimpleNamespace

import numpy as np
import pytest

from namt_core.config.loading import load_config
from namt_core.corpus import Text
from namt_core.errors import NamtError
from namt_core.lines import read_lines
from namt_core.vocabulary import TYPE_WORDS
from namt_plugins.language_models.ngram import NgramSettings
from namt_plugins.language_models.ngram.kneser_ney import KneserNey
from namt_plugins.language_models.ngram.model import NgramModel
from namt_toolkit.lm.arpa.writing import write_arpa
from namt_toolkit.lm.name_classes import replace_rare_names
from support.aligned_text import build_training_data
from support.lm_helpers import encode_sentences, make_random_text, score_with_kenlm, score_words

PER, LOC = TYPE_WORDS["PER"], TYPE_WORDS["LOC"]


def make_pairs(*targets):
    return [(target.upper(), target, [(0, 0)]) for target in targets]


def train_model(directory, data, monolingual=(), **settings):
    sentences, vocabulary = encode_sentences(monolingual)
    vars(data)["monolingual"] = {"extra": Text(vocabulary, sentences, None, None)}
    model = NgramModel(NgramSettings(**settings))
    model.train(data, directory)
    model.load(directory, None)
    return model


def filter_known_words(model, words):
    scores = score_words(model.mixture(None), [[word] for word in [*words, "?"]]).values[::2]
    return [word for word, score in zip(words, scores, strict=False) if score > scores[-1]]


@pytest.mark.parametrize(
    ("corpora", "expected"),
    [(None, "news talk mono"), (["talks"], "talk"), (["lexicon", "extra"], "gloss mono")],
)
def test_train_selects_named_corpora_and_excludes_lexicons_by_default(tmp_path, corpora, expected):
    data = build_training_data(
        news=make_pairs("news"), lexicon=make_pairs("gloss"), talks=make_pairs("talk")
    )
    model = train_model(tmp_path, data, [["mono"]], corpora=corpora)
    assert filter_known_words(model, ["news", "gloss", "talk", "mono"]) == expected.split()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("corpora=[toi]", "Did you mean 'toy'"),
        ("prune=[1,0]", "must not decrease"),
        ("order=7", "6"),
    ],
)
def test_load_config_with_invalid_setting_raises(tiny_config, setting, message):
    with pytest.raises(NamtError, match=message):
        load_config(tiny_config, [f"language_models.main.{setting}"])


def test_name_classes_replace_rare_pairs_by_type(tmp_path):
    names = [(0, 0, 2, 0, 2, 0), (0, 3, 4, 3, 4, 2), (1, 0, 1, 0, 1, 2), (1, 2, 4, 2, 4, 2)]
    data = build_training_data(
        names=names, news=make_pairs("ann lee left rome", "rome or new york")
    )
    target = replace_rare_names(data.text, data.names, 2)
    lines = [data.text.target.vocabulary.decode(row) for row in target.rows()]
    assert lines == [[PER, "left", "rome"], ["rome", "or", LOC]]
    assert filter_known_words(
        train_model(tmp_path, data, name_classes=2), ["ann", PER, "rome"]
    ) == [PER, "rome"]


def test_name_classes_keep_types_that_get_no_candidates(tmp_path):
    data = build_training_data(
        names=[(0, 0, 1, 0, 1, 0), (0, 2, 3, 2, 3, 2)],
        config=SimpleNamespace(names=SimpleNamespace(types=["LOC"])),
        news=make_pairs("ann left rome"),
    )
    model = train_model(tmp_path, data, name_classes=5)
    assert filter_known_words(model, ["ann", PER, "rome", LOC]) == ["ann", LOC]


def test_name_classes_without_names_have_no_effect(tmp_path):
    model = train_model(tmp_path, build_training_data(news=make_pairs("ann left")), name_classes=5)
    assert filter_known_words(model, ["ann", PER]) == ["ann"]


@pytest.mark.parametrize("settings", [{"order": 2}, {"order": 6}, {"order": 4, "prune": [0, 1, 2]}])
def test_exported_arpa_scores_equally_in_kenlm(tmp_path, settings):
    pytest.importorskip("kenlm")
    model = train_model(
        tmp_path, build_training_data(news=make_pairs("w1")), make_random_text(1), **settings
    )
    model.write_arpa(tmp_path / "lm.arpa")
    text = make_random_text(2, 100, words=70)
    actual = score_words(model.mixture(None), text).values
    np.testing.assert_allclose(actual, score_with_kenlm(tmp_path / "lm.arpa", text), atol=2e-5)


@pytest.mark.parametrize("settings", [{"order": 1}, {"order": 5}, {"order": 3, "prune": [1, 2]}])
def test_exported_arpa_equals_estimate_from_text(tmp_path, settings):
    text = make_random_text(1)
    data = build_training_data(news=make_pairs("w1"))
    model = train_model(tmp_path, data, text, corpora=["extra"], quantize=False, **settings)
    model.write_arpa(tmp_path / "actual")
    sentences, vocabulary = encode_sentences(text)
    levels = KneserNey(**settings).estimate_levels(sentences, vocabulary)
    write_arpa(list(levels), vocabulary, tmp_path / "expected")
    actual, expected = (sorted(read_lines(tmp_path / name)) for name in ("actual", "expected"))
    assert actual == expected


def test_train_stores_nothing_that_depends_on_sentence_order(tmp_path):
    # The first sentence fixes the word ids.
    first, text = [f"w{index}" for index in range(100)], make_random_text(1)
    contents = []
    for name, sentences in (("forward", text), ("backward", text[::-1])):
        (directory := tmp_path / name).mkdir()
        train_model(directory, build_training_data(news=make_pairs("w1")), [first, *sentences])
        files = {path.name: path.read_bytes() for path in directory.iterdir()}
        files["ngrams.npy"] = np.sort(np.load(directory / "ngrams.npy")).tobytes()
        contents.append(files)
    assert contents[0] == contents[1]


def test_monolingual_fraction_keeps_sentences_like_the_parallel_text(tmp_path):
    data = build_training_data(news=make_pairs(*["the minister said so"] * 20))
    vars(data.config)["seed"] = 0
    similar = [["the", "minister", "said", f"news{index}"] for index in range(10)]
    different = [["stir", "gently", "with", f"spoon{index}"] for index in range(30)]
    text = different[:15] + similar + different[15:]
    model = train_model(tmp_path, data, text, monolingual_fraction=0.25)
    words = ["so", *(sentence[-1] for sentence in text)]
    assert filter_known_words(model, words) == ["so", *(sentence[-1] for sentence in similar)]
