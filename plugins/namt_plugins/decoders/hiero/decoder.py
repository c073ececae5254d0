"""Sets up the chart for one sentence and runs the search."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from namt_core.errors import NamtError
from namt_core.search.hypergraph import EDGE, Derivations, Forest
from namt_core.search.task import SearchTask
from namt_plugins.decoders.hiero import HieroSettings
from namt_plugins.decoders.hiero.boundaries import create_boundaries
from namt_plugins.decoders.hiero.chart import (
    CANDIDATE,
    CELL,
    CUBE,
    ITEM,
    PRUNING,
    RECOMBINATION_ENTRY,
    Chart,
)
from namt_plugins.decoders.hiero.cky import fill_chart
from namt_plugins.decoders.hiero.forced import parse_target
from namt_plugins.decoders.hiero.outside import compute_max_marginal_gaps
from namt_plugins.decoders.hiero.prefix_ranking import RANKING, RANKING_CACHE_SIZE, PrefixRankings
from namt_toolkit.kernels.bucket_queue import create_bucket_queue
from namt_toolkit.kernels.buffers import Buffers
from namt_toolkit.lm.state import LmState
from namt_toolkit.search.cells import sort_matches_by_cell
from namt_toolkit.search.forced import ForcedOption

_RANKING_ENTRIES_PER_POP = 32


class HieroDecoder:
    """A CKY decoder with cube pruning and glue rules."""

    weights: ClassVar = {"glue": -0.3}

    def __init__(self, settings: HieroSettings) -> None:
        self.settings = settings
        self.max_span = settings.max_span
        self.rules_per_match = settings.rules_per_match
        self._buffers = Buffers()

    def search(self, task: SearchTask, lm: LmState) -> Forest:
        """Decode one sentence. This thread's next call overwrites the forest."""
        if task.transitions.shape[1]:
            raise NamtError("The hiero decoder takes no transition features. Use 'phrase'.")
        settings, option_table, get_buffer = self.settings, task.option_table, self._buffers.get
        length, glue = len(option_table.tokens), task.weights[0]
        order, cell_offsets, width = sort_matches_by_cell(option_table.matches, length)
        marginal_gaps = compute_max_marginal_gaps(
            option_table.matches, option_table.options, order, length, width, glue
        )
        max_pop_limit = max(settings.pop_limit, settings.glue_pop_limit)
        span_count = int(np.count_nonzero(np.diff(cell_offsets)))
        max_pop_count = span_count * settings.pop_limit + (length + 1) * settings.glue_pop_limit + 1
        cube_count = len(option_table.matches) + width
        pruning = (settings.beam, settings.outside_weight, glue)
        chart = Chart(
            np.array([(*pruning, settings.pop_limit, settings.glue_pop_limit, 0, 0)], PRUNING),
            np.zeros(len(marginal_gaps), CELL),
            get_buffer("items", max_pop_count, ITEM),
            get_buffer("edges", max_pop_count, EDGE),
            create_boundaries(self._buffers, length),
            get_buffer("cubes", cube_count, CUBE),
            get_buffer("candidates", cube_count + 3 * max_pop_limit, CANDIDATE),
            create_bucket_queue(self._buffers, cube_count + 3 * max_pop_limit),
            get_buffer("heap", max_pop_limit + 1, np.int64),
            get_buffer("new_items", max_pop_limit, ITEM),
            get_buffer("recombination_table", 2 << max_pop_limit.bit_length(), RECOMBINATION_ENTRY),
        )
        rankings = PrefixRankings(
            get_buffer("cache", RANKING_CACHE_SIZE, RANKING),
            get_buffer("rankings", _RANKING_ENTRIES_PER_POP * settings.glue_pop_limit, np.int64),
            np.zeros(1, np.int64),
            get_buffer("ranking_heap", settings.glue_pop_limit + 1, np.int64),
        )
        root, edge_count = lm.run(
            fill_chart, option_table, chart, rankings, order, cell_offsets, marginal_gaps, width
        )
        return Forest(chart.edges[:edge_count], root)

    def search_forced(
        self, task: SearchTask, options: Sequence[ForcedOption], start: int, end: int | None
    ) -> Forest:
        """Return all derivations of a given translation. See `ForcedDecoder`."""
        return parse_target(options, len(task.option_table.tokens), task.weights[0], start, end)

    def features(self, task: SearchTask, derivations: Derivations) -> NDArray:
        """Return float64[derivation, 1]: the number of glue rule applications."""
        return derivations.concatenation_counts[:, None]
