import json

import pytest
from safetensors.torch import load_file, save_file

from namt_core.config.loading import load_config
from namt_core.errors import NamtError

pytestmark = pytest.mark.slow


def score_words(reranker, toy, source, target):
    return reranker.score(toy.build_document(source), [toy.build_hypotheses(target)])[0][0, 1]


def test_topic_network_prefers_topic_words(train_adapted, get_trained_reranker, toy, tmp_path):
    def compute_gain(source, target):
        scores = [
            score_words(scorer, toy, source, target)
            for scorer in (by_topic, get_trained_reranker("paper"))
        ]
        return scores[0] - scores[1]

    by_topic = train_adapted()
    assert compute_gain("f1 f2", "e1 e2") > 0 > compute_gain("f1 f2", "e9 e10")
    assert compute_gain("f9 f10", "e9 e10") > 0 > compute_gain("f9 f10", "e1 e2")
    assert compute_gain("f5 f2", "e5 e2") == compute_gain("f6 f2", "e6 e2") == 0, (
        "an empty topic, and no topic"
    )


def test_topic_network_stores_only_embeddings_of_topic_words(
    train_adapted, get_trained_reranker, toy, tmp_path
):
    train_adapted()
    rows = load_file(tmp_path / "topic0.safetensors")["target.weight.rows"].numpy()
    words = get_trained_reranker("paper").vocabularies.target.decode(rows)
    assert set(words) - {" <s>", " </s>"} == {"e0", "e1", "e2"}


def test_frozen_words_are_not_stored_and_released_format_scores_equally(
    train_adapted, toy, tmp_path
):
    reranker = train_adapted(freeze_words=True)
    expected = score_words(reranker, toy, "f1 f2", "e1 e2")
    changes = load_file(path := tmp_path / "topic0.safetensors")
    assert not len(changes["source.weight"]) + len(changes["output.words.weight"])
    released = {name: tensor.clone() for name, tensor in changes.items() if len(tensor)}
    save_file(released, path)
    reranker._reset_networks({})
    assert score_words(reranker, toy, "f1 f2", "e1 e2") == expected


@pytest.mark.parametrize("by_topic", [False, True])
def test_self_adaptation_returns_copy(train_adapted, get_trained_reranker, toy, tmp_path, by_topic):
    def capture_state():
        scores = [
            score_words(scorer, toy, "f1 f2", "e7 e8")
            for scorer in (reranker, get_trained_reranker("paper"))
        ]
        return scores, {path: path.read_bytes() for path in tmp_path.iterdir()}

    reranker = train_adapted(by_topic=by_topic, self_adapt=True)
    before = capture_state()
    documents = [toy.build_document(*["f1 f2"] * 5), toy.build_document()]
    copy = reranker.adapt(documents, [[toy.build_hypotheses("e7 e8", "e3")] * 5, []])
    assert score_words(copy, toy, "f1 f2", "e7 e8") > before[0][0] + 0.5
    assert capture_state() == before
    other_topic = [score_words(scorer, toy, "f9 f10", "e7 e8") for scorer in (copy, reranker)]
    assert (other_topic[0] == other_topic[1]) == by_topic


def test_rate_search_uses_tune_perplexity_without_leaking_references(train_adapted, toy, tmp_path):
    train_adapted(rates=[0.01])
    without_references = (tmp_path / "topic0.safetensors").read_bytes()
    train_adapted(toy.generate_pairs(40, seed=5, words=range(3)), rates=[1e-6, 0.01, 50])
    rates = json.loads((tmp_path / "rates.json").read_bytes())
    assert rates["topics"] == rates["output"] == 0.01
    assert (tmp_path / "topic0.safetensors").read_bytes() == without_references


@pytest.mark.parametrize(
    ("rerankers", "message"),
    [
        ("[birnn_adapted]", "it adapts 'birnn'"),
        ("[birnn, birnn_adapted]", "by_topic needs topics"),
        ("[birnn, {use: birnn_adapted, by_topic: false}]", "self_adapt: true"),
        ("[birnn, {use: birnn_adapted, analyzer: {use: cluto, terms: names}}]", "names.pairer"),
        ("[{use: birnn, corpora: {toys: 1}}]", "Did you mean 'toy'"),
    ],
)
def test_invalid_reranker_config_raises(tiny_config, rerankers, message):
    with pytest.raises(NamtError, match=message):
        load_config(tiny_config, [f"rerankers={rerankers}"])
