"""Recovers the symbols, links and name types of rules from their instances."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, kernel, no_allocation_kernel
from namt_core.ragged import Ragged, compute_offsets
from namt_core.search.hashing import extend_hash
from namt_core.search.rule_table import FIRST_GAP, MAX_SOURCE_SYMBOLS, SECOND_GAP
from namt_plugins.grammars.extraction.aligned_text import AlignedText


class RuleSymbols(NamedTuple):
    """Rule sides, links and name types as in `RuleTable`, but with a source side per rule."""

    sources: Ragged
    targets: Ragged
    links: NDArray
    name_types: NDArray

    def take(self, rules: NDArray, source_rows: NDArray) -> "RuleSymbols":
        """Return the target sides of the rows `rules` and the source sides of `source_rows`."""
        selection = _allocate_symbols(
            self.sources.lengths[source_rows], self.targets.lengths[rules]
        )
        _copy_rules(self, rules, source_rows, selection)
        return selection


def _allocate_symbols(*lengths: NDArray) -> RuleSymbols:
    sources, targets = (
        Ragged(np.empty(offsets[-1], np.int32), offsets)
        for offsets in map(compute_offsets, lengths)
    )
    size = len(targets.values)
    return RuleSymbols(sources, targets, np.zeros(size, np.uint16), np.zeros(size, np.uint8))


@no_allocation_kernel
def _copy_rules(
    rule_symbols: RuleSymbols, rules: NDArray, source_rows: NDArray, selection: RuleSymbols
) -> None:
    size = 0
    for rule in source_rows:
        for position in range(
            rule_symbols.sources.offsets[rule], rule_symbols.sources.offsets[rule + 1]
        ):
            selection.sources.values[size] = rule_symbols.sources.values[position]
            size += 1
    size = 0
    for rule in rules:
        for position in range(
            rule_symbols.targets.offsets[rule], rule_symbols.targets.offsets[rule + 1]
        ):
            selection.targets.values[size] = rule_symbols.targets.values[position]
            selection.links[size], selection.name_types[size] = (
                rule_symbols.links[position],
                rule_symbols.name_types[position],
            )
            size += 1


def has_gaps(instances: NDArray) -> NDArray:
    """Return bool[len(instances)]: whether each `INSTANCE` has a gap."""
    return instances["source_boundaries"][:, 1] > instances["source_boundaries"][:, 0]


def materialize_rules(instances: NDArray, text: AlignedText) -> RuleSymbols:
    """Look up the symbols, links and name types of `instances` in `text`."""
    rule_symbols = _allocate_symbols(
        _count_symbols(instances["source_boundaries"]),
        _count_symbols(instances["target_boundaries"]),
    )
    _fill_symbols(rule_symbols, instances, text, np.empty((2, MAX_SOURCE_SYMBOLS), np.int64))
    return rule_symbols


def _count_symbols(boundaries: NDArray) -> NDArray:
    left, right = boundaries[:, 1] - boundaries[:, 0], boundaries[:, 3] - boundaries[:, 2]
    return boundaries[:, 4] - left - right + (left > 0) + (right > 0)


@inline
def _write_side(
    symbols: NDArray, words: NDArray, boundaries: NDArray, swapped: bool, symbol_indices: NDArray
) -> None:
    """Fill `symbols`, and `symbol_indices` with each word's symbol index (-1 inside a gap)."""
    size = 0
    for position in range(boundaries[4]):
        symbol_indices[position] = -1
        if position == boundaries[0] or position == boundaries[2]:
            symbols[size] = FIRST_GAP if (position == boundaries[0]) != swapped else SECOND_GAP
        elif boundaries[0] < position < boundaries[1] or boundaries[2] < position < boundaries[3]:
            continue
        else:
            symbols[size], symbol_indices[position] = words[position], size
        size += 1


@no_allocation_kernel
def _fill_symbols(
    rule_symbols: RuleSymbols, instances: NDArray, text: AlignedText, scratch: NDArray
) -> None:
    source_symbol, target_symbol = scratch[0], scratch[1]
    for rule in range(len(instances)):
        instance, first = instances[rule], rule_symbols.targets.offsets[rule]
        source_tokens = text.source.words.offsets[instance.pair] + instance.source_start
        target_tokens = text.target.words.offsets[instance.pair] + instance.target_start
        symbols = rule_symbols.sources.values[rule_symbols.sources.offsets[rule] :]
        words = text.source.words.values[source_tokens:]
        _write_side(symbols, words, instance.source_boundaries, False, source_symbol)
        symbols, words = (
            rule_symbols.targets.values[first:],
            text.target.words.values[target_tokens:],
        )
        _write_side(symbols, words, instance.target_boundaries, instance.swapped, target_symbol)
        for position in range(instance.target_boundaries[4]):
            if target_symbol[position] >= 0:
                rule_symbols.name_types[first + target_symbol[position]] = text.name_types[
                    target_tokens + position
                ]
        for link in range(text.links.offsets[instance.pair], text.links.offsets[instance.pair + 1]):
            position = text.links.values[link, 0] - instance.source_start
            if position >= instance.source_boundaries[4]:
                break
            if position >= 0 and source_symbol[position] >= 0:
                target_index = target_symbol[text.links.values[link, 1] - instance.target_start]
                rule_symbols.links[first + target_index] |= 1 << source_symbol[position]


@kernel
def compute_variant_keys(rule_symbols: RuleSymbols, rules: NDArray) -> NDArray:
    """Return int64[len(rules)]: a hash of each instance's rule id, links and name types."""
    keys = np.empty(len(rules), np.int64)
    for index in range(len(rules)):
        hashed = extend_hash(0, rules[index])
        for position in range(
            rule_symbols.targets.offsets[index], rule_symbols.targets.offsets[index + 1]
        ):
            hashed = extend_hash(
                hashed, rule_symbols.links[position] * 256 + rule_symbols.name_types[position]
            )
        keys[index] = hashed
    return keys
