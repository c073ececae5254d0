from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

from namt_core.corpus import EvaluationSet, Reference
from namt_plugins.topic_analyzers.cluto import ClutoSettings
from namt_plugins.topic_analyzers.cluto.analyzers import ClutoAnalyzer, RandomAnalyzer
from namt_plugins.topic_analyzers.cluto.bisection import cluster_documents
from namt_toolkit.topics.settings import TopicSettings
from support.aligned_text import build_training_data
from support.synthetic_topics import (
    LINES,
    assert_topics_recovered,
    make_document,
    make_topic_data,
    make_topic_document,
    train_and_load,
)


def train_cluto(directory, data=None, **settings):
    return train_and_load(
        ClutoAnalyzer(ClutoSettings(**settings)), data or make_topic_data(), directory
    )


@pytest.mark.parametrize("terms", ["words", "names"])
def test_cluto_recovers_synthetic_topics(tmp_path, terms):
    assert_topics_recovered(train_cluto(tmp_path, k=3, terms=terms))


def test_cluto_without_document_ids_uses_segments(tmp_path):
    assert_topics_recovered(train_cluto(tmp_path, make_topic_data(False), k=3, segment=LINES))


@pytest.mark.parametrize("seed", range(5))
def test_bisection_maximizes_i2(seed):
    counts = csr_array(np.random.default_rng(seed).poisson(0.7, (9, 12)).astype(np.float32))
    vectors = TfidfTransformer().fit_transform(counts).toarray()

    def compute_i2(sides):
        return sum(np.linalg.norm(vectors[np.equal(sides, n)].sum(axis=0)) for n in (0, 1))

    best = max(map(compute_i2, product((0, 1), repeat=9)))
    assert compute_i2(cluster_documents(counts, 2, 30, 10, seed)) == pytest.approx(best)


def test_bisection_of_identical_documents_fills_every_cluster():
    assert sorted(cluster_documents(csr_array(np.ones((5, 3), np.float32)), 5, 2, 2, 0)) == [
        0,
        1,
        2,
        3,
        4,
    ]


def test_analyze_with_insufficient_evidence_returns_none(tmp_path):
    analyzer = train_cluto(tmp_path, k=3, terms="names")
    assert analyzer.analyze(make_document("name-a1 a1", "a2")) is not None
    for lines in ([], ["name-a1 a1"], ["a1 a2", "a3"], ["name-new", "new"]):
        assert analyzer.analyze(make_document(*lines)) is None


def test_analyze_with_unknown_words_does_not_favor_small_cluster(tmp_path):
    lines = ["x y z w"] * 2 + ["a b c d", "a c b d"] * 40 + [f"f{n} g{n}" for n in range(90)]
    data = build_training_data(
        config=SimpleNamespace(seed=1), news=[(s, s, [(0, 0)]) for s in lines]
    )
    analyzer = train_cluto(tmp_path, data, k=2, segment=1)
    weights = analyzer.analyze(make_document("a b c d", " ".join(f"new{n}" for n in range(50))))
    assert weights.argmax() == analyzer.training_topics()[2] != analyzer.training_topics()[0]


@pytest.mark.parametrize(("segment", "size"), [(60, 3), (1000, 0)])
def test_topic_count_is_limited_by_documents_with_terms(tmp_path, caplog, segment, size):
    data = build_training_data(
        config=SimpleNamespace(seed=1), news=[(f"w{n // 90}", "x", [(0, 0)]) for n in range(180)]
    )
    analyzer = train_cluto(tmp_path, data, k=50, segment=segment)
    assert analyzer.size == size and f"Only {size} documents" in caplog.text
    assert (analyzer.analyze(make_document("w0", "w0")) is None) == (size == 0)


def test_train_with_several_k_selects_lowest_perplexity(tmp_path):
    data = make_topic_data()
    lines = [line for topic in "abc" for line in make_topic_document(topic).lines]
    references = [Reference((line.upper(),)) for line in lines]
    spaces = SimpleNamespace(tokenize=lambda line, cuts=(): make_document(line).sentences[0].tokens)
    vars(data).update(
        tune=EvaluationSet(lines, references, list("aaabbbccc")),
        model=SimpleNamespace(source_tokenizer=spaces, target_tokenizer=spaces),
    )
    assert_topics_recovered(train_cluto(tmp_path, data, k=[1, 3, 30]))
    assert not any(path.is_dir() for path in tmp_path.iterdir())


def test_random_analyzer_has_equal_clusters_unrelated_to_topics(tmp_path):
    analyzer = train_and_load(RandomAnalyzer(TopicSettings(k=3)), make_topic_data(), tmp_path)
    assert [summary["documents"] for summary in analyzer.summaries] == [10, 10, 10]
    assert len(set(analyzer.training_topics()[: -1 : 3 * LINES])) == 3
    assert sorted(analyzer.analyze(make_topic_document("a"))) == [0, 0, 1]
