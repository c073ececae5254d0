"""The target sides of translation options, and their cached LM states."""

from typing import Any

import numpy as np

from namt_core.jit import inline, internal_kernel
from namt_core.search.hashing import extend_hash
from namt_core.search.rule_table import SECOND_GAP
from namt_core.search.task import NONE, TranslationOptions
from namt_core.vocabulary import FIRST_TYPE, FIRST_WORD
from namt_toolkit.kernels.intrinsics import prefetch_item
from namt_toolkit.lm.chart_state import EMPTY_LEFT_STATE, append_word
from namt_toolkit.lm.query_cache import LmQueryCache
from namt_toolkit.lm.word_scoring import NO_CONTEXT

SYMBOL = np.dtype([("word", np.int32), ("links", np.int32), ("proposal", np.int32)])
"""A target word or gap, with its alignment bitmask or the proposal that it came from."""


@inline
def is_type_symbol(symbol: int) -> bool:
    """Return whether `symbol` is the id of a name type."""
    return FIRST_TYPE <= symbol < FIRST_WORD


@inline
def get_word_key(option_table: TranslationOptions, word: int) -> int:
    """Return the LM key of a target word id, which may be local to the sentence."""
    vocabulary_size = len(option_table.keys)
    return (
        option_table.keys[word]
        if word < vocabulary_size
        else option_table.local_keys[word - vocabulary_size]
    )


@internal_kernel
def write_target_symbols(option_table: TranslationOptions, option: Any) -> int:
    """Write the option's target side to `option_table.symbols`, and return its length."""
    if option.rule == NONE:
        return _write_proposal(option_table, option.first_filler, 0)
    length, targets = 0, option_table.targets
    for offset in range(targets.offsets[option.rule], targets.offsets[option.rule + 1]):
        if is_type_symbol(targets.values[offset]):
            length = _write_proposal(
                option_table, _get_filler(option_table, option, option_table.links[offset]), length
            )
        else:
            symbol = option_table.symbols[length]
            symbol.word, symbol.links, symbol.proposal = (
                targets.values[offset],
                option_table.links[offset],
                NONE,
            )
            length += 1
    return length


@inline
def _get_filler(option_table: TranslationOptions, option: Any, links: int) -> int:
    """Return the proposal that fills the source type symbol in the bitmask `links`."""
    first = option_table.sources.offsets[option_table.matches[option.match].group]
    position = 0
    while not is_type_symbol(option_table.sources.values[first + position]):
        position += 1
    return option.first_filler if links >> position & 1 else option.second_filler


@inline
def _write_proposal(option_table: TranslationOptions, proposal: int, length: int) -> int:
    words = option_table.proposal_words
    for offset in range(words.offsets[proposal], words.offsets[proposal + 1]):
        symbol = option_table.symbols[length]
        symbol.word, symbol.links, symbol.proposal = words.values[offset], 0, proposal
        length += 1
    return length


@inline
def prefetch_rule_states(lm: LmQueryCache, option: Any) -> None:
    """Prefetch the cache entry that `get_rule_states` will read."""
    prefetch_item(lm.rule_states, extend_hash(1, option.rule) & (len(lm.rule_states) - 1))


@inline
def get_rule_states(lm: LmQueryCache, option_table: TranslationOptions, option: Any) -> Any:
    """Return the option's `RULE_STATES` record, which is valid until the next call."""
    key = extend_hash(1, option.rule)
    if option.first_filler != NONE:
        key = extend_hash(key, option_table.proposals[option.first_filler].key)
        if option.second_filler != NONE:
            key = extend_hash(key, option_table.proposals[option.second_filler].key)
    rule_states = lm.rule_states[key & (len(lm.rule_states) - 1)]
    if rule_states.key != key:
        rule_states.key = key
        _compute_rule_states(lm, option_table, option, rule_states)
    return rule_states


@internal_kernel
def _compute_rule_states(
    lm: LmQueryCache, option_table: TranslationOptions, option: Any, rule_states: Any
) -> None:
    for segment in range(3):
        rule_states.left[segment], rule_states.right[segment] = EMPTY_LEFT_STATE, NO_CONTEXT
    segment, total, rule_states.swapped = 0, 0.0, False
    for symbol in option_table.symbols[: write_target_symbols(option_table, option)]:
        if symbol.word < 0:
            rule_states.swapped |= segment == 0 and symbol.word == SECOND_GAP
            segment += 1
        else:
            left, right = rule_states.left[segment], rule_states.right[segment]
            score, rule_states.left[segment], rule_states.right[segment] = append_word(
                lm, left, right, get_word_key(option_table, symbol.word)
            )
            total += score
    rule_states.score = total
