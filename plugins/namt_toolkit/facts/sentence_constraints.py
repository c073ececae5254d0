"""Removes the rule applications that change a fact only in the context of their sentence."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.ragged import compute_offsets
from namt_core.search.rule_table import FIRST_GAP, SECOND_GAP
from namt_core.search.task import NONE
from namt_toolkit.facts.rule_filter import RuleFilter
from namt_toolkit.facts.word_flags import CLAUSE_PUNCTUATION


def filter_matches(
    rule_filter: RuleFilter, words: Sequence[str], word_ids: NDArray, matches: NDArray
) -> NDArray:
    """Return `matches` without those that could apply a negator or casualty word to other text.

    Args:
        rule_filter: Supplies the word classes.
        words: The source words.
        word_ids: Their ids in the rule table, or NONE.
        matches: MATCH records.
    """
    is_casualty = rule_filter.find_casualty_words(word_ids)
    is_fact = is_casualty | rule_filter.find_negators(word_ids)
    if not is_fact.any():
        return matches
    # Both bounds of an absent gap are NONE, which indexes the last entry of each array below.
    gap_starts, gap_ends = matches["gaps"][:, :, 0], matches["gaps"][:, :, 1]

    def count_in_gaps(prefix_counts: NDArray) -> NDArray:
        return (prefix_counts[gap_ends] - prefix_counts[gap_starts]).sum(axis=1)

    fact_counts = compute_offsets(is_fact)
    span_counts = fact_counts[matches["end"]] - fact_counts[matches["start"]]
    translates_fact = span_counts > count_in_gaps(fact_counts)
    is_barrier = is_casualty | [word in CLAUSE_PUNCTUATION for word in words]
    is_unsafe = translates_fact & (count_in_gaps(compute_offsets(is_barrier)) > 0)
    bound_negators = rule_filter.source.bound_negators
    follows_negator = np.array([False, *(word in bound_negators for word in words), False])
    return matches[~(is_unsafe | follows_negator[gap_ends].any(axis=1))]


def find_unsafe_inversions(
    rule_filter: RuleFilter, words: Sequence[str], word_ids: NDArray, brackets: NDArray
) -> NDArray:
    """Return bool[len(brackets)]: whether each BRACKET record could change a fact.

    An inversion could if it moves a negator or casualty word, moves words to another clause, or
    splits a change from its amount. The other arguments are as for `filter_matches`.
    """
    start, middle, end = brackets["start"], brackets["middle"], brackets["end"]
    is_fact = rule_filter.find_casualty_words(word_ids) | rule_filter.find_negators(word_ids)
    barrier_counts = compute_offsets(is_fact | [word in CLAUSE_PUNCTUATION for word in words])
    is_unsafe = barrier_counts[end] > barrier_counts[start]
    for context in _iter_amount_contexts(rule_filter, words):
        for boundary in (start, middle, end):
            is_unsafe |= (context.start < boundary) & (boundary <= context.end)
    return is_unsafe & brackets["is_inverted"]


def has_constraints(rule_filter: RuleFilter, words: Sequence[str], word_ids: NDArray) -> bool:
    """Return whether a function of this module may remove anything for the source `words`."""
    is_fact = rule_filter.find_casualty_words(word_ids) | rule_filter.find_negators(word_ids)
    has_context = any(_iter_amount_contexts(rule_filter, words))
    return bool(is_fact.any() or has_context or _find_non_comparatives(rule_filter, words))


class _AmountContext(NamedTuple):
    """The tokens [start, end) from a verb of change up to its amount."""

    start: int
    end: int
    wrong_preposition: int
    """The target word id that would change the meaning of the amount."""


def _iter_amount_contexts(
    rule_filter: RuleFilter, words: Sequence[str]
) -> Iterator[_AmountContext]:
    """Yield the contexts among the source `words`, once for each wrong preposition."""
    text, ids = " ".join(words), rule_filter.rules.target_vocabulary.ids
    for role, pattern in rule_filter.source.amount_contexts.items():
        for match in re.finditer(pattern, text):
            start, end = (text.count(" ", 0, offset) for offset in match.span())
            for other_role, word in rule_filter.target.amount_prepositions.items():
                if other_role != role and word in ids:
                    yield _AmountContext(start, end, ids[word])


def _find_non_comparatives(rule_filter: RuleFilter, words: Sequence[str]) -> list[int]:
    """Return the indices of the negators among `words` that must not become "less than"."""
    if rule_filter.target.comparative_marker not in rule_filter.rules.target_vocabulary:
        return []
    text = " ".join(words) + " "
    matches = re.finditer(rule_filter.source.non_comparative, text)
    return [text.count(" ", 0, match.start()) for match in matches]


def remove_wrong_prepositions(
    rule_filter: RuleFilter, words: Sequence[str], matches: NDArray, options: NDArray
) -> tuple[NDArray, NDArray]:
    """Return the results of `list_options` without the options that misstate an amount.

    Such an option turns "rose by 5" into "rose to 5", or the reverse, or "cannot reach" into
    "less than". A match without remaining options is removed, unless it is a single word, which
    keeps them all.
    """
    contexts = list(_iter_amount_contexts(rule_filter, words))
    negator_indices = _find_non_comparatives(rule_filter, words)
    if not contexts and not negator_indices:
        return matches, options
    match_of_option = options["match"][:-1]
    is_kept = np.ones(len(match_of_option), bool)
    # Per match: the positions at which its first gap, its second gap and the following text start.
    boundaries = np.column_stack([matches["gaps"][:, :, 0], matches["end"]])
    for start, end, preposition in contexts:
        is_adjacent = (
            (start < boundaries) & (boundaries <= end) & (matches["group"] != NONE)[:, None]
        )
        indices = np.flatnonzero(is_adjacent.any(axis=1)[match_of_option])
        targets = rule_filter.rules.targets.take(options["rule"][indices])
        positions = np.flatnonzero(targets.values == preposition)
        rows = targets.row_of_value[positions]
        following = np.append(targets.values, 0)[positions + 1]
        is_last = positions + 1 == targets.offsets[rows + 1]
        precedes = np.column_stack(
            [(following == FIRST_GAP) & ~is_last, (following == SECOND_GAP) & ~is_last, is_last]
        )
        is_wrong = (precedes & is_adjacent[match_of_option[indices[rows]]]).any(axis=1)
        is_kept[indices[rows[is_wrong]]] = False
    for index in negator_indices:
        gaps = matches["gaps"]
        is_in_gap = ((gaps[:, :, 0] <= index) & (index < gaps[:, :, 1])).any(axis=1)
        is_covered = (matches["start"] <= index) & (index < matches["end"]) & ~is_in_gap
        indices = np.flatnonzero((is_covered & (matches["group"] != NONE))[match_of_option])
        targets = rule_filter.rules.targets.take(options["rule"][indices])
        marker = rule_filter.rules.target_vocabulary.ids[rule_filter.target.comparative_marker]
        is_kept[indices[targets.row_of_value[targets.values == marker]]] = False
    is_empty = np.bincount(match_of_option[is_kept], minlength=len(matches)) == 0
    is_kept |= (is_empty & (matches["end"] - matches["start"] == 1))[match_of_option]
    return _select_options(matches, options, is_kept)


def _select_options(
    matches: NDArray, options: NDArray, is_kept: NDArray
) -> tuple[NDArray, NDArray]:
    counts = np.bincount(options["match"][:-1][is_kept], minlength=len(matches))
    matches, counts = matches[counts > 0], counts[counts > 0]
    options = options[np.append(is_kept, True)]  # The last record is scratch space.
    offsets = compute_offsets(counts)
    matches["first_option"], matches["end_option"] = offsets[:-1], offsets[1:]
    options["match"][:-1] = np.repeat(np.arange(len(matches)), counts)
    return matches, options
