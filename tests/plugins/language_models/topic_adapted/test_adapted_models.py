from types import SimpleNamespace

import numpy as np
import pytest

from namt_plugins.language_models.ngram import NgramSettings
from namt_plugins.language_models.ngram.model import NgramModel
from namt_plugins.language_models.topic_adapted import (
    MixtureSettings,
    SelectedSettings,
    SimilarSettings,
)
from namt_plugins.language_models.topic_adapted.retrieval import SentenceIndex
from namt_plugins.language_models.topic_adapted.similar import SimilarPairs
from namt_plugins.language_models.topic_adapted.topic_models import SelectedTopic, TopicMixture
from support.lm_helpers import encode_sentences, make_mixture, score_words, sum_probabilities
from support.synthetic_topics import (
    DOCUMENTS,
    LINES,
    make_document,
    make_topic_data,
    make_topic_document,
    train_and_load,
)

DATA = make_topic_data()
TARGET = DATA.text.target


@pytest.fixture
def adapted(tmp_path):
    """Trains on the synthetic topics 0 to 2. Topic 3 is empty."""
    pair_topics = np.append(np.repeat(np.arange(DOCUMENTS) % 3, LINES), -1)
    vars(DATA)["topics"] = SimpleNamespace(training_topics=lambda: pair_topics)
    table = NgramModel(NgramSettings()).estimate(TARGET.words, TARGET.vocabulary)
    background = SimpleNamespace(adaptive=False, mixture=lambda document: make_mixture(table))
    model = SimpleNamespace(get_components=lambda kind: {"main": background})
    return lambda component: train_and_load(component, DATA, tmp_path, model)


def make_document_with_topics(*weights):
    document = make_document("x", "y")
    document.topics = np.array(weights) if weights else None
    return document


def get_best_topic(mixture):
    scores = score_words(mixture, [["A1"], ["B1"], ["C1"]]).values[::2]
    return "abc"[scores.argmax()]


def get_weights(mixture):
    return [weight for _, weight in mixture]


def test_selected_topic_uses_top_weighted_topic(adapted):
    mixture = adapted(SelectedTopic(SelectedSettings(background=0))).mixture(
        make_document_with_topics(0.3, 0.7)
    )
    assert get_weights(mixture) == [1] and get_best_topic(mixture) == "b"


def test_topic_mixture_interpolates_top_topics_with_background(adapted):
    model = adapted(TopicMixture(MixtureSettings(keep=2, background=0.2)))
    mixture = model.mixture(make_document_with_topics(0.2, 0.1, 0.6, 0.1))
    assert get_weights(mixture) == pytest.approx([0.2, 0.6, 0.2]) and get_best_topic(mixture) == "c"
    assert get_weights(model.mixture(make_document_with_topics(0.3, 0, 0, 0.7))) == pytest.approx(
        [0.2, 0.8]
    )


@pytest.mark.parametrize(
    "document", [None, make_document_with_topics(), make_document_with_topics(0.1, 0, 0, 0.9)]
)
def test_mixture_without_usable_topic_is_empty(adapted, document):
    assert adapted(SelectedTopic(SelectedSettings())).mixture(document) == ()


def test_topic_mixture_with_different_vocabularies_sums_to_one(adapted):
    mixture = adapted(TopicMixture(MixtureSettings())).mixture(
        make_document_with_topics(0.5, 0.3, 0.2, 0)
    )
    words = [word for word in TARGET.vocabulary.words if not word.startswith(" ")]
    for context in ([], ["A1", "THE"], ["B2", "C3"]):
        assert sum_probabilities(mixture, context, [*words, "?"]) == pytest.approx(1, abs=1e-5)


def test_similar_pairs_depend_only_on_source(adapted):
    model = adapted(SimilarPairs(SimilarSettings(neighbours=10, background=0)))
    assert [get_best_topic(model.mixture(make_topic_document(topic))) for topic in "abcba"] == list(
        "abcba"
    )
    assert model.mixture(make_document("nothing known")) == model.mixture(make_document()) == ()


def test_similar_pairs_cache_lasts_for_document_lifetime(adapted):
    model, document = adapted(SimilarPairs(SimilarSettings())), make_topic_document("a")
    assert model.mixture(document) == model.mixture(document)
    del document
    assert not model._mixture_cache


def test_find_nearest_weights_rare_words_most():
    sentences, vocabulary = encode_sentences(
        [s.split() for s in ["a b", "a b", "a b c", "a rare", "d"]]
    )
    index = SentenceIndex.build(sentences, len(vocabulary))
    query = vocabulary.encode(["a", "b", "rare", "new"])
    assert [sorted(index.find_nearest(query, count)) for count in (1, 2, 9)] == [
        [3],
        [0, 3],
        [0, 1, 2, 3],
    ]
