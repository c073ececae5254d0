"""Cube pruning, where the language models score a candidate only when it is popped."""

from typing import Any

from namt_core.jit import inline, internal_kernel
from namt_core.search.task import NONE, TranslationOptions
from namt_plugins.decoders.hiero.boundaries import estimate_left_gain, estimate_right_gain
from namt_plugins.decoders.hiero.chart import Chart, add_hypothesis, get_priority, store_items
from namt_toolkit.kernels.bucket_queue import pop_candidate, push_candidate, reset_queue
from namt_toolkit.lm.chart_state import join_states
from namt_toolkit.lm.query_cache import LmQueryCache
from namt_toolkit.search.cells import MIN_SCORE, get_cell_index
from namt_toolkit.search.options import get_rule_states, prefetch_rule_states

# Fraction of the parent's LM residual (exact score minus estimate) added to a neighbor's estimate.
# The two share most boundary words.
_RESIDUAL_DECAY = 0.5
# Subtracted from a neighbor's estimate if its parent added no item, since it is likely to add none.
_DUPLICATE_PENALTY = 0.5
# Added for each gap: a rule's words predict its gap better than the rest cost assumes.
_GAP_GAIN = 0.3


@inline
def add_match(chart: Chart, cube_count: int, match: Any, width: int) -> int:
    """Add the cube of a MATCH record, and return the new cube count."""
    gaps = match.gaps
    first = NONE if gaps[0, 0] == NONE else get_cell_index(gaps[0, 0], gaps[0, 1], width)
    second = NONE if gaps[1, 0] == NONE else get_cell_index(gaps[1, 0], gaps[1, 1], width)
    return add_cube(chart, cube_count, match.first_option, match.end_option, first, second)


@inline
def _get_item_range(chart: Chart, cell: int) -> tuple[int, int]:
    """Return the range of a cell's items, or [NONE, NONE + 1) if `cell` is NONE."""
    return (NONE, NONE + 1) if cell == NONE else (chart.cells[cell].first, chart.cells[cell].end)


@inline
def add_cube(
    chart: Chart, cube_count: int, option: int, end_option: int, first: int, second: int
) -> int:
    """Add a cube over the options [option, end_option) and the cells `first` and `second`.

    Its corner becomes the candidate with the same index. Return the new cube count, which is
    unchanged if either cell is empty.
    """
    cube, corner = chart.cubes[cube_count], chart.candidates[cube_count]
    cube.start_first, cube.end_first = _get_item_range(chart, first)
    cube.start_second, cube.end_second = _get_item_range(chart, second)
    cube.end_option, corner.cube, corner.option = end_option, cube_count, option
    corner.first, corner.second = cube.start_first, cube.start_second
    return cube_count + (cube.start_first < cube.end_first and cube.start_second < cube.end_second)


@inline
def _estimate_score(
    option_table: TranslationOptions, chart: Chart, option: int, first: int, second: int
) -> float:
    score = float(option_table.options[option].estimate)
    score += 0.0 if first == NONE else get_priority(chart.items[first]) + _GAP_GAIN
    return score + (0.0 if second == NONE else get_priority(chart.items[second]) + _GAP_GAIN)


@inline
def _score_candidate(
    lm: LmQueryCache,
    option_table: TranslationOptions,
    chart: Chart,
    option: int,
    first: int,
    second: int,
) -> tuple[float, int, int]:
    """Return a candidate's exact score, and its `left` and `right` LM states."""
    rule_states = get_rule_states(lm, option_table, option_table.options[option])
    score = float(option_table.options[option].score) + rule_states.score
    left, right = rule_states.left[0], rule_states.right[0]
    for gap in range(int(first != NONE) + int(second != NONE)):
        item = chart.items[second if rule_states.swapped == (gap == 0) else first]
        score_delta, left, right = join_states(lm, left, right, item.left, item.right)
        score += item.score + score_delta
        score_delta, left, right = join_states(
            lm, left, right, rule_states.left[gap + 1], rule_states.right[gap + 1]
        )
        score += score_delta
    return score, left, right


@internal_kernel
def fill_cell(
    lm: LmQueryCache,
    option_table: TranslationOptions,
    chart: Chart,
    cell: int,
    start: int,
    end: int,
    cube_count: int,
    beam: float,
    pop_limit: int,
) -> None:
    """Fill `cell`, the span [start, end), from the first `cube_count` cubes.

    A new best item raises `pop_limit` to twice the pops so far, up to the configured limit.
    """
    queue, candidates, top_score = chart.queue, chart.candidates, MIN_SCORE
    for corner in candidates[:cube_count]:
        top_score = max(
            top_score,
            _estimate_score(option_table, chart, corner.option, corner.first, corner.second),
        )
    reset_queue(queue, top_score)
    for index, corner in enumerate(candidates[:cube_count]):
        estimate = _estimate_score(option_table, chart, corner.option, corner.first, corner.second)
        push_candidate(queue, estimate, index)
        if estimate > top_score - beam / 2:
            prefetch_rule_states(lm, option_table.options[corner.option])
    candidate_count, item_count, best = cube_count, 0, MIN_SCORE
    for pop_count in range(1, chart.pruning[0].pop_limit + 1):
        index = pop_candidate(queue, best - beam)
        if index == NONE or pop_count > pop_limit:
            break
        candidate = candidates[index]
        option, first, second = candidate.option, candidate.first, candidate.second
        score, left, right = _score_candidate(lm, option_table, chart, option, first, second)
        heuristic = estimate_left_gain(lm, chart.boundaries, start, left)
        heuristic += estimate_right_gain(lm, chart.boundaries, end, right)
        priority, previous_count = score + heuristic, item_count
        if priority > best:
            best, pop_limit = priority, max(pop_limit, 2 * pop_count)
        if priority >= best - beam:
            item_count = add_hypothesis(
                chart, cell, item_count, candidate, score, heuristic, left, right
            )
        lm_residual = priority - _estimate_score(option_table, chart, option, first, second)
        correction = _RESIDUAL_DECAY * lm_residual - _DUPLICATE_PENALTY * (
            item_count == previous_count
        )
        # An axis advances only while the later axes are at their start, so each candidate is
        # generated once.
        cube = chart.cubes[candidate.cube]
        axis_count = 1 + (second == cube.start_second) * (1 + (first == cube.start_first))
        for axis in range(axis_count):
            neighbor = candidates[candidate_count]
            neighbor.cube, neighbor.option = candidate.cube, option + (axis == 2)
            neighbor.first, neighbor.second = first + (axis == 1), second + (axis == 0)
            if neighbor.second == cube.end_second or neighbor.first == cube.end_first:
                continue
            if axis == 2 and neighbor.option >= cube.end_option:
                continue
            estimate = _estimate_score(
                option_table, chart, neighbor.option, neighbor.first, neighbor.second
            )
            estimate += correction if axis < 2 else 0.0
            if estimate >= best - beam:
                push_candidate(queue, estimate, candidate_count)
                candidate_count += 1
                if axis == 2:
                    prefetch_rule_states(lm, option_table.options[neighbor.option])
    store_items(chart, cell, item_count, best - beam)
