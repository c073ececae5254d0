"""Forced decoding by synchronous parsing of the source and the target."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from namt_core.search.hypergraph import Forest
from namt_core.search.task import NONE
from namt_toolkit.search.forced import Edge, ForcedOption, ForestBuilder

_Cell = dict[int, dict[int, int]]
"""The nodes of a source span, by target start and target end."""


def parse_target(
    options: Sequence[ForcedOption], length: int, glue: float, start: int, end: int | None
) -> Forest:
    """Return all derivations of `length` source tokens. See `ForcedDecoder.search_forced`."""
    builder = ForestBuilder()
    chart: dict[tuple[int, int], _Cell] = {}
    by_width = sorted(options, key=lambda option: (option.end - option.start, option.start))
    for span, span_options in groupby(by_width, lambda option: (option.start, option.end)):
        incoming: dict[tuple[int, int], list[Edge]] = defaultdict(list)
        for option in span_options:
            cells = [chart.get(gap, {}) for gap in option.gaps]
            if not all(cells):
                continue
            is_inverted = option.gaps != sorted(option.gaps)
            for target_start, ends in option.segments[0].items():
                if cells and cells[0].keys().isdisjoint(ends):
                    continue
                for target_end, tails in _fill_gaps(cells, option, ends, ()):
                    first, second, *_ = (*(tails[::-1] if is_inverted else tails), NONE, NONE)
                    edge = option.score, option.option, first, second
                    builder.add_edge(incoming[target_start, target_end], edge)
        cell = chart[span] = {}
        for (target_start, target_end), edges in incoming.items():
            cell.setdefault(target_start, {})[target_end] = builder.add_node(edges)

    prefixes = [{start: builder.add_node([(0.0, NONE, NONE, NONE)])}]
    for source_end in range(1, length + 1):
        glue_edges: dict[int, list[Edge]] = defaultdict(list)
        for source_start in range(source_end):
            cell = chart.get((source_start, source_end), {})
            for target_start, prefix in prefixes[source_start].items():
                for target_end, node in cell.get(target_start, {}).items():
                    builder.add_edge(glue_edges[target_end], (glue, NONE, prefix, node))
        prefixes.append({key: builder.add_node(edges) for key, edges in glue_edges.items()})
    roots = [node for target_end, node in prefixes[-1].items() if end in (None, target_end)]
    return builder.build_forest([(0.0, NONE, node, NONE) for node in roots])


def _fill_gaps(
    cells: list[_Cell],
    option: ForcedOption,
    positions: set[int],
    tails: tuple[int, ...],
) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Yield the target end and the nodes, in target order, for each way to fill the next gaps."""
    for position in positions:
        if len(tails) == len(option.gaps):
            yield position, tails
            continue
        for gap_end, node in cells[len(tails)].get(position, {}).items():
            if ends := option.segments[len(tails) + 1].get(gap_end):
                yield from _fill_gaps(cells, option, ends, (*tails, node))
