import numpy as np
import pytest
import torch

from namt_core.text import TokenKind, Word
from namt_plugins.rerankers.birnn.batch import Sources, Targets
from namt_plugins.rerankers.birnn.class_softmax import ClassSoftmax
from namt_plugins.rerankers.birnn.prefix_tree import PrefixTree, score_nbest

pytestmark = pytest.mark.slow

CPU = torch.device("cpu")
every_variant = pytest.mark.parametrize("variant", ["paper", "gated", "joint"])


def generate_nbest(toy, size=60):
    """Build a list with shared prefixes, equal words with different links, empty and equal rows."""
    rng = np.random.default_rng(0)
    entries = [([], []), "e1 e2", "e1 e2"]
    for length in rng.integers(1, 6, size):
        words = [f"e{n}" for n in rng.choice([1, 2, 99], length, p=[0.7, 0.2, 0.1])]
        link_probabilities = np.where(np.eye(5, length), 0.9, 0.05)
        entries.append((words, np.argwhere(rng.random((5, length)) < link_probabilities).tolist()))
    return toy.build_hypotheses(*entries[::-1])


def encode_nbest(reranker, toy, source, hypotheses):
    return reranker.encode(toy.build_document(source), [hypotheses])[0]


@every_variant
def test_prefix_tree_scores_match_forward_pass(get_trained_reranker, toy, variant, monkeypatch):
    monkeypatch.setattr("namt_plugins.rerankers.birnn.prefix_tree.CHUNK_NODES", 50)
    network, hypotheses = get_trained_reranker(variant).network, generate_nbest(toy)
    pairs = encode_nbest(get_trained_reranker(variant), toy, "f1 f2 f1 f77 f3", hypotheses)
    initial_hidden = torch.linspace(-0.5, 0.5, network.size)
    features, state = score_nbest(network, pairs, initial_hidden)
    each_with_source = pairs._replace(source=pairs.source.take(np.zeros(len(hypotheses), int)))
    expected, states = network(each_with_source, initial_hidden.repeat(len(hypotheses), 1))
    np.testing.assert_allclose(features, expected, atol=1e-4)
    np.testing.assert_allclose(state, states[0], atol=1e-5)


@every_variant
def test_forward_is_independent_of_padding(get_trained_reranker, toy, variant):
    reranker, data = get_trained_reranker(variant), toy.build_data(a=toy.generate_pairs(6))
    pairs = reranker.vocabularies.encode_text(data.text, data.links)
    start = torch.zeros(6, reranker.network.size)
    unbatched = [reranker.network(pairs.take(np.array([i])), start[:1])[0][0] for i in range(6)]
    np.testing.assert_allclose(reranker.network(pairs, start)[0], torch.stack(unbatched), atol=1e-4)


def test_prefix_tree_shares_prefix_only_with_equal_links(get_trained_reranker, toy):
    hypotheses = toy.build_hypotheses(
        "e1 e2 e3", "e1 e2 e4", (["e1", "e2", "e3"], [(0, 0), (2, 1), (1, 2)])
    )
    tree = PrefixTree(
        Targets(encode_nbest(get_trained_reranker("paper"), toy, "f1 f2 f3", hypotheses), CPU)
    )
    assert np.diff(tree.levels).tolist() == [1, 2, 3, 3]


def test_bag_deduplicates_and_excludes_aligned_words(get_trained_reranker, toy):
    reranker = get_trained_reranker("paper")
    network, ids = reranker.network, reranker.vocabularies.source.ids
    pairs = encode_nbest(reranker, toy, "f1 f2 f3 f4 f4 f1", toy.build_hypotheses("e1 e2 e3"))
    steps = Targets(pairs, CPU).get_all_steps()
    inputs = network.compute_inputs(network.encode(Sources(pairs.source, CPU)), steps)
    bags = (inputs - network.target(steps.previous.words))[0] / 0.25
    for step, words in ((1, ["f3", "f4"]), (2, ["f1", "f4"])):
        rows = [ids[word] for word in (" <s>", *words, " </s>")]
        np.testing.assert_allclose(bags[step], network.source.weight[rows].sum(0), atol=1e-4)


def test_unaligned_word_inherits_next_source_position(get_trained_reranker, toy):
    hypotheses = toy.build_hypotheses((["e1", "e2", "e3", "e4"], [(0, 2), (2, 1), (1, 1)]))
    targets = Targets(encode_nbest(get_trained_reranker("joint"), toy, "f1 f2 f3", hypotheses), CPU)
    assert targets.source_positions.tolist() == [[0, 3, 3, 1, 4, 4]]


def test_class_softmax_is_normalized_with_equal_mass_classes():
    counts = np.array([9, 59, 9, 29, 9, 29, 29])
    layer = ClassSoftmax(4, counts, classes=3)
    assert layer.sizes == [1, 2, 4]
    probabilities = layer(torch.ones(7, 4), torch.arange(7)).exp()
    assert probabilities.sum().item() == pytest.approx(1)


@pytest.mark.parametrize("variant", ["paper", "gated"])
def test_hidden_state_comes_from_previous_first_hypothesis(get_trained_reranker, toy, variant):
    def score_second_sentence(*first_list):
        lists = [toy.build_hypotheses(*first_list), toy.build_hypotheses("e3 e4")]
        return get_trained_reranker(variant).score(toy.build_document("f1 f2", "f3 f4"), lists)[1]

    np.testing.assert_allclose(
        score_second_sentence("e1 e2", "e5 e6"), score_second_sentence("e1 e2", "e7"), atol=1e-5
    )
    assert not np.allclose(
        score_second_sentence("e1 e2", "e5 e6"), score_second_sentence("e5 e6", "e1 e2"), atol=1e-5
    )


def test_name_scores_equal_token_scores(get_trained_reranker, toy):
    name = Word("E2 Zed", TokenKind.VERBATIM, " PER")
    hypotheses = toy.build_hypotheses(
        (["e1", name, "e3"], [(0, 0), (1, 1), (2, 2)]),
        (["e1", "e2", "zed", "e3"], [(0, 0), (1, 1), (1, 2), (2, 3)]),
    )
    whole, in_tokens = get_trained_reranker("joint").score(
        toy.build_document("f1 f2 f3"), [hypotheses]
    )[0]
    assert whole.tolist() == in_tokens.tolist()
    assert whole[0] == 1, "one unknown word"


def test_joint_features_each_penalize_their_error(get_trained_reranker, toy):
    reranker = get_trained_reranker("joint")
    errors = {
        "words": "e1 e7 e3",
        "order": (["e2", "e1", "e3"], [(0, 1), (1, 0), (2, 2)]),
        "coverage": (["e1", "e3"], [(0, 0), (2, 1)]),
    }
    hypotheses = toy.build_hypotheses("e1 e2 e3", *errors.values())
    right, *wrong = reranker.score(toy.build_document("f1 f2 f3"), [hypotheses])[0]
    for feature, values in zip(errors, wrong, strict=True):
        column = list(reranker.weights).index(f"joint_lstm_{feature}")
        assert values[column] < right[column] - 1, feature
