"""Scores rules lazily, and lists each match's translation options by descending estimate."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, kernel, no_allocation_kernel
from namt_core.ragged import Ragged
from namt_core.search.task import MATCH, NONE, OPTION, TranslationOptions
from namt_toolkit.kernels.intrinsics import prefetch_item
from namt_toolkit.lm.query_cache import LmQueryCache
from namt_toolkit.lm.word_scoring import NO_CONTEXT, score_word
from namt_toolkit.search.options import get_rule_states, is_type_symbol
from namt_toolkit.search.rule_features import read_feature

RANKED = np.dtype([("estimate", np.float32), ("score", np.float32), ("rule", np.int32)])
GROUP = np.dtype([("first", np.int32), ("end", np.int32), ("max_target_length", np.int32)])
"""A ranked group's range of `Ranking.rules`, and the length of its longest target side."""

_PREFETCH_DISTANCE = 3


class Ranking(NamedTuple):
    """Each group's rules by descending estimate, under one weight vector.

    Groups are appended on demand, so only matched groups use physical memory. Threads share a
    ranking, and must hold a lock around `find_unranked_groups` and `store_ranking`.
    """

    group_offsets: NDArray
    group_indices: NDArray
    """For each group of the table, its index in `groups`, or 0 until it is ranked."""
    groups: NDArray
    rules: NDArray
    group_count: NDArray
    """int64[1]: the last index of `groups` in use. Index 0 is a sentinel."""


def create_ranking(group_offsets: NDArray) -> Ranking:
    """Return an empty ranking for a table with these `RuleTable.group_offsets`."""
    return Ranking(
        group_offsets,
        np.zeros(len(group_offsets), np.int32),
        np.zeros(len(group_offsets), GROUP),
        np.empty(group_offsets[-1], RANKED),
        np.zeros(1, np.int64),
    )


@kernel
def find_unranked_groups(ranking: Ranking, matches: NDArray) -> tuple[NDArray, NDArray]:
    """Return the int64 ids of the matched groups that are not ranked, and of their rules."""
    groups, count, rule_count = np.empty(len(matches), np.int64), 0, 0
    recent = np.full(4096, NONE, np.int32)
    for match in matches:
        # A duplicate that `recent` misses is scored twice, which is harmless.
        if ranking.group_indices[match.group] == 0 and recent[match.group & 4095] != match.group:
            recent[match.group & 4095] = groups[count] = match.group
            count += 1
            rule_count += (
                ranking.group_offsets[match.group + 1] - ranking.group_offsets[match.group]
            )
    rule_ids, offset = np.empty(rule_count, np.int64), 0
    for group in groups[:count]:
        for rule in range(ranking.group_offsets[group], ranking.group_offsets[group + 1]):
            rule_ids[offset] = rule
            offset += 1
    return groups[:count], rule_ids


@no_allocation_kernel
def score_rules(
    lm: LmQueryCache,
    rule_ids: NDArray,
    targets: Ragged,
    keys: NDArray,
    features: tuple[NDArray, NDArray],
    weights: NDArray,
    length_weight: float,
    scored: NDArray,
) -> None:
    """Compute the score and the context-free estimate of each rule in `rule_ids`.

    Args:
        lm: The query cache.
        rule_ids: int64[rule_count].
        targets: `RuleTable.targets`.
        keys: int64 LM keys of the target vocabulary.
        features: The result of `get_feature_arrays`.
        weights: float64, one per column of `features`.
        length_weight: The weight of the word penalty.
        scored: RANKED[rule_count] output.
    """
    for index, rule in enumerate(rule_ids):
        _prefetch_rules(rule_ids, index, targets, keys, features[0])
        score, lm_score, context, begins_segment = 0.0, 0.0, NO_CONTEXT, True
        for column in range(len(weights)):
            score += weights[column] * read_feature(features, rule, column)
        for symbol in targets.values[targets.offsets[rule] : targets.offsets[rule + 1]]:
            if symbol < 0:
                context, begins_segment = NO_CONTEXT, True
            else:
                word_score, context, extends_left = score_word(lm, context, keys[symbol])
                lm_score += word_score + lm.status[0].rest_cost * (begins_segment and extends_left)
                begins_segment = False
                score += 0.0 if is_type_symbol(symbol) else length_weight
        entry = scored[index]
        entry.rule, entry.score, entry.estimate = rule, score, score + lm_score


@inline
def _prefetch_rules(
    rule_ids: NDArray, index: int, targets: Ragged, keys: NDArray, matrix: NDArray
) -> None:
    """Prefetch for the rules after `index`, in three stages that each read the previous one's."""
    if index + 4 * _PREFETCH_DISTANCE < len(rule_ids):
        rule = rule_ids[index + 4 * _PREFETCH_DISTANCE]
        prefetch_item(targets.offsets, rule)
        prefetch_item(matrix, rule * matrix.shape[1])
        prefetch_item(targets.values, targets.offsets[rule_ids[index + 2 * _PREFETCH_DISTANCE]])
        rule = rule_ids[index + _PREFETCH_DISTANCE]
        for offset in range(targets.offsets[rule], targets.offsets[rule + 1]):
            prefetch_item(keys, targets.values[offset])


@inline
def _sort_by_estimate(records: NDArray, first: int, end: int, scratch_index: int) -> None:
    """Insertion-sort a short, nearly sorted range. `records[scratch_index]` is overwritten."""
    for index in range(first + 1, end):
        if records[index].estimate > records[index - 1].estimate:
            records[scratch_index] = records[index]
            position = index
            while (
                position > first
                and records[position - 1].estimate < records[scratch_index].estimate
            ):
                records[position] = records[position - 1]
                position -= 1
            records[position] = records[scratch_index]


@no_allocation_kernel
def store_ranking(ranking: Ranking, groups: NDArray, scored: NDArray, offsets: NDArray) -> None:
    """Sort and append the rules of each of `groups` that is not ranked yet.

    `scored` is the output of `score_rules` plus one scratch record. A record whose `rule` is NONE
    is skipped. `offsets` is `RuleTable.targets.offsets`.
    """
    end = 0
    for group in groups:
        first, end = end, end + ranking.group_offsets[group + 1] - ranking.group_offsets[group]
        if ranking.group_indices[group]:
            continue
        _sort_by_estimate(scored, first, end, len(scored) - 1)
        position = ranking.group_count[0] = ranking.group_count[0] + 1
        stored_group = ranking.groups[position]
        stored_group.first = stored_group.end = ranking.groups[position - 1].end
        for offset in range(first, end):
            rule = scored[offset].rule
            if rule == NONE:
                continue
            ranking.rules[stored_group.end] = scored[offset]
            stored_group.max_target_length = max(
                stored_group.max_target_length, offsets[rule + 1] - offsets[rule]
            )
            stored_group.end += 1
        ranking.group_indices[group] = position


@kernel
def remove_empty_matches(ranking: Ranking, matches: NDArray) -> NDArray:
    """Compact `matches` in place to those whose ranked group has a rule, and return that prefix."""
    count = 0
    for index in range(len(matches)):
        group = ranking.groups[ranking.group_indices[matches[index].group]]
        if group.first < group.end:
            matches[count] = matches[index]
            count += 1
    return matches[:count]


@inline
def _get_filler_range(slots: NDArray, slot: int) -> tuple[int, int]:
    """Return the range of a slot's fillers, or [NONE, NONE + 1) if `slot` is NONE."""
    return (NONE, NONE + 1) if slot == NONE else (slots[slot].first_filler, slots[slot].end_filler)


@kernel
def list_options(
    ranking: Ranking,
    rule_matches: NDArray,
    slots: NDArray,
    fillers: NDArray,
    proposals: NDArray,
    limit: int,
) -> tuple[NDArray, NDArray, int, int]:
    """Expand each match into its `limit` best rules times the fillers of its name slots.

    Returns:
        The MATCH records, followed by one per proposal; their OPTION records, followed by a scratch
        record; the number of options with a stored rule; and the maximum target length of those
        rules.
    """
    total, max_target_length = len(proposals) + 1, 0
    for match in rule_matches:
        group = ranking.groups[ranking.group_indices[match.group]]
        option_count = group.end - group.first
        for slot in match.slots:
            first, end = _get_filler_range(slots, slot)
            option_count *= end - first
        total += option_count
        max_target_length = max(max_target_length, group.max_target_length)
    matches, options = np.empty(len(rule_matches) + len(proposals), MATCH), np.empty(total, OPTION)
    count = 0
    for index in range(len(rule_matches)):
        matches[index] = rule_matches[index]
        match = matches[index]
        match.first_option = count
        group = ranking.groups[ranking.group_indices[match.group]]
        first, end = group.first, min(group.end, group.first + limit)
        for first_index in range(*_get_filler_range(slots, match.slots[0])):
            for second_index in range(*_get_filler_range(slots, match.slots[1])):
                first_filler = NONE if first_index == NONE else fillers[first_index]
                second_filler = NONE if second_index == NONE else fillers[second_index]
                filler_score = 0.0 if first_index == NONE else proposals[first_filler].score
                filler_score += 0.0 if second_index == NONE else proposals[second_filler].score
                for offset in range(first, end):
                    ranked, option = ranking.rules[offset], options[count]
                    option.score, option.estimate = (
                        ranked.score + filler_score,
                        ranked.estimate + filler_score,
                    )
                    option.rule, option.match = ranked.rule, index
                    option.first_filler, option.second_filler = first_filler, second_filler
                    count += 1
        match.end_option = count
    for proposal in range(len(proposals)):
        match, option = matches[len(rule_matches) + proposal], options[count + proposal]
        match.start, match.end = proposals[proposal].start, proposals[proposal].end
        match.first_option, match.end_option = count + proposal, count + proposal + 1
        for position in range(2):
            match.gaps[position, 0], match.gaps[position, 1], match.slots[position] = (
                NONE,
                NONE,
                NONE,
            )
        option.score, option.match = proposals[proposal].score, len(rule_matches) + proposal
        match.group, option.rule = NONE, NONE
        option.first_filler, option.second_filler = proposal, NONE
    return matches, options[: count + len(proposals) + 1], count, max_target_length


@no_allocation_kernel
def sort_and_prune_options(
    lm: LmQueryCache, option_table: TranslationOptions, limit: int, is_rescored: bool
) -> None:
    """Estimate the options that contain proposals, and retain the `limit` best per match.

    `is_rescored` means that span features changed the estimates, so every match is sorted again.
    """
    options = option_table.options
    for match in option_table.matches:
        has_proposal = match.group == NONE or match.slots[0] != NONE
        if has_proposal:
            for option in options[match.first_option : match.end_option]:
                option.estimate = option.score + get_rule_states(lm, option_table, option).score
        if has_proposal or is_rescored:
            _sort_by_estimate(options, match.first_option, match.end_option, len(options) - 1)
    # After a cache overflow the caller retries, which needs the unpruned options.
    if not lm.status[0].overflowed:
        for match in option_table.matches:
            match.end_option = min(match.end_option, match.first_option + limit)
