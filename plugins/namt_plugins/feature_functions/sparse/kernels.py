"""Kernels for sparse rule features. A name type symbol is treated as a word."""

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, no_allocation_kernel
from namt_core.search.rule_table import FIRST_GAP
from namt_core.sparse.keys import FiringBuffer, emit_firing
from namt_toolkit.sparse.rules import (
    GAP,
    WORDS,
    RuleArrays,
    compute_frequency_bin,
    extend_shape,
    find_rule_group,
    get_row_slice,
)

LEXICAL, FERTILITY, RULE_TYPE, REORDER, SPONTANEOUS, BIGRAM, FREQUENCY = range(7)
TOPIC_WORD, TOPIC_FREQUENCY = range(7, 9)
WORD = 9

SOURCE_SIDE, TARGET_SIDE = range(2)
MAX_FERTILITY = 3


@no_allocation_kernel
def emit_rule_features(
    buffer: FiringBuffer, rules: RuleArrays, rule_ids: NDArray, is_spontaneous: NDArray
) -> None:
    """Emit each rule's features. `is_spontaneous` is a bool array by target word id."""
    group = 0
    for row in range(len(rule_ids)):
        rule = rule_ids[row]
        group = find_rule_group(rules.group_offsets, rule, group)
        source, target_slice = (
            rules.sources.values[get_row_slice(rules.sources, group)],
            get_row_slice(rules.targets, rule),
        )
        target, links = rules.targets.values[target_slice], rules.links[target_slice]
        _emit_source_features(buffer, row, source, target, links)
        _emit_target_features(buffer, row, target, links, is_spontaneous)
        emit_firing(
            buffer, row, RULE_TYPE, _compute_shape(source, False), _compute_shape(target, False), 0
        )
        order = _compute_shape(target, True)
        if order > WORDS:
            emit_firing(buffer, row, REORDER, order, 0, 0)
        emit_firing(buffer, row, FREQUENCY, 0, 0, compute_frequency_bin(rules.counts[rule]))


@no_allocation_kernel
def emit_topic_features(
    buffer: FiringBuffer, rules: RuleArrays, rule_ids: NDArray, topic: int
) -> None:
    """Emit each rule's frequency bin and target words, conjoined with `topic`."""
    for row in range(len(rule_ids)):
        emit_firing(
            buffer,
            row,
            TOPIC_FREQUENCY,
            topic,
            0,
            compute_frequency_bin(rules.counts[rule_ids[row]]),
        )
        for word in rules.targets.values[get_row_slice(rules.targets, rule_ids[row])]:
            if word >= 0:
                emit_firing(buffer, row, TOPIC_WORD, topic, word, 0)


@inline
def _emit_source_features(
    buffer: FiringBuffer, row: int, source: NDArray, target: NDArray, links: NDArray
) -> None:
    for index in range(len(source)):
        if source[index] >= 0:
            fertility = 0
            for target_index in range(len(target)):
                if links[target_index] >> index & 1:
                    fertility += 1
                    emit_firing(buffer, row, LEXICAL, source[index], target[target_index], 0)
            emit_firing(buffer, row, FERTILITY, SOURCE_SIDE, 0, min(fertility, MAX_FERTILITY))


@inline
def _emit_target_features(
    buffer: FiringBuffer, row: int, target: NDArray, links: NDArray, is_spontaneous: NDArray
) -> None:
    for index in range(len(target)):
        word = target[index]
        if word < 0:
            continue
        emit_firing(buffer, row, WORD, word, 0, 0)
        fertility, bits = 0, np.int64(links[index])
        while bits and fertility < MAX_FERTILITY:
            fertility, bits = fertility + 1, bits & (bits - 1)
        emit_firing(buffer, row, FERTILITY, TARGET_SIDE, 0, fertility)
        if fertility == 0 and is_spontaneous[word]:
            emit_firing(buffer, row, SPONTANEOUS, word, 0, 0)
        if index and target[index - 1] >= 0:
            emit_firing(buffer, row, BIGRAM, target[index - 1], word, 0)


@inline
def _compute_shape(symbols: NDArray, number_gaps: bool) -> int:
    """Return the shape of a rule side. With `number_gaps`, the second gap is item `GAP + 1`."""
    shape = 0
    for symbol in symbols:
        gap = GAP + number_gaps * (FIRST_GAP - symbol)
        shape = extend_shape(shape, WORDS if symbol >= 0 else gap)
    return shape
