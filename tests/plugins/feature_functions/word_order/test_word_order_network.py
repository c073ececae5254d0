import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from namt_core.ragged import Ragged
from namt_plugins.feature_functions.word_order import WordOrderSettings
from namt_plugins.feature_functions.word_order.labels import (
    NO_LABEL,
    compute_candidate_labels,
    compute_pair_labels,
)
from namt_plugins.feature_functions.word_order.layers import MAX_SPAN, list_token_pairs
from namt_plugins.feature_functions.word_order.network import (
    PHRASE,
    SWAP,
    backpropagate,
    create_parameters,
    run_network,
)
from namt_plugins.feature_functions.word_order.sentence_scores import score_sentence
from namt_plugins.feature_functions.word_order.training import train_network
from support.aligned_text import build_training_data


def build_links(*links):
    return Ragged(np.array(links, np.int16), np.array([0, len(links)]))


def test_backpropagate_for_every_parameter_matches_finite_differences():
    rng, length = np.random.default_rng(0), MAX_SPAN + 2
    parameters = create_parameters(30, 9, 4, rng)
    parameters = parameters._make(array.astype(np.float32) * 2 for array in parameters)
    attribute_ids = rng.integers(30, size=(2, length, 3))
    candidates = rng.integers(9, size=(2 * length, 4))
    inputs = attribute_ids, candidates, np.zeros(candidates.shape, np.float32)
    activations = run_network(parameters, *inputs)
    pair_gradient = rng.standard_normal(activations.pair_logits.shape, np.float32) / 4

    def compute_loss(parameters):
        outputs = run_network(parameters, *inputs)
        pair_loss = (outputs.pair_logits * pair_gradient).sum(dtype=float)
        return pair_loss - outputs.candidate_log_probabilities[:, 0].sum(dtype=float)

    candidate_gradient = np.exp(activations.candidate_log_probabilities)
    candidate_gradient[:, 0] -= 1
    gradients = list(backpropagate(parameters, activations, pair_gradient, candidate_gradient))
    attribute_rows, target_rows = gradients[:2]
    gradients[:2] = map(np.zeros_like, parameters[:2])
    np.add.at(gradients[0], attribute_ids.reshape(-1, 3), attribute_rows[:, None])
    np.add.at(gradients[1], candidates, candidate_gradient[:, :, None] * target_rows[:, None])
    for name, array, gradient in zip(parameters._fields, parameters, gradients, strict=True):
        step = 2e-4 * gradient / np.linalg.norm(gradient)
        high, low = (compute_loss(parameters._replace(**{name: array + s})) for s in (step, -step))
        assert (high - low) / 4e-4 == pytest.approx(np.linalg.norm(gradient), rel=0.05), name


def test_pair_labels_with_inversion_and_unlinked_token_follow_links():
    pairs = list_token_pairs(4)
    labels = compute_pair_labels(build_links((0, 0), (1, 2), (3, 1)), 4, pairs)[0]
    by_pair = dict(zip(map(tuple, pairs.tolist()), labels, strict=True))
    assert [by_pair[pair][SWAP] for pair in ((0, 1), (1, 3), (1, 2))] == [0, 1, NO_LABEL]
    assert [by_pair[pair][PHRASE] for pair in ((0, 1), (1, 3), (2, 2))] == [0, 1, NO_LABEL]


def test_candidate_labels_with_several_links_share_the_token():
    targets, candidates = Ragged.from_rows([[7, 8]]), np.array([[0, 1, 7], [0, 1, 7]])
    labels = compute_candidate_labels(build_links((0, 0), (0, 1)), targets, candidates)
    assert labels.tolist() == [[0, 0.5, 0.5], [1, 0, 0]]


def predict(tables, parameters, line):
    attribute_ids, rows = tables.encode_words(line.split())
    candidates = tables.candidates[rows]
    outputs = run_network(parameters, attribute_ids[None], candidates, tables.log_priors[rows])
    best = outputs.candidate_log_probabilities.argmax(axis=1)
    words = tables.target_words.decode(candidates[np.arange(len(rows)), best])
    return outputs.pair_logits[0, 2, SWAP] > 0, words[1]


@pytest.mark.slow
def test_train_network_with_conflicting_corpora_learns_context_and_prefers_in_domain():
    straight, inverted = [(0, 0), (1, 1), (2, 2)], [(0, 2), (1, 1), (2, 0)]
    nouns = [(f"n{a}", f"n{b}") for a in range(6) for b in range(6)] * 30
    talks = [(f"{a} de {b} .", f"{a} 's {b}", straight) for a, b in nouns]
    news = [(f"{a} de {b} .", f"{b} of {a}", inverted) for a, b in nouns]
    news += [(f"{a} de {b} ?", f"{a} 's {b}", straight) for a, b in nouns]
    data = build_training_data(talks=talks * 2, news=news)
    settings = WordOrderSettings(dimension=16, in_domain=["news"])
    model = train_network(data.text, data.links, settings, 0)
    assert predict(*model, "n1 de unseen .") == (True, "of")
    assert predict(*model, "n1 de unseen ?") == (False, "'s")


def test_train_network_with_only_a_lexicon_returns_finite_predictions():
    data = build_training_data(lexicon=[("a", "x", [(0, 0)])])
    tables, parameters = train_network(data.text, data.links, WordOrderSettings(dimension=4), 0)
    attribute_ids, rows = tables.encode_words(["a", "b"])
    inputs = attribute_ids[None], tables.candidates[rows], tables.log_priors[rows]
    assert np.isfinite(run_network(parameters, *inputs).candidate_log_probabilities).all()


def score_long_sentence(width):
    data = build_training_data(text=[("a b", "x y", [(0, 0), (1, 1)])] * 3)
    tables, parameters = train_network(data.text, data.links, WordOrderSettings(), 0)
    target_ids = np.arange(len(tables.target_words), dtype=np.int32)
    return score_sentence(tables, parameters, target_ids, ["a", "b", "c", "7"] * 25, width)


def test_score_sentence_with_any_blas_thread_count_returns_identical_values():
    results = []
    for thread_count in (1, 2):
        with threadpool_limits(thread_count, user_api="blas"):
            results.append([table.tobytes() for table in score_long_sentence(MAX_SPAN)])
    assert results[0] == results[1]


def test_score_sentence_with_span_over_network_limit_is_not_certain_of_phrase():
    phrases = score_long_sentence(MAX_SPAN + 5).phrases
    assert (phrases[:70, 1:] < 0).all()
