"""Generates the candidates for a stack and estimates their scores."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, internal_kernel
from namt_core.search.task import NONE, TranslationOptions
from namt_plugins.decoders.phrase.coverage import (
    DISCONTINUOUS,
    FORWARD_OFFSET,
    MONOTONE,
    classify_orientation,
    extend_coverage,
    is_uncovered,
    lookup_future_cost,
    predict_next_orientation,
)
from namt_plugins.decoders.phrase.stacks import StackStorage
from namt_toolkit.kernels.bucket_queue import BucketQueue
from namt_toolkit.search.cells import get_cell_index

SETTINGS = np.dtype(
    [(name, np.float64) for name in ("beam", "distortion", "deletion")]
    + [(name, np.int64) for name in ("pop_limit", "distortion_limit", "max_deleted", "width")]
)
CANDIDATE = np.dtype(
    [
        ("estimate", np.float64),
        ("future", np.float64),
        ("hypothesis", np.int32),
        ("option", np.int32),
        ("end_option", np.int32),
        ("next_orientation", np.int8),  # the likely orientation of the phrase after it, or NONE
        ("is_first", np.bool_),  # its hypothesis is the best of its group
    ],
    align=True,
)
QUEUE = np.dtype([("candidate_count", np.int64), ("best", np.float64)])


class SearchState(NamedTuple):
    """The per-sentence inputs of search, and the candidate queue of the current stack.

    `order` and `cell_offsets` come from `sort_matches_by_cell`; `span_costs` and `suffix_costs`
    from `compute_future_costs`.
    """

    settings: NDArray
    order: NDArray
    cell_offsets: NDArray
    insertions: NDArray
    """The indices of the matches with an empty source span."""
    wall_limits: NDArray
    """For each token, the maximum phrase end that the next wall allows."""
    span_costs: NDArray
    suffix_costs: NDArray
    transitions: NDArray
    """[option, orientation], weighted."""
    states: NDArray
    """The reordering state of each option; all equal without transition features."""
    queue: NDArray
    candidates: NDArray
    bucket_queue: BucketQueue


@inline
def _estimate_coverage_cost(search: SearchState, gap: int, bits: int, end: int) -> float:
    """Return the future cost, plus the distortion to return to the gap and skip covered tokens."""
    cost, covered_between = lookup_future_cost(search.span_costs, search.suffix_costs, gap, bits)
    min_distortion = abs(end - gap) + covered_between if gap < len(search.suffix_costs) - 1 else 0
    return cost - max(search.settings[0].distortion, 0.0) * min_distortion


@inline
def score_reordering(
    option_table: TranslationOptions, search: SearchState, previous: Any, option: int
) -> float:
    """Return the distortion and orientation score of `option` after the hypothesis `previous`."""
    match = option_table.matches[option_table.options[option].match]
    if match.start == match.end:
        return 0.0
    orientation = classify_orientation(previous.start, previous.end, match.start, match.end)
    score = search.transitions[option, orientation]
    if previous.option != NONE:
        score += search.transitions[previous.option, FORWARD_OFFSET + orientation]
    return score - search.settings[0].distortion * abs(match.start - previous.end)


@inline
def estimate_future_cost(search: SearchState, candidate: Any) -> float:
    """Return the candidate's future cost, plus the expected forward orientation score."""
    if candidate.next_orientation == NONE:
        return candidate.future
    scores = search.transitions[candidate.option, FORWARD_OFFSET:]
    jump = search.settings[0].distortion if candidate.next_orientation == MONOTONE else 0.0
    return candidate.future + max(scores[candidate.next_orientation], scores[DISCONTINUOUS] - jump)


@inline
def add_candidate(
    option_table: TranslationOptions, search: SearchState, storage: StackStorage, lm_residual: float
) -> bool:
    """Estimate the record after the last candidate. Retain it and return True if in the beam."""
    queue = search.queue[0]
    candidate = search.candidates[queue.candidate_count]
    previous = storage.hypotheses[candidate.hypothesis]
    estimate = previous.score + option_table.options[candidate.option].estimate + lm_residual
    estimate += score_reordering(
        option_table, search, previous, candidate.option
    ) + estimate_future_cost(search, candidate)
    has_capacity = queue.candidate_count + 1 < len(search.candidates)
    is_retained = has_capacity and estimate >= queue.best - search.settings[0].beam
    candidate.estimate = estimate
    queue.candidate_count += is_retained
    return is_retained


@inline
def _enqueue_corner(
    option_table: TranslationOptions,
    search: SearchState,
    storage: StackStorage,
    hypothesis: int,
    match: Any,
    future: float,
    next_orientation: int,
) -> None:
    corner = search.candidates[search.queue[0].candidate_count]
    corner.hypothesis, corner.future, corner.is_first = hypothesis, future, True
    corner.option, corner.end_option = match.first_option, match.end_option
    corner.next_orientation = next_orientation
    add_candidate(option_table, search, storage, 0.0)


@internal_kernel
def enqueue_insertions(
    option_table: TranslationOptions, search: SearchState, storage: StackStorage, stack: int
) -> None:
    """Add a corner candidate for each group of `stack` and each insertion."""
    for best in storage.groups[storage.stacks[stack].first : storage.stacks[stack].end]:
        previous = storage.hypotheses[best]
        for index in search.insertions:
            future = _estimate_coverage_cost(search, previous.gap, previous.bits, previous.end)
            _enqueue_corner(
                option_table, search, storage, best, option_table.matches[index], future, NONE
            )


@internal_kernel
def enqueue_phrases(
    option_table: TranslationOptions,
    search: SearchState,
    storage: StackStorage,
    stack: int,
    width: int,
) -> None:
    """Add a corner candidate for each group of `stack` and each legal match of `width` tokens."""
    settings = search.settings[0]
    for best in storage.groups[storage.stacks[stack].first : storage.stacks[stack].end]:
        previous = storage.hypotheses[best]
        gap = previous.gap
        # A phrase past the gap must end where the jump back to the gap is still allowed.
        last_end = min(max(gap + settings.distortion_limit, gap + width), search.wall_limits[gap])
        for end in range(gap + width, last_end + 1):
            start, cell = end - width, get_cell_index(end - width, end, settings.width)
            matches = search.order[search.cell_offsets[cell] : search.cell_offsets[cell + 1]]
            is_within_limit = abs(start - previous.end) <= settings.distortion_limit
            if len(matches) and is_within_limit and is_uncovered(gap, previous.bits, start, end):
                covered = extend_coverage(gap, previous.bits, start, end)
                future = _estimate_coverage_cost(search, *covered, end)
                orientation = predict_next_orientation(
                    *covered, start, end, len(option_table.tokens)
                )
                for index in matches:
                    _enqueue_corner(
                        option_table,
                        search,
                        storage,
                        best,
                        option_table.matches[index],
                        future,
                        orientation,
                    )
