"""Lexical weighting: scores of a rule from the translation probabilities of its words."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, no_allocation_kernel
from namt_core.lexicon import Lexicon
from namt_core.search.hashing import extend_hash, hash_to_slot, next_slot
from namt_core.search.rule_table import MAX_SOURCE_SYMBOLS
from namt_core.vocabulary import FIRST_TYPE, FIRST_WORD, UNKNOWN
from namt_plugins.grammars.extraction.rule_materialization import RuleSymbols

FORWARD, BACKWARD = 0, 1
MODEL1, LINKED = 0, 1
MIN_PROBABILITY = 1e-7
"""Lower bound on the probability of one word."""

_ENTRY = np.dtype([("pair", np.int64), ("forward", np.float32), ("backward", np.float32)])
_SUMS = np.dtype([(name, np.float64) for name in ("null", "total", "words", "linked", "links")])
"""Per-word accumulators: P(word | NULL); the probability sum and the count over all words of the
other side; and the same over the linked words.
"""


class WordTables(NamedTuple):
    """Word translation probabilities, indexed for the scoring kernel."""

    pairs: NDArray
    """An open-addressing hash table of `_ENTRY`. A name type translates to itself."""
    source_null: NDArray
    """float32[source_vocabulary_size]: P(word | NULL). `target_null` is its counterpart."""
    target_null: NDArray


def index_lexicon(lexicon: Lexicon) -> WordTables:
    """Build the lookup tables for `lexicon`."""
    types = np.arange(FIRST_TYPE, FIRST_WORD)
    ones = np.ones(len(types), np.float32)
    table = np.zeros(3 * (len(lexicon.pairs) + len(types)), _ENTRY)
    _insert_pairs(table, lexicon.pairs, lexicon.forward, lexicon.backward)
    _insert_pairs(table, types << 32 | types, ones, ones)
    source, target = lexicon.pairs >> 32, lexicon.pairs & 0xFFFFFFFF
    source_null = np.zeros(len(lexicon.source_vocabulary), np.float32)
    source_null[source[target == UNKNOWN]] = lexicon.backward[target == UNKNOWN]
    target_null = np.zeros(len(lexicon.target_vocabulary), np.float32)
    target_null[target[source == UNKNOWN]] = lexicon.forward[source == UNKNOWN]
    return WordTables(table, source_null, target_null)


@inline
def _find_slot(table: NDArray, source: int, target: int) -> int:
    """Return the slot of the word pair, or an empty slot, whose probabilities are 0."""
    pair = source << 32 | target
    slot = hash_to_slot(extend_hash(0, pair), len(table))
    while table[slot].pair != 0 and table[slot].pair != pair:
        slot = next_slot(slot, len(table))
    return slot


@no_allocation_kernel
def _insert_pairs(table: NDArray, pairs: NDArray, forward: NDArray, backward: NDArray) -> None:
    for index, pair in enumerate(pairs):
        entry = table[_find_slot(table, pair >> 32, pair & 0xFFFFFFFF)]
        entry.pair, entry.forward, entry.backward = pair, forward[index], backward[index]


def compute_lexical_scores(rules: RuleSymbols, words: WordTables) -> NDArray:
    """Return float32 log-probabilities: [rule, FORWARD or BACKWARD, MODEL1 or LINKED]."""
    products = np.ones((rules.sources.size, 2, 2))
    _multiply_probabilities(products, rules, words, np.empty(MAX_SOURCE_SYMBOLS + 1, _SUMS))
    return np.log(products, out=products).astype(np.float32)


@no_allocation_kernel
def _multiply_probabilities(
    products: NDArray, rules: RuleSymbols, words: WordTables, sums: NDArray
) -> None:
    """Fill `products`. `sums` has an entry per source symbol, then one for a target word."""
    sources, targets, forward = rules.sources, rules.targets, sums[MAX_SOURCE_SYMBOLS]
    for rule in range(len(products)):
        source = sources.values[sources.offsets[rule] : sources.offsets[rule + 1]]
        for index, word in enumerate(source):
            if word >= 0:
                _reset_sums(sums[index], words.source_null[word])
        for position in range(targets.offsets[rule], targets.offsets[rule + 1]):
            if targets.values[position] < 0:
                continue
            _reset_sums(forward, words.target_null[targets.values[position]])
            for index, word in enumerate(source):
                if word >= 0:
                    entry = words.pairs[_find_slot(words.pairs, word, targets.values[position])]
                    _add_probability(forward, entry.forward, rules.links[position] >> index & 1)
                    _add_probability(
                        sums[index], entry.backward, rules.links[position] >> index & 1
                    )
            _apply_sums(forward, products[rule, FORWARD])
        for index, word in enumerate(source):
            if word >= 0:
                _apply_sums(sums[index], products[rule, BACKWARD])


@inline
def _reset_sums(sums: Any, null_probability: float) -> None:
    sums.null, sums.total, sums.words = null_probability, null_probability, 1
    sums.linked, sums.links = 0, 0


@inline
def _add_probability(sums: Any, probability: float, is_linked: int) -> None:
    sums.total += probability
    sums.words += 1
    sums.linked += probability * is_linked
    sums.links += is_linked


@inline
def _apply_sums(sums: Any, products: NDArray) -> None:
    """Model 1 averages over all opposite words and NULL, Koehn's weight over linked words."""
    products[MODEL1] *= max(sums.total / sums.words, MIN_PROBABILITY)
    products[LINKED] *= max(sums.linked / sums.links if sums.links else sums.null, MIN_PROBABILITY)
