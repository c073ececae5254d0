"""Reads the words, links and options of derivations out of a forest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, no_allocation_kernel
from namt_core.ragged import Ragged
from namt_core.search.hypergraph import Derivations, Forest
from namt_core.search.rule_table import FIRST_GAP
from namt_core.search.task import NONE, TranslationOptions
from namt_toolkit.search.kbest import extract_kbest
from namt_toolkit.search.options import is_type_symbol, write_target_symbols

_WORDS, _LINKS, _OPTIONS, _PROPOSALS = range(4)
_FRAME = np.dtype([("derivation", np.int32), ("position", np.int32)])


def read_derivations(
    forest: Forest, option_table: TranslationOptions, nbest_size: int
) -> Derivations:
    """Return up to `nbest_size` derivations with distinct translations, by descending score."""
    records, roots = extract_kbest(forest, option_table, nbest_size)
    capacity = len(roots) * (2 * len(option_table.tokens) + 8)
    offsets = np.zeros((4, len(roots) + 1), np.int64)
    concatenation_counts = np.zeros(len(roots))
    stack = np.empty(len(records), _FRAME)
    while True:
        words, options = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
        links, proposals = np.empty((capacity, 2), np.int32), np.empty((capacity, 3), np.int32)
        outputs = (words, links, options, proposals)
        _trace_derivations(
            forest.edges,
            records,
            roots,
            option_table,
            stack,
            *outputs,
            offsets,
            concatenation_counts,
        )
        required_capacity = int(offsets[:, -1].max())
        if required_capacity <= capacity:
            break
        capacity = required_capacity
    word_rows, link_rows, option_rows, proposal_rows = (
        Ragged(values[: ends[-1]], ends) for values, ends in zip(outputs, offsets, strict=True)
    )
    scores = records["score"][roots]
    return Derivations(
        scores, word_rows, link_rows, option_rows, proposal_rows, concatenation_counts
    )


@inline
def _allocate_row(counts: NDArray, output: int, capacity: int) -> int:
    """Return the next row of an output. Rows beyond `capacity` are counted, but not retained."""
    counts[output] += 1
    return min(counts[output], capacity) - 1


@no_allocation_kernel
def _trace_derivations(
    edges: NDArray,
    records: NDArray,
    roots: NDArray,
    option_table: TranslationOptions,
    stack: NDArray,
    words: NDArray,
    links: NDArray,
    options: NDArray,
    proposals: NDArray,
    offsets: NDArray,
    concatenation_counts: NDArray,
) -> None:
    """Traverse each root depth first and fill the outputs; `offsets` is int64[4, roots + 1]."""
    capacity = len(words)
    for rank in range(len(roots)):
        counts = offsets[:, rank + 1]
        for output in range(4):
            counts[output] = offsets[output, rank]
        stack[0].derivation, stack[0].position, depth, concatenation_counts[rank] = (
            roots[rank],
            0,
            1,
            0,
        )
        while depth:
            frame = stack[depth - 1]
            record = records[frame.derivation]
            option = edges[record.edge].option
            if option == NONE:
                depth -= 1
                concatenation_counts[rank] += record.second != NONE
                for child in (record.second, record.first):
                    if child != NONE:
                        stack[depth].derivation, stack[depth].position = child, 0
                        depth += 1
                continue
            if frame.position == 0:
                options[_allocate_row(counts, _OPTIONS, capacity)] = option
            length, symbols = (
                write_target_symbols(option_table, option_table.options[option]),
                option_table.symbols,
            )
            while frame.position < length and symbols[frame.position].word >= 0:
                symbol, position = symbols[frame.position], counts[_WORDS] - offsets[_WORDS, rank]
                words[_allocate_row(counts, _WORDS, capacity)] = symbol.word
                _write_links(
                    option_table, option_table.options[option], symbol, position, links, counts
                )
                if symbol.proposal != NONE:
                    if (
                        frame.position == 0
                        or symbols[frame.position - 1].proposal != symbol.proposal
                    ):
                        row = _allocate_row(counts, _PROPOSALS, capacity)
                        proposals[row, 0], proposals[row, 1] = symbol.proposal, position
                    proposals[min(counts[_PROPOSALS], capacity) - 1, 2] = position + 1
                frame.position += 1
            if frame.position == length:
                depth -= 1
            else:
                is_first = symbols[frame.position].word == FIRST_GAP
                stack[depth].derivation = record.first if is_first else record.second
                stack[depth].position = 0
                frame.position += 1
                depth += 1


@inline
def _write_links(
    option_table: TranslationOptions,
    option: Any,
    symbol: Any,
    position: int,
    links: NDArray,
    counts: NDArray,
) -> None:
    if symbol.proposal != NONE:
        proposal = option_table.proposals[symbol.proposal]
        for token in range(proposal.start, proposal.end):
            row = _allocate_row(counts, _LINKS, len(links))
            links[row, 0], links[row, 1] = token, position
        return
    match, sources = option_table.matches[option.match], option_table.sources
    first, token = sources.offsets[match.group], match.start
    for source_position in range(sources.offsets[match.group + 1] - first):
        source = sources.values[first + source_position]
        if source < 0:
            token = match.gaps[FIRST_GAP - source, 1]
        elif is_type_symbol(source):
            token = option_table.slots[option_table.tokens[token].slot].end
        else:
            if symbol.links >> source_position & 1:
                row = _allocate_row(counts, _LINKS, len(links))
                links[row, 0], links[row, 1] = token, position
            token += 1
