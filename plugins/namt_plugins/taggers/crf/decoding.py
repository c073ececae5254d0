"""Posterior decoding: the most probable names of each line, with their marginal probabilities."""

from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from namt_core.jit import internal_kernel, no_allocation_kernel
from namt_core.text import NAME_TYPES, Name
from namt_plugins.taggers.crf.features import TEMPLATES
from namt_plugins.taggers.crf.lattice import (
    BEGIN,
    END,
    INSIDE,
    OUTSIDE,
    SINGLE,
    TYPE_COUNT,
    Crf,
    Lattice,
    get_arc_potential,
    hash_features,
    run_forward_backward,
    set_potentials,
)
from namt_plugins.taggers.crf.units import Units

_SPAN = np.dtype(
    [("first", np.int64), ("last", np.int64), ("type", np.int64), ("probability", np.float64)]
)
_MIDDLE_DOTS = frozenset("·・•‧･")
_OPEN_PARENTHESIS = regex.compile(r"\s*[(（][^()（）]*$")
_OPEN_QUOTATION = regex.compile(r"[\p{Ps}\p{Pi}][^\p{Pe}\p{Pf}]*$")
_CLOSING = regex.compile(r"[\p{Pe}\p{Pf}]")


def find_names(
    crf: Crf,
    lines: Sequence[str],
    units: Units,
    columns: NDArray,
    threshold: float,
    weight_step: float = 1.0,
) -> list[list[Name]]:
    """Return the names of each line. Of overlapping spans, the more probable is retained.

    Args:
        columns: int32 [unit, column] feature values from `extract_features`.
        threshold: Minimum marginal probability of a name.
        weight_step: The factor of `crf.weights`.
    """
    spans = np.zeros(len(columns), _SPAN)
    lattice = Lattice.allocate(units.offsets, TEMPLATES)
    _find_best_spans(spans, crf, columns, units.offsets, TEMPLATES, lattice, threshold, weight_step)
    spans = spans[spans["probability"] > 0]
    line_indices = np.searchsorted(units.offsets, spans["first"], "right") - 1
    starts = units.starts[spans["first"]] - units.line_starts[line_indices]
    ends = units.ends[spans["last"]] - units.line_starts[line_indices]
    names: list[list[Name]] = [[] for _ in lines]
    fields = (line_indices, starts, ends, spans["type"], np.minimum(spans["probability"], 1))
    for line, start, end, type_index, probability in zip(
        *(f.tolist() for f in fields), strict=True
    ):
        end = _adjust_name_end(lines[line], start, end)
        _append_name(
            names[line], Name(start, end, NAME_TYPES[type_index], probability), lines[line]
        )
    return names


def _adjust_name_end(line: str, start: int, end: int) -> int:
    """Return `end` adjusted to exclude an unclosed parenthesis or include a closing quote."""
    if gloss := _OPEN_PARENTHESIS.search(line, start + 1, end):
        return gloss.start()
    if _OPEN_QUOTATION.search(line, start + 1, end) and _CLOSING.match(line, end):
        return end + 1
    return end


def _append_name(names: list[Name], name: Name, line: str) -> None:
    """Append `name`, resolving overlaps and merging person names joined by a middle dot."""
    if not names:
        names.append(name)
        return
    last = names[-1]
    if name.start < last.end:
        names[-1] = max(last, name, key=lambda candidate: candidate.confidence)
    elif line[last.end : name.start].strip() in _MIDDLE_DOTS and "PER" in (last.type, name.type):
        names[-1] = Name(last.start, name.end, "PER", max(last.confidence, name.confidence))
    else:
        names.append(name)


@no_allocation_kernel
def _find_best_spans(
    spans: NDArray,
    crf: Crf,
    columns: NDArray,
    offsets: NDArray,
    templates: NDArray,
    lattice: Lattice,
    threshold: float,
    weight_step: float,
) -> None:
    """Write to `spans[unit]` the most probable name from `unit` that reaches `threshold`."""
    for line in range(len(offsets) - 1):
        start, length = offsets[line], offsets[line + 1] - offsets[line]
        hash_features(lattice, columns[start : start + length], templates, len(crf.weights))
        set_potentials(lattice, crf, length, weight_step)
        run_forward_backward(lattice, length)
        for row in range(1, length + 1):
            if lattice.forward[row, OUTSIDE] * lattice.backward[row, OUTSIDE] > 1 - threshold / 2:
                continue
            span = spans[start + row - 1]
            for type_index in range(TYPE_COUNT):
                probability, extra_units = _find_best_end(
                    lattice, row, length, 4 * type_index, threshold
                )
                if probability >= max(threshold, span.probability):
                    span.first = start + row - 1
                    span.last, span.type, span.probability = (
                        span.first + extra_units,
                        type_index,
                        probability,
                    )


@internal_kernel
def _find_best_end(
    lattice: Lattice, first: int, length: int, tag_offset: int, threshold: float
) -> tuple[float, int]:
    """Return (probability, unit count - 1) of the most probable name from row `first`.

    `tag_offset` is 4 times the index of the name type.
    """
    best = (
        lattice.forward[first, tag_offset + SINGLE] * lattice.backward[first, tag_offset + SINGLE]
    )
    extra_units, row, tag = 0, first, tag_offset + BEGIN
    prefix_score = lattice.forward[row, tag]
    while row < length and prefix_score * lattice.backward[row, tag] >= threshold:
        row += 1
        end_score = prefix_score * get_arc_potential(lattice, row, tag, tag_offset + END)
        if end_score * lattice.backward[row, tag_offset + END] > best:
            best, extra_units = end_score * lattice.backward[row, tag_offset + END], row - first
        prefix_score *= get_arc_potential(lattice, row, tag, tag_offset + INSIDE)
        tag = tag_offset + INSIDE
    return best, extra_units
