"""A dilated convolutional encoder, with outputs for token pairs and for tokens."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_plugins.feature_functions.word_order.layers import (
    MAX_SPAN,
    backpropagate_pair_layer,
    compute_pair_layer,
)

SWAP, PHRASE = range(2)
"""The pair outputs: the two tokens change order; the span from one to the other is a phrase."""

_DILATIONS = (1, 2, 4, 1)


class Parameters(NamedTuple):
    """The float32 weights of the network, or their gradients."""

    attribute_embeddings: NDArray
    target_embeddings: NDArray
    convolutions: NDArray
    convolution_biases: NDArray
    projection: NDArray
    distances: NDArray
    output: NDArray
    output_bias: NDArray

    def save(self, directory: Path) -> None:
        """Write the weights to `directory` in half precision."""
        for name, array in self._asdict().items():
            np.save(directory / f"{name}.npy", array.astype(np.float16))

    @classmethod
    def load(cls, directory: Path) -> "Parameters":
        """Read the weights that `save` wrote."""
        return cls(*(np.load(directory / f"{name}.npy").astype(np.float32) for name in cls._fields))


class Activations(NamedTuple):
    """The values of a forward pass over sentences of equal length."""

    windows: list[NDArray]
    """For each convolution, its input: [token, 3 * dimension]."""
    residuals: list[NDArray]
    states: NDArray
    projections: NDArray
    hidden: NDArray
    candidate_embeddings: NDArray
    pair_logits: NDArray
    """[sentence, pair, 2], by `list_token_pairs` and then by `SWAP` and `PHRASE`."""
    candidate_log_probabilities: NDArray
    """[token, candidate]."""


def create_parameters(
    attribute_count: int, target_count: int, dimension: int, rng: np.random.Generator
) -> Parameters:
    """Return randomly initialized weights."""

    def sample(deviation: float, *shape: int) -> NDArray:
        return rng.standard_normal(shape, np.float32) * np.float32(deviation)

    return Parameters(
        sample(0.05, attribute_count, dimension),
        sample(0.01, target_count, dimension),
        sample((3 * dimension) ** -0.5, len(_DILATIONS), 3 * dimension, dimension),
        sample(0, len(_DILATIONS), dimension),
        sample(0.5 * dimension**-0.5, dimension, 4 * dimension),
        sample(0.1, MAX_SPAN, dimension),
        sample(0.5 * dimension**-0.5, dimension, 2),
        sample(0, 2),
    )


def run_network(
    parameters: Parameters, attribute_ids: NDArray, candidates: NDArray, log_priors: NDArray
) -> Activations:
    """Run the forward pass.

    Args:
        parameters: The weights.
        attribute_ids: int[sentence, token, attribute].
        candidates: int[sentence_count * length, candidate]: rows of `target_embeddings`.
        log_priors: float32, of the same shape: the bias of each candidate.
    """
    sentence_count, length, _ = attribute_ids.shape
    states = parameters.attribute_embeddings[attribute_ids.transpose(2, 0, 1)].sum(axis=0)
    dimension, windows, residuals = states.shape[2], [], []
    for layer, dilation in enumerate(_DILATIONS):
        window = np.zeros((sentence_count, length, 3, dimension), np.float32)
        window[:, dilation:, 0], window[:, :, 1] = states[:, :-dilation], states
        window[:, :-dilation, 2] = states[:, dilation:]
        windows.append(window.reshape(-1, 3 * dimension))
        residual = windows[-1] @ parameters.convolutions[layer]
        residual += parameters.convolution_biases[layer]
        residuals.append(np.maximum(residual, 0, out=residual))
        states += residual.reshape(states.shape)
    states = states.reshape(-1, dimension)
    projections = (states @ parameters.projection).reshape(sentence_count, length, 4, dimension)
    width = min(length, MAX_SPAN)
    pair_count = length * width - width * (width - 1) // 2
    hidden = np.empty((sentence_count, pair_count, dimension), np.float32)
    compute_pair_layer(projections, parameters.distances, hidden)
    pair_logits = hidden @ parameters.output + parameters.output_bias
    embeddings = parameters.target_embeddings[candidates]
    logits = (embeddings @ projections[:, :, 3].reshape(-1, dimension, 1))[:, :, 0] + log_priors
    logits -= logits.max(axis=1, keepdims=True)
    logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
    return Activations(
        windows, residuals, states, projections, hidden, embeddings, pair_logits, logits
    )


def backpropagate(
    parameters: Parameters,
    activations: Activations,
    pair_gradient: NDArray,
    candidate_gradient: NDArray,
) -> Parameters:
    """Return the gradients, given those of the pair logits and of the candidate logits.

    The two embedding fields have a row per token instead: the gradient of its input vector, and the
    vector that `candidate_gradient` scales to the gradients of its candidates' embeddings.
    """
    projections, hidden = activations.projections, activations.hidden
    sentence_count, length, _, dimension = projections.shape
    pair_gradient = pair_gradient.reshape(-1, 2)
    projection_gradient = np.zeros_like(projections)
    distance_gradient = np.zeros_like(parameters.distances)
    hidden_gradient = (pair_gradient @ parameters.output.T).reshape(hidden.shape)
    backpropagate_pair_layer(
        projections, hidden, hidden_gradient, projection_gradient, distance_gradient
    )
    projection_gradient = projection_gradient.reshape(-1, 4 * dimension)
    query_gradient = candidate_gradient[:, None] @ activations.candidate_embeddings
    projection_gradient[:, 3 * dimension :] = query_gradient[:, 0]
    gradient = projection_gradient @ parameters.projection.T
    convolution_gradient = np.empty_like(parameters.convolutions)
    bias_gradient = np.empty_like(parameters.convolution_biases)
    for layer, dilation in reversed(list(enumerate(_DILATIONS))):
        residual_gradient = gradient * (activations.residuals[layer] > 0)
        convolution_gradient[layer] = activations.windows[layer].T @ residual_gradient
        bias_gradient[layer] = residual_gradient.sum(axis=0)
        window = residual_gradient @ parameters.convolutions[layer].T
        window = window.reshape(sentence_count, length, 3, dimension)
        by_sentence = gradient.reshape(sentence_count, length, dimension)
        by_sentence += window[:, :, 1]
        by_sentence[:, :-dilation] += window[:, dilation:, 0]
        by_sentence[:, dilation:] += window[:, :-dilation, 2]
    return Parameters(
        gradient,
        np.ascontiguousarray(projections[:, :, 3]).reshape(-1, dimension),
        convolution_gradient,
        bias_gradient,
        activations.states.T @ projection_gradient,
        distance_gradient,
        (pair_gradient.T @ hidden.reshape(-1, dimension)).T,
        np.einsum("ij->j", pair_gradient),
    )
