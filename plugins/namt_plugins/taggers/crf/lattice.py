"""The BIOES tag set of a linear-chain CRF, and the forward-backward algorithm.

Row 0 and the row after the last unit are the line boundaries, and have the tag `OUTSIDE`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, internal_kernel
from namt_core.search.hashing import extend_hash, hash_to_slot
from namt_core.text import NAME_TYPES
from namt_plugins.taggers.crf.vectors import PADDED_TAG_COUNT, add_weight_row
from namt_toolkit.kernels.intrinsics import prefetch

OUTSIDE = 0
BEGIN, INSIDE, END, SINGLE = 1, 2, 3, 4
"""The tags of the first name type. Type i has these tags plus 4 * i."""
TYPE_COUNT = len(NAME_TYPES)
TAG_COUNT = 1 + 4 * TYPE_COUNT


def _is_valid_transition(previous_tag: int, tag: int) -> bool:
    is_open, continues = previous_tag % 4 in (BEGIN, INSIDE), tag % 4 in (INSIDE, END)
    return is_open == continues and (not is_open or previous_tag // 4 == tag // 4)


ARCS = np.array(
    [(a, b) for a in range(TAG_COUNT) for b in range(TAG_COUNT) if _is_valid_transition(a, b)],
    np.uint8,
)


class Crf(NamedTuple):
    """CRF parameters. Field names are the model's file names."""

    weights: NDArray
    """[hashed feature, padded tag]: float32, or int8 once saved.

    Row 0 stays zero: reading it is cheaper than a branch.
    """
    transitions: NDArray
    """float32 [tag, next tag]."""


class Lattice(NamedTuple):
    """Buffers for one line, indexed [row, padded tag]. `forward * backward` are the marginals."""

    potentials: NDArray
    forward: NDArray
    backward: NDArray
    transition_potentials: NDArray
    """The exponentials of the transition weights."""
    feature_indices: NDArray
    """int32 [row, template]: the active row of `Crf.weights`, or 0."""

    @classmethod
    def allocate(cls, offsets: NDArray, templates: NDArray) -> "Lattice":
        """Allocate a lattice for the longest of the lines that `offsets` delimits."""
        rows = int(np.diff(offsets).max(initial=0)) + 2
        potentials, forward, backward = np.zeros((3, rows, PADDED_TAG_COUNT))
        feature_indices = np.zeros((rows, len(templates)), np.int32)
        return cls(potentials, forward, backward, np.zeros((TAG_COUNT, TAG_COUNT)), feature_indices)


@internal_kernel
def hash_features(
    lattice: Lattice, columns: NDArray, templates: NDArray, feature_count: int
) -> None:
    """Fill `lattice.feature_indices` from one line's [unit, column] feature values."""
    for template in range(len(templates)):
        # Local copies let LLVM move the tests of unused parts out of the loop.
        first, second, third = (
            templates[template, 0],
            templates[template, 1],
            templates[template, 2],
        )
        parts = (first[0], first[1]), (second[0], second[1]), (third[0], third[1])
        for unit in range(len(columns)):
            hash_value = _hash_part(template, columns, unit, parts[0])
            hash_value = _hash_part(hash_value, columns, unit, parts[1])
            hash_value = _hash_part(hash_value, columns, unit, parts[2])
            is_active = columns[unit, np.uint64(parts[0][0])] != 0
            lattice.feature_indices[unit + 1, template] = (
                hash_to_slot(hash_value, feature_count) * is_active
            )


@inline
def _hash_part(hash_value: int, columns: NDArray, unit: int, part: tuple[int, int]) -> int:
    """Extend `hash_value` by the value at `part`, a (column, unit offset), if it is used."""
    if part[0] < 0:
        return hash_value
    position = np.uint64(unit + part[1])
    is_inside = position < np.uint64(len(columns))
    return extend_hash(hash_value, columns[position, np.uint64(part[0])] if is_inside else -1)


@internal_kernel
def set_potentials(lattice: Lattice, crf: Crf, length: int, scale: float) -> None:
    """Compute the potentials of `length` units, with emission scores times `scale`."""
    for arc in range(len(ARCS)):
        previous_tag, tag = ARCS[arc, 0], ARCS[arc, 1]
        lattice.transition_potentials[previous_tag, tag] = np.exp(
            crf.transitions[previous_tag, tag]
        )
    potentials = lattice.potentials
    for row in range(1, length + 2):
        for tag in range(PADDED_TAG_COUNT):
            potentials[row, tag] = 0
    address, row_bytes = crf.weights.ctypes.data, crf.weights.strides[0]
    for row in range(1, length + 1):
        slots, next_slots = lattice.feature_indices[row], lattice.feature_indices[row + 1]
        for template in range(len(slots)):
            prefetch(address + row_bytes * next_slots[template])
            add_weight_row(potentials, row, crf.weights, slots[template])
        outside = potentials[row, OUTSIDE]
        for tag in range(TAG_COUNT):
            potentials[row, tag] = np.exp(scale * (potentials[row, tag] - outside))
    potentials[length + 1, OUTSIDE] = 1


@internal_kernel
def run_forward_backward(lattice: Lattice, length: int) -> None:
    """Compute forward and backward sums, rescaling the potentials so that all paths sum to 1."""
    potentials, forward, backward, transition_potentials, _ = lattice
    for row in range(length + 2):
        for tag in range(PADDED_TAG_COUNT):
            forward[row, tag] = backward[row, tag] = 0
    forward[0, OUTSIDE] = backward[length + 1, OUTSIDE] = 1
    for row in range(1, length + 2):
        for arc in range(len(ARCS)):
            previous_tag, tag = ARCS[arc, 0], ARCS[arc, 1]
            forward[row, tag] += (
                forward[row - 1, previous_tag] * transition_potentials[previous_tag, tag]
            )
        _scale_row(forward, potentials, row)
    for row in range(length + 1, 0, -1):
        for arc in range(len(ARCS)):
            previous_tag, tag = ARCS[arc, 0], ARCS[arc, 1]
            backward[row - 1, previous_tag] += (
                get_arc_potential(lattice, row, previous_tag, tag) * backward[row, tag]
            )


@inline
def _scale_row(forward: NDArray, potentials: NDArray, row: int) -> None:
    total = 0.0
    for tag in range(TAG_COUNT):
        total += forward[row, tag] * potentials[row, tag]
    scale = 1 / total
    for tag in range(PADDED_TAG_COUNT):
        potentials[row, tag] *= scale
        forward[row, tag] *= potentials[row, tag]


@inline
def get_arc_potential(lattice: Lattice, row: int, previous_tag: int, tag: int) -> float:
    """Return the transition potential times the emission potential of `tag` at `row`."""
    return lattice.transition_potentials[previous_tag, tag] * lattice.potentials[row, tag]
