import numpy as np
import pytest

from namt_plugins.topic_analyzers.lda import LdaSettings
from support.synthetic_topics import (
    assert_topics_recovered,
    make_document,
    make_topic_data,
    train_and_load,
)

pytest.importorskip("gensim")


def train_lda(directory, **settings):
    from namt_plugins.topic_analyzers.lda.analyzer import LdaAnalyzer

    return train_and_load(LdaAnalyzer(LdaSettings(k=3, **settings)), make_topic_data(), directory)


@pytest.mark.parametrize("terms", ["words", "names"])
def test_lda_recovers_synthetic_topics(tmp_path, terms):
    assert_topics_recovered(train_lda(tmp_path, terms=terms))


def test_analyze_averages_topics_of_known_terms(tmp_path):
    analyzer = train_lda(tmp_path)
    weights_a, weights_b = (analyzer.analyze(make_document(word, word)) for word in ("a1", "b1"))
    mixed = analyzer.analyze(make_document("a1 the a1 new", "b1 a1"))
    np.testing.assert_allclose(mixed, 0.75 * weights_a + 0.25 * weights_b, atol=1e-6)
    assert weights_a.max() > 0.99
    assert analyzer.analyze(make_document("the new", "words")) is None


def test_train_with_same_seed_is_deterministic(tmp_path):
    document = make_document("a1 b2", "c3 c4")
    first, second = (train_lda(tmp_path / name).analyze(document) for name in "12")
    assert first.tolist() == second.tolist()
