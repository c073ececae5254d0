"""Trains the network on a sample of the aligned text, in one thread."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from namt_core.corpus import Links, ParallelText
from namt_core.ragged import Ragged
from namt_plugins.feature_functions.word_order import WordOrderSettings
from namt_plugins.feature_functions.word_order.labels import (
    NO_LABEL,
    compute_candidate_labels,
    compute_pair_labels,
)
from namt_plugins.feature_functions.word_order.layers import list_token_pairs, update_embeddings
from namt_plugins.feature_functions.word_order.network import (
    Parameters,
    backpropagate,
    create_parameters,
    run_network,
)
from namt_plugins.feature_functions.word_order.word_tables import WordTables, build_word_tables
from namt_toolkit.kernels.blas import limit_blas_threads
from namt_toolkit.progress import track_progress

_BATCH_TOKENS = 400
_ADAM_RATE, _ADAGRAD_RATE = 0.003, 0.1
_PAIR_LOSS_WEIGHT = 0.3
_WARMUP_STEPS = 50


def train_network(
    text: ParallelText, links: Links, settings: WordOrderSettings, seed: int
) -> tuple[WordTables, Parameters]:
    """Return the word tables and the trained weights."""
    rng, lengths = np.random.default_rng(seed), text.source.words.lengths
    is_usable = text.is_sentence & (links.lengths > 0)
    is_in_domain = text.expand_per_pair([part.name in settings.in_domain for part in text.parts])
    batches: list[NDArray] = []
    # What the in-domain corpora are too small to use of their third goes to the first phase.
    for is_selected, share in ((is_usable & is_in_domain, 1 / 3), (is_usable, 1)):
        token_budget = settings.training_tokens * share - sum(lengths[b].sum() for b in batches)
        epochs = _iter_epochs(np.flatnonzero(is_selected), lengths, token_budget, settings, rng)
        batches = [b for pairs in epochs for b in _split_batches(pairs, lengths, rng)] + batches
    pairs = np.unique(np.concatenate([np.zeros(0, np.int64), *batches]))
    trainer = Trainer(text, links, build_word_tables(text, links, pairs), settings.dimension, rng)
    with limit_blas_threads():
        for step, batch in enumerate(track_progress(batches, "Learning word order", len(batches))):
            trainer.train_batch(batch, min((step + 1) / _WARMUP_STEPS, 1 - step / len(batches)))
    return trainer.tables, trainer.parameters


def _iter_epochs(
    pairs: NDArray,
    lengths: NDArray,
    token_budget: float,
    settings: WordOrderSettings,
    rng: Generator,
) -> Iterator[NDArray]:
    """Yield permutations of `pairs`, truncated to a total of `token_budget` source tokens."""
    for _ in range(settings.max_epochs):
        shuffled = rng.permutation(pairs)
        shuffled = shuffled[np.cumsum(lengths[shuffled]) <= token_budget]
        token_budget -= lengths[pairs].sum()
        if len(shuffled):
            yield shuffled


def _split_batches(pairs: NDArray, lengths: NDArray, rng: Generator) -> list[NDArray]:
    """Return batches of pairs with equal source lengths, in random order."""
    batches = []
    for length in np.unique(lengths[pairs]).tolist():
        selected, size = pairs[lengths[pairs] == length], max(1, _BATCH_TOKENS // length)
        batches += [selected[start : start + size] for start in range(0, len(selected), size)]
    return [batches[index] for index in rng.permutation(len(batches))]


class Trainer:
    """Minimizes cross-entropy, with AdaGrad for the embeddings and Adam for the other weights."""

    def __init__(
        self, text: ParallelText, links: Links, tables: WordTables, dimension: int, rng: Generator
    ) -> None:
        self.tables, self._text, self._links = tables, text, links
        self.parameters = create_parameters(
            len(tables.attributes), len(tables.target_words), dimension, rng
        )
        self._target_ids = tables.target_words.encode(text.target.vocabulary.words)
        self._squared_sums = [np.full(len(array), 0.01) for array in self.parameters[:2]]
        self._moments = [np.zeros((2, *array.shape), np.float32) for array in self.parameters[2:]]
        self._step = 0

    def train_batch(self, pairs: NDArray, rate_scale: float) -> None:
        """Take one step on `pairs`, whose source sides have equal lengths."""
        tables, parameters = self.tables, self.parameters
        words, links = self._text.source.words.take(pairs).values, self._links.take(pairs)
        length, rows = len(words) // len(pairs), tables.candidate_rows[words]
        attribute_ids, candidates = tables.attribute_ids[words], tables.candidates[rows]
        activations = run_network(
            parameters,
            attribute_ids.reshape(len(pairs), length, -1),
            candidates,
            tables.log_priors[rows],
        )
        labels = compute_pair_labels(links, length, list_token_pairs(length))
        pair_gradient = 0.5 + 0.5 * np.tanh(activations.pair_logits / 2) - labels
        pair_gradient *= (labels != NO_LABEL) * np.float32(_PAIR_LOSS_WEIGHT)
        targets = self._text.target.words.take(pairs)
        targets = Ragged(self._target_ids[targets.values], targets.offsets)
        candidate_gradient = np.exp(activations.candidate_log_probabilities)
        candidate_gradient -= compute_candidate_labels(links, targets, candidates)
        gradients = backpropagate(parameters, activations, pair_gradient, candidate_gradient)
        uses = (
            (attribute_ids, np.ones(attribute_ids.shape, np.float32)),
            (candidates, candidate_gradient),
        )
        for index, (ids, scales) in enumerate(uses):
            state = parameters[index], self._squared_sums[index]
            update_embeddings(*state, ids, scales, gradients[index], _ADAGRAD_RATE * rate_scale)
        self._apply_adam(gradients, _ADAM_RATE * rate_scale)

    def _apply_adam(self, gradients: Parameters, learning_rate: float) -> None:
        self._step += 1
        learning_rate *= (1 - 0.99**self._step) ** 0.5 / (1 - 0.9**self._step)
        for weights, gradient, (mean, variance) in zip(
            self.parameters[2:], gradients[2:], self._moments, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            variance += 0.01 * (gradient * gradient - variance)
            weights -= learning_rate * mean / (np.sqrt(variance) + 1e-6)
