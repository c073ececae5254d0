"""Kernels for name features. A type is 0 for no name, or 1 + its index in `NAME_TYPES`.

Source names come from the tagger. Target names are words that were part of a name in training.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, internal_kernel, no_allocation_kernel
from namt_core.search.rule_table import FIRST_GAP
from namt_core.sparse.keys import FiringBuffer, emit_firing
from namt_core.vocabulary import FIRST_TYPE
from namt_toolkit.search.options import is_type_symbol
from namt_toolkit.sparse.rules import (
    GAP,
    WORDS,
    RuleArrays,
    compute_frequency_bin,
    extend_shape,
    find_rule_group,
    get_row_slice,
)

DROPPED, UNALIGNED, TO_WORD, FROM_WORD, MATCH, MISMATCH, RULE_TYPE, FREQUENCY = range(8)
PROPOSAL = 8
TYPE_RADIX = 4
"""The first key field of the first six kinds is `source_type * TYPE_RADIX + target_type`."""

TOKEN = np.dtype([("type", np.int32), ("confidence", np.int32), ("name_end", np.int32)])
"""A source token's name annotation.

`confidence` is a 1-based bin, or 0 to disable the conjoined feature. `name_end` is the end index
of the name that contains the token.
"""
PROPOSED_NAME = np.dtype(
    [
        (field, np.int64)
        for field in (
            "row",
            "source_type",
            "target_type",
            "confidence",
            "token_count",
            "word_count",
        )
    ]
)
"""A proposal that translates a name or overlaps a tagged one."""
MAX_LENGTH = 3


@no_allocation_kernel
def emit_rule_features(buffer: FiringBuffer, rules: RuleArrays, rule_ids: NDArray) -> None:
    """Emit `RULE_TYPE` and `FREQUENCY` for each rule that has a name on its target side."""
    group = 0
    for row in range(len(rule_ids)):
        rule = rule_ids[row]
        if not _has_target_name(rules, rule):
            continue
        group = find_rule_group(rules.group_offsets, rule, group)
        source, target = _compute_source_shape(rules, group, rule), 0
        for offset in range(rules.targets.offsets[rule], rules.targets.offsets[rule + 1]):
            target = extend_shape(
                target,
                _get_shape_item(rules.targets.values[offset], _get_target_type(rules, offset)),
            )
        emit_firing(buffer, row, RULE_TYPE, source, target, 0)
        emit_firing(
            buffer, row, FREQUENCY, source, target, compute_frequency_bin(rules.counts[rule])
        )


@no_allocation_kernel
def emit_match_features(
    buffer: FiringBuffer,
    rules: RuleArrays,
    rule_ids: NDArray,
    matches: NDArray,
    match_indices: NDArray,
    tokens: NDArray,
    positions: NDArray,
    topic: int,
) -> None:
    """Emit the name alignment features of each matched rule.

    Args:
        buffer: Receives the firings.
        rules: The rule table.
        rule_ids: Rule of each row, shape (row_count,).
        matches: `MATCH` records.
        match_indices: Index into `matches` of each row, shape (row_count,).
        tokens: `TOKEN` record of each source token.
        positions: Scratch array, int64 of shape (MAX_SOURCE_SYMBOLS,).
        topic: Topic to conjoin with, or -1.
    """
    match_index, name_mask = -1, 0
    for row in range(len(rule_ids)):
        if match_indices[row] != match_index:
            match_index = match_indices[row]
            name_mask = _locate_source_symbols(rules, matches[match_index], tokens, positions)
        if name_mask or _has_target_name(rules, rule_ids[row]):
            _emit_alignment_features(
                buffer, row, rules, rule_ids[row], name_mask, tokens, positions, topic
            )


@no_allocation_kernel
def emit_proposal_features(buffer: FiringBuffer, proposals: NDArray, topic: int) -> None:
    """Emit the features of `PROPOSED_NAME` records, once per target word as for a rule."""
    for proposal in proposals:
        source, target = proposal.source_type, proposal.target_type
        kind = TO_WORD if target == 0 else MATCH if target == source else MISMATCH
        types = source * TYPE_RADIX + target
        for _ in range(proposal.word_count):
            _emit_with_conjunctions(
                buffer,
                proposal.row,
                kind if source else FROM_WORD,
                types,
                proposal.confidence,
                topic,
            )
        if target:
            lengths = min(proposal.token_count, MAX_LENGTH), min(proposal.word_count, MAX_LENGTH)
            emit_firing(buffer, proposal.row, PROPOSAL, target, lengths[0], lengths[1])


@internal_kernel
def _locate_source_symbols(
    rules: RuleArrays, rule_match: Any, tokens: NDArray, positions: NDArray
) -> int:
    """Write each source symbol's token index to `positions`. Return the mask of name symbols."""
    position, name_mask = rule_match.start, 0
    for index, symbol in enumerate(
        rules.sources.values[get_row_slice(rules.sources, rule_match.group)]
    ):
        positions[index] = position
        if symbol < 0:
            position = rule_match.gaps[FIRST_GAP - symbol, 1]
        else:
            name_mask |= (tokens[position].type != 0) << index
            position = max(position + 1, tokens[position].name_end if is_type_symbol(symbol) else 0)
    return name_mask


@internal_kernel
def _emit_alignment_features(
    buffer: FiringBuffer,
    row: int,
    rules: RuleArrays,
    rule: int,
    name_mask: int,
    tokens: NDArray,
    positions: NDArray,
    topic: int,
) -> None:
    """Emit a feature per target word in or aligned to a name, and per dropped name word."""
    dropped = name_mask
    for offset in range(rules.targets.offsets[rule], rules.targets.offsets[rule + 1]):
        links, target = int(np.int64(rules.links[offset])), _get_target_type(rules, offset)
        dropped &= ~links
        if links & name_mask:
            token: Any = tokens[positions[_find_lowest_bit(links & name_mask)]]
            kind = TO_WORD if target == 0 else MATCH if target == token.type else MISMATCH
            _emit_with_conjunctions(
                buffer, row, kind, token.type * TYPE_RADIX + target, token.confidence, topic
            )
        elif target:
            _emit_with_conjunctions(
                buffer, row, FROM_WORD if links else UNALIGNED, target, 0, topic
            )
    while dropped:
        token = tokens[positions[_find_lowest_bit(dropped)]]
        _emit_with_conjunctions(
            buffer, row, DROPPED, token.type * TYPE_RADIX, token.confidence, topic
        )
        dropped &= dropped - 1


@inline
def _emit_with_conjunctions(
    buffer: FiringBuffer, row: int, kind: int, types: int, confidence: int, topic: int
) -> None:
    emit_firing(buffer, row, kind, types, 0, 0)
    if confidence:
        emit_firing(buffer, row, kind, types, 0, confidence)
    if topic >= 0:
        emit_firing(buffer, row, kind, types, 1 + topic, 0)


@inline
def _compute_source_shape(rules: RuleArrays, group: int, rule: int) -> int:
    """Return the source shape. A source word inherits the type of an aligned target word."""
    shape, links = 0, rules.links[get_row_slice(rules.targets, rule)]
    for index, symbol in enumerate(rules.sources.values[get_row_slice(rules.sources, group)]):
        name_type = 0
        for target_index in range(len(links)):
            if name_type == 0 and links[target_index] >> index & 1:
                name_type = _get_target_type(rules, rules.targets.offsets[rule] + target_index)
        shape = extend_shape(shape, _get_shape_item(symbol, name_type))
    return shape


@inline
def _get_shape_item(symbol: int, name_type: int) -> int:
    return GAP if symbol < 0 else GAP + name_type if name_type else WORDS


@inline
def _has_target_name(rules: RuleArrays, rule: int) -> bool:
    type_bits = 0
    for offset in range(rules.targets.offsets[rule], rules.targets.offsets[rule + 1]):
        type_bits |= _get_target_type(rules, offset)
    return type_bits != 0


@inline
def _get_target_type(rules: RuleArrays, offset: int) -> int:
    symbol = rules.targets.values[offset]
    return (
        1 + symbol - FIRST_TYPE
        if is_type_symbol(symbol)
        else int(np.int64(rules.name_types[offset]))
    )


@inline
def _find_lowest_bit(bits: int) -> int:
    index = 0
    while not bits >> index & 1:
        index += 1
    return index
