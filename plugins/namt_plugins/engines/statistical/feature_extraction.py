"""The feature values of derivations. Search keeps only their weighted sum."""

import numpy as np
from numpy.typing import NDArray

from namt_core.batches import Firings, MatchBatch
from namt_core.ragged import Ragged, compute_offsets
from namt_core.search.task import NONE, TranslationOptions
from namt_core.vocabulary import FIRST_WORD
from namt_core.weights import LENGTH
from namt_toolkit.search.feature_set import FeatureSet


def compute_option_features(
    features: FeatureSet, options: NDArray, rule_batch: MatchBatch, proposal_features: NDArray
) -> tuple[NDArray, dict[str, Firings]]:
    """Return float64[option, dense feature] and the sparse firings, without LM features.

    The `options` with a stored rule must come first, and correspond to the rows of `rule_batch`.
    """
    values, rules = np.zeros((len(options), len(features.names))), rule_batch.rules
    rule_values = values[: len(rule_batch)]
    rule_values[:, : len(rules.table.weights)] = rules.table.features[rules.ids]
    is_word = rules.target.values >= FIRST_WORD
    rule_values[:, features.columns[LENGTH]] = np.bincount(
        rules.target.row_of_value, is_word, len(rules)
    )
    firings = features.explain(rule_batch, rule_values) if len(rule_batch) else {}
    for filler in (options["first_filler"], options["second_filler"]):
        values[filler != NONE] += proposal_features[filler[filler != NONE]]
    return values, firings


def sum_by_derivation(
    values: NDArray, firings: dict[str, Firings], uses: Ragged
) -> tuple[NDArray, dict[str, Firings]]:
    """Sum option features per derivation. `uses` has a nonempty row of options for each."""
    sparse, row_of_use = {}, uses.row_of_value
    for name, (rows, keys, firing_values) in firings.items():
        offsets = compute_offsets(np.bincount(rows, minlength=len(values)))
        used = Ragged(np.argsort(rows, kind="stable"), offsets).take(uses.values)
        derivations = np.repeat(row_of_use, used.lengths)
        sparse[name] = Firings(derivations, keys[used.values], firing_values[used.values])
    return np.add.reduceat(values[uses.values], uses.offsets[:-1], axis=0), sparse


def get_word_keys(option_table: TranslationOptions, words: Ragged) -> Ragged:
    """Map rows of target word ids to rows of int64 LM keys."""
    ids, vocabulary_size = words.values, len(option_table.keys)
    is_local = ids >= vocabulary_size
    keys = option_table.keys[np.where(is_local, 0, ids)]
    keys[is_local] = option_table.local_keys[ids[is_local] - vocabulary_size]
    return Ragged(keys, words.offsets)
