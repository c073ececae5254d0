"""Trains a CRF on partial labels, using AdaGrad with feature dropout.

A unit's partial label gives a likelihood for each tag. Training maximizes the probability of the
labels, marginalized over all tag sequences. An exact label has one nonzero likelihood.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, internal_kernel, no_allocation_kernel
from namt_core.ragged import compute_offsets
from namt_core.search.hashing import extend_hash
from namt_plugins.taggers.crf.features import TEMPLATES
from namt_plugins.taggers.crf.lattice import (
    ARCS,
    OUTSIDE,
    TAG_COUNT,
    Crf,
    Lattice,
    get_arc_potential,
    hash_features,
    run_forward_backward,
    set_potentials,
)
from namt_plugins.taggers.crf.partial_labels import LIKELIHOODS
from namt_plugins.taggers.crf.vectors import PADDED_TAG_COUNT
from namt_toolkit.progress import track_progress

_LEARNING_RATE = 0.08
_DROPOUT = 0.3
_INITIAL_ACCUMULATOR = 0.1
_MIN_GRADIENT = 0.01
"""Most gradients are smaller than this, and skipping their updates saves most of the time."""
_MIN_TRAINING_UNITS = 300_000
_MAX_EPOCHS = 30
_NAME_TRANSITION_BIAS = -1.5
_WEAK_EPOCHS = 1
_WEAK_WEIGHT_SCALE = 0.7
"""Scales the weights learned from weak labels before training on exact labels."""


class Examples(NamedTuple):
    """Training lines: int32 [unit, column] features, and the unit `offsets` of the lines."""

    columns: NDArray
    labels: NDArray
    """Each unit's row of `LIKELIHOODS`."""
    offsets: NDArray

    @classmethod
    def concatenate(cls, parts: Sequence["Examples"]) -> "Examples":
        """Join the lines of all `parts`, in order."""
        columns, labels, offsets = zip(*parts, strict=True)
        lengths = np.concatenate([np.diff(part) for part in offsets])
        return cls(np.concatenate(columns), np.concatenate(labels), compute_offsets(lengths))


def train_crf(exact: Examples, weak: Sequence[Examples], epochs: int, seed: int) -> Crf:
    """Train a CRF. The final epochs use only `exact`, so its annotation conventions prevail."""
    size = len(exact.labels) + sum(len(part.labels) for part in weak)
    crf = _allocate_parameters(int(np.clip(size, 2**15, 2**20)), 0)
    rng = np.random.default_rng(seed)
    if not len(exact.labels):
        # Weak labels leave many units ambiguous, so bias the transitions against names.
        crf.transitions[:, OUTSIDE + 1 :] = _NAME_TRANSITION_BIAS
        _run_epochs(crf, Examples.concatenate([exact, *weak]), epochs, rng)
        return crf
    if weak:
        _run_epochs(crf, Examples.concatenate([exact, *weak]), _WEAK_EPOCHS, rng)
        crf.weights[:] *= _WEAK_WEIGHT_SCALE
    _run_epochs(crf, exact, epochs, rng)
    return crf


def _allocate_parameters(size: int, value: float) -> Crf:
    """Allocate parameters filled with `value`, with weight rows aligned to cache lines."""
    buffer = np.full((size + 1) * PADDED_TAG_COUNT, value, np.float32)
    start = -buffer.ctypes.data % 64 // buffer.itemsize
    weights = buffer[start : start + size * PADDED_TAG_COUNT].reshape(size, PADDED_TAG_COUNT)
    return Crf(weights, np.full((TAG_COUNT, TAG_COUNT), value, np.float32))


def _run_epochs(crf: Crf, examples: Examples, epochs: int, rng: np.random.Generator) -> None:
    epochs = max(epochs, min(_MIN_TRAINING_UNITS // (len(examples.labels) + 1), _MAX_EPOCHS))
    squared_gradients = _allocate_parameters(len(crf.weights), _INITIAL_ACCUMULATOR)
    unconstrained, constrained = (Lattice.allocate(examples.offsets, TEMPLATES) for _ in range(2))
    for _ in track_progress(range(epochs), "Training a tagger"):
        order, dropout_seed = rng.permutation(len(examples.offsets) - 1), int(rng.integers(2**62))
        _run_epoch(
            crf,
            squared_gradients,
            examples,
            order,
            TEMPLATES,
            LIKELIHOODS,
            unconstrained,
            constrained,
            dropout_seed,
        )


@no_allocation_kernel
def _run_epoch(
    crf: Crf,
    squared_gradients: Crf,
    examples: Examples,
    order: NDArray,
    templates: NDArray,
    likelihoods: NDArray,
    unconstrained: Lattice,
    constrained: Lattice,
    dropout_seed: int,
) -> None:
    for line in order:
        start, end = examples.offsets[line], examples.offsets[line + 1]
        length = end - start
        hash_features(unconstrained, examples.columns[start:end], templates, len(crf.weights))
        _drop_features(unconstrained.feature_indices, length, extend_hash(dropout_seed, line))
        set_potentials(unconstrained, crf, length, 1 / (1 - _DROPOUT))
        _constrain_lattice(constrained, unconstrained, examples.labels[start:end], likelihoods)
        run_forward_backward(unconstrained, length)
        run_forward_backward(constrained, length)
        _update_parameters(crf, squared_gradients, unconstrained, constrained, length)


@internal_kernel
def _drop_features(feature_indices: NDArray, length: int, state: int) -> None:
    for row in range(1, length + 1):
        for template in range(feature_indices.shape[1]):
            draw = extend_hash(state, row * feature_indices.shape[1] + template) & 1023
            feature_indices[row, template] *= draw >= _DROPOUT * 1024


@internal_kernel
def _constrain_lattice(
    constrained: Lattice, unconstrained: Lattice, labels: NDArray, likelihoods: NDArray
) -> None:
    """Set `constrained` to the potentials of `unconstrained` times the label likelihoods."""
    for tag in range(TAG_COUNT):
        for next_tag in range(TAG_COUNT):
            constrained.transition_potentials[tag, next_tag] = unconstrained.transition_potentials[
                tag, next_tag
            ]
        constrained.potentials[len(labels) + 1, tag] = unconstrained.potentials[
            len(labels) + 1, tag
        ]
    for unit in range(len(labels)):
        for tag in range(TAG_COUNT):
            likelihood = likelihoods[labels[unit], tag]
            constrained.potentials[unit + 1, tag] = (
                unconstrained.potentials[unit + 1, tag] * likelihood
            )


@internal_kernel
def _update_parameters(
    crf: Crf, squared_gradients: Crf, unconstrained: Lattice, constrained: Lattice, length: int
) -> None:
    for row in range(1, length + 1):
        for tag in range(TAG_COUNT):
            gradient = constrained.forward[row, tag] * constrained.backward[row, tag]
            gradient -= unconstrained.forward[row, tag] * unconstrained.backward[row, tag]
            if abs(gradient) > _MIN_GRADIENT:
                for template in range(unconstrained.feature_indices.shape[1]):
                    feature_index = unconstrained.feature_indices[row, template]
                    if feature_index:
                        _apply_adagrad_step(
                            crf.weights, squared_gradients.weights, feature_index, tag, gradient
                        )
    for arc in range(len(ARCS)):
        previous_tag, tag = ARCS[arc, 0], ARCS[arc, 1]
        observed = expected = 0.0
        for row in range(1, length + 2):
            observed += _compute_arc_posterior(constrained, row, previous_tag, tag)
            expected += _compute_arc_posterior(unconstrained, row, previous_tag, tag)
        gradient = observed - expected
        _apply_adagrad_step(
            crf.transitions, squared_gradients.transitions, previous_tag, tag, gradient
        )


@inline
def _compute_arc_posterior(lattice: Lattice, row: int, previous_tag: int, tag: int) -> float:
    path_score: float = lattice.forward[row - 1, previous_tag] * lattice.backward[row, tag]
    return path_score * get_arc_potential(lattice, row, previous_tag, tag)


@inline
def _apply_adagrad_step(
    weights: NDArray, squared_gradients: NDArray, row: int, tag: int, gradient: float
) -> None:
    squared_gradients[row, tag] += gradient * gradient
    weights[row, tag] += _LEARNING_RATE * gradient / np.sqrt(squared_gradients[row, tag])
