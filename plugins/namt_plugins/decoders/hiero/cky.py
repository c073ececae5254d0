"""CKY: fills the spans that end at each token, and then glues the prefix up to it."""

import math

from numpy.typing import NDArray

from namt_core.jit import inline, no_allocation_kernel
from namt_core.search.task import NONE, TranslationOptions
from namt_plugins.decoders.hiero.boundaries import (
    add_following_words,
    add_preceding_words,
    reset_boundaries,
)
from namt_plugins.decoders.hiero.chart import Chart
from namt_plugins.decoders.hiero.cubes import add_cube, add_match, fill_cell
from namt_plugins.decoders.hiero.glue import fill_glue_cell
from namt_plugins.decoders.hiero.prefix_ranking import PrefixRankings, clear_rankings
from namt_toolkit.lm.chart_state import LEFT_STATE_FULL
from namt_toolkit.lm.query_cache import LmQueryCache
from namt_toolkit.lm.word_scoring import END_KEY, get_start_context, score_word
from namt_toolkit.search.cells import get_cell_index
from namt_toolkit.search.edges import recombine_edge, set_edge

_BEAM_REDUCTION = 0.5
"""The reduction of a span's beam per unit of its max-marginal gap."""
_FULL_LIMIT_WIDTH = 10
"""A span of fewer tokens has fewer good translations, and gets a lower pop limit."""


@no_allocation_kernel
def fill_chart(
    lm: LmQueryCache,
    option_table: TranslationOptions,
    chart: Chart,
    rankings: PrefixRankings,
    order: NDArray,
    cell_offsets: NDArray,
    marginal_gaps: NDArray,
    width: int,
) -> tuple[int, int]:
    """Decode a sentence. Return the root node and the number of edges.

    `order`, `cell_offsets` and `width` come from `sort_matches_by_cell`, and `marginal_gaps` from
    `compute_max_marginal_gaps`.
    """
    pruning, length = chart.pruning[0], len(option_table.tokens)
    prefix_offset = length * width
    clear_rankings(rankings)
    _init_chart(lm, chart, prefix_offset)
    reset_boundaries(lm, chart.boundaries)
    for index in order:
        match = option_table.matches[index]
        if match.gaps[0, 0] == NONE and match.start:
            marginal_gap = marginal_gaps[get_cell_index(match.start, match.end, width)]
            add_following_words(lm, option_table, chart.boundaries, index, marginal_gap)
    for end in range(1, length + 1):
        prefixes = chart.cells[prefix_offset + end - 1]
        add_preceding_words(
            lm, chart.boundaries, end - 1, chart.items[prefixes.first : prefixes.end]
        )
        for start in range(end - 1, max(0, end - width) - 1, -1):
            cell, cube_count = get_cell_index(start, end, width), 0
            beam = pruning.beam - _BEAM_REDUCTION * marginal_gaps[cell]
            if beam > 0:
                for index in order[cell_offsets[cell] : cell_offsets[cell + 1]]:
                    cube_count = add_match(chart, cube_count, option_table.matches[index], width)
            span_limit = pruning.pop_limit * math.sqrt(min((end - start) / _FULL_LIMIT_WIDTH, 1.0))
            pop_limit = _scale_pop_limit(chart, span_limit, marginal_gaps[cell])
            fill_cell(lm, option_table, chart, cell, start, end, cube_count, beam, pop_limit)
        cube_count = 0
        for start in range(max(0, end - width), end):
            span_cell = get_cell_index(start, end, width)
            cube_count = add_cube(chart, cube_count, NONE, NONE, prefix_offset + start, span_cell)
        pop_limit = _scale_pop_limit(
            chart, pruning.glue_pop_limit, marginal_gaps[prefix_offset + end]
        )
        fill_glue_cell(lm, chart, rankings, prefix_offset + end, end, cube_count, pop_limit)
    return _build_root(lm, chart, prefix_offset + length), pruning.edges


@inline
def _scale_pop_limit(chart: Chart, limit: float, marginal_gap: float) -> int:
    return math.ceil(limit * math.exp(-chart.pruning[0].outside_weight * marginal_gap))


@inline
def _init_chart(lm: LmQueryCache, chart: Chart, cell: int) -> None:
    for entry in chart.recombination_table:
        entry.cell = NONE
    set_edge(chart.edges[0], 0.0, NONE, NONE, NONE)
    item = chart.items[0]
    item.score, item.left, item.right, item.node = 0.0, LEFT_STATE_FULL, get_start_context(lm), 0
    item.heuristic = 0.0
    chart.cells[cell].first, chart.cells[cell].end = 0, 1
    chart.pruning[0].items, chart.pruning[0].edges = 1, 1


@inline
def _build_root(lm: LmQueryCache, chart: Chart, cell: int) -> int:
    root, pruning = NONE, chart.pruning[0]
    for item in chart.items[chart.cells[cell].first : chart.cells[cell].end]:
        score = item.score + score_word(lm, item.right, END_KEY)[0]
        set_edge(chart.edges[pruning.edges], score, NONE, item.node, NONE)
        root = recombine_edge(chart.edges, root, pruning.edges)
        pruning.edges += 1
    return root
