"""Partial labels: tag likelihoods implied by an annotation, a POS tag or a projected name."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from namt_core.ragged import concatenate_ranges
from namt_core.text import NAME_TYPES, Name
from namt_plugins.taggers.crf.lattice import BEGIN, END, INSIDE, SINGLE, TAG_COUNT
from namt_plugins.taggers.crf.units import Units


def _expand_type_likelihoods(
    outside: float, person: float, organization: float, location: float
) -> NDArray:
    return np.repeat([outside, person, organization, location], [1, 4, 4, 4])


def _compute_projected_likelihoods(tag: int) -> NDArray:
    """Return soft likelihoods: the teacher's type and the projected boundaries may be wrong."""
    same_position = np.arange(TAG_COUNT) % 4 == tag % 4
    same_type = (np.arange(TAG_COUNT) - 1) // 4 == (tag - 1) // 4
    likelihoods = np.where(same_position, 1, 0.4) * np.where(same_type, 1, 0.4)
    likelihoods[0] = 0.05
    return likelihoods


EXACT, PROJECTED = 0, TAG_COUNT
"""Row offsets in `LIKELIHOODS`, to which a tag is added."""
NAME_WORD = 2 * TAG_COUNT
"""Row offset in `LIKELIHOODS`, to which a type index is added."""
NON_NAME_WORD, LINKED_TO_UNCAPITALIZED, UNKNOWN = range(NAME_WORD + 3, NAME_WORD + 6)

LIKELIHOODS = np.array(
    [
        *np.eye(TAG_COUNT),
        *map(_compute_projected_likelihoods, range(TAG_COUNT)),
        # POS tags apply to words, and any word may be part of a longer name.
        _expand_type_likelihoods(0.001, 1, 0.01, 0.01),
        _expand_type_likelihoods(0.001, 0.001, 1, 0.1),
        _expand_type_likelihoods(0.001, 0.001, 0.7, 1),
        _expand_type_likelihoods(1, 0.01, 0.95, 0.8),
        _expand_type_likelihoods(1, 0.1, 0.5, 0.4),
        _expand_type_likelihoods(1, 0.9, 0.95, 0.95),
    ]
)
"""float64 [partial label, tag]: the likelihood of the label given the tag."""


def mark_names(
    labels: NDArray, units: Units, names: Sequence[Sequence[Name]], label_offset: int
) -> None:
    """Write the partial labels of each line's `names` to `labels`.

    Args:
        labels: uint8 [unit] row indices into `LIKELIHOODS`, modified in place.
        label_offset: `EXACT` or `PROJECTED`.
    """
    rows = [
        (
            line_start + name.start,
            line_start + name.end,
            label_offset + 4 * NAME_TYPES.index(name.type),
        )
        for line_start, line_names in zip(units.line_starts.tolist(), names, strict=False)
        for name in line_names
    ]
    starts, ends, tag_offsets = np.array(rows, np.int64).reshape(-1, 3).T
    first_units, end_units = units.find_unit_ranges(starts, ends)
    # Skip a name that shares a unit with the previous name or contains only whitespace.
    usable = (first_units < end_units) & (first_units >= np.append(0, end_units[:-1]))
    first_units, end_units, tag_offsets = (
        first_units[usable],
        end_units[usable],
        tag_offsets[usable],
    )
    lengths = end_units - first_units
    labels[concatenate_ranges(first_units, lengths)] = np.repeat(tag_offsets + INSIDE, lengths)
    labels[first_units] = tag_offsets + BEGIN
    labels[end_units - 1] = tag_offsets + np.where(lengths == 1, SINGLE, END)
