"""Applies the glue rule: a shorter prefix, followed by an item of the remaining span.

The first candidates are cursors over the items of each span. When a cursor is popped, its item is
queued with the prefix that ranks best for the item's first word, and later with the next best.
"""

from typing import Any

from namt_core.jit import inline, internal_kernel
from namt_core.search.task import NONE
from namt_plugins.decoders.hiero.boundaries import estimate_right_gain
from namt_plugins.decoders.hiero.chart import Chart, add_hypothesis, get_priority, store_items
from namt_plugins.decoders.hiero.prefix_ranking import (
    END_OF_LIST,
    PrefixRankings,
    clear_rankings,
    rank_prefixes_for_word,
)
from namt_toolkit.kernels.bucket_queue import pop_candidate, push_candidate, reset_queue
from namt_toolkit.kernels.heap import unpack_index, unpack_score
from namt_toolkit.lm.chart_state import join_states
from namt_toolkit.lm.query_cache import LmQueryCache
from namt_toolkit.search.cells import MIN_SCORE

# An optimistic estimate of the LM gain from pairing an item with its best-matching prefix.
_PREFIX_SCORE_MARGIN = 0.5
# The reduction in ranking depth per unit of score below the best cursor.
_DEPTH_REDUCTION = 0.8
# Fraction of the LM residual passed on to the next prefix, which is paired with the same item.
_RESIDUAL_DECAY = 0.8


@internal_kernel
def fill_glue_cell(
    lm: LmQueryCache,
    chart: Chart,
    rankings: PrefixRankings,
    cell: int,
    end: int,
    cube_count: int,
    pop_limit: int,
) -> None:
    """Fill `cell`, the prefix of `end` tokens, from the first `cube_count` cubes.

    `pop_limit` is exceeded only if that is necessary to build one item.
    """
    queue, candidates, beam = chart.queue, chart.candidates, chart.pruning[0].beam
    if 2 * rankings.entry_count[0] > len(rankings.entries):
        clear_rankings(rankings)
    candidate_count, item_count, best, top_score = cube_count, 0, MIN_SCORE, MIN_SCORE
    for item_cursor in candidates[:cube_count]:
        top_score = max(top_score, _estimate_cursor(chart, item_cursor))
    reset_queue(queue, top_score)
    for index, item_cursor in enumerate(candidates[:cube_count]):
        push_candidate(queue, _estimate_cursor(chart, item_cursor), index)
    while pop_limit > 0 or not item_count:
        index = pop_candidate(queue, best - beam)
        if index == NONE:
            break
        candidate = candidates[index]
        cube, item = chart.cubes[candidate.cube], chart.items[candidate.second]
        if index >= cube_count:
            ranking_entry = rankings.entries[candidate.ranking_entry]
            candidate.first = cube.start_first + unpack_index(ranking_entry)
            prefix = chart.items[candidate.first]
            score_delta, left, right = join_states(
                lm, prefix.left, prefix.right, item.left, item.right
            )
            score = prefix.score + item.score + chart.pruning[0].glue + score_delta
            heuristic = estimate_right_gain(lm, chart.boundaries, end, right)
            best = max(best, score + heuristic)
            if score + heuristic >= best - beam:
                item_count = add_hypothesis(
                    chart, cell, item_count, candidate, score, heuristic, left, right
                )
            candidate.ranking_entry += 1
            lm_residual = prefix.score + score_delta - unpack_score(ranking_entry)
            _push_pair(chart, rankings, index, heuristic + _RESIDUAL_DECAY * lm_residual)
        elif pop_limit > 0:
            depth = beam - _DEPTH_REDUCTION * (top_score - _estimate_cursor(chart, candidate))
            start = rank_prefixes_for_word(
                lm, rankings, chart.items, cube, item.left, depth, beam / 2
            )
            if start != NONE:
                candidates[candidate_count] = candidate
                candidates[candidate_count].ranking_entry = start
                heuristic = estimate_right_gain(lm, chart.boundaries, end, item.right)
                _push_pair(chart, rankings, candidate_count, heuristic)
                candidate_count += 1
            candidate.second += 1
            if candidate.second < cube.end_second:
                push_candidate(queue, _estimate_cursor(chart, candidate), index)
        pop_limit -= 1
    store_items(chart, cell, item_count, best - beam)


@inline
def _estimate_cursor(chart: Chart, item_cursor: Any) -> float:
    score = chart.items[item_cursor.first].score + get_priority(chart.items[item_cursor.second])
    return score + chart.pruning[0].glue + _PREFIX_SCORE_MARGIN


@inline
def _push_pair(chart: Chart, rankings: PrefixRankings, index: int, correction: float) -> None:
    pair = chart.candidates[index]
    ranking_entry = rankings.entries[pair.ranking_entry]
    if ranking_entry != END_OF_LIST:
        score = unpack_score(ranking_entry) + chart.items[pair.second].score + chart.pruning[0].glue
        push_candidate(chart.queue, score + correction, index)
