import numpy as np
import pytest

from namt_core.corpus import Text
from namt_plugins.language_models.ngram import WordClassSettings
from namt_plugins.language_models.ngram.clustering import cluster_words
from namt_plugins.language_models.ngram.kneser_ney import KneserNey
from namt_plugins.language_models.ngram.word_classes import WordClassModel
from namt_toolkit.lm.levels import build_table
from support.aligned_text import build_training_data
from support.lm_helpers import encode_sentences, make_mixture, make_random_text, score_words

GROUPS = [["the", "a", "this"], ["mayor", "school", "dog", "river"], ["left", "won", "spoke"]]


def train_model(directory, text, **settings):
    sentences, vocabulary = encode_sentences(text)
    data = build_training_data(news=[("x", "y", [(0, 0)])])
    vars(data.config)["seed"] = 0
    vars(data)["monolingual"] = {"extra": Text(vocabulary, sentences, None, None)}
    model = WordClassModel(WordClassSettings(corpora=["extra"], **settings))
    model.train(data, directory)
    model.load(directory, None)
    return model


def test_cluster_words_groups_words_with_the_same_contexts():
    rng = np.random.default_rng(0)
    text = [[str(rng.choice(group)) for group in GROUPS] for _ in range(300)]
    sentences, vocabulary = encode_sentences(text)
    classes, _ = cluster_words(sentences, len(vocabulary), 3)
    actual = [{classes[vocabulary.ids[word]] for word in group} for group in GROUPS]
    assert sorted(map(sorted, actual)) == [[0], [1], [2]]


@pytest.mark.parametrize(("order", "class_count"), [(1, 5), (3, 2000), (6, 8)])
def test_word_classes_score_like_ngram_model_of_class_text(tmp_path, order, class_count):
    text, queries = make_random_text(1), [*make_random_text(2, 30, 80), ["unseen", "w1"]]
    model = train_model(tmp_path, text, order=order, classes=class_count, quantize=False)
    sentences, vocabulary = encode_sentences(text)
    classes, rare_class = cluster_words(sentences, len(vocabulary), class_count)

    def replace_words(rows):
        ids = vocabulary.ids
        return [[str(classes[ids[w]] if w in ids else rare_class) for w in row] for row in rows]

    class_ids, class_vocabulary = encode_sentences(replace_words(text))
    for index in range(class_count):
        class_vocabulary.add(str(index))
    table = build_table(
        KneserNey(order).estimate_levels(class_ids, class_vocabulary), class_vocabulary
    )
    expected = score_words(make_mixture(table), replace_words(queries)).values
    assert score_words(model.mixture(None), queries).values == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("text", [[[]], [["once"]]])
def test_word_classes_of_minimal_text_give_finite_scores(tmp_path, text):
    scores = score_words(train_model(tmp_path, text).mixture(None), [["once", "twice"]])
    assert np.isfinite(scores.values).all()
