"""Aggregates all instances of a set of source sides into pruned rules."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import kernel
from namt_core.ragged import compute_offsets, concatenate_ranges
from namt_plugins.grammars.extraction import GrammarSettings
from namt_plugins.grammars.extraction.aligned_text import ENTRY, AlignedText
from namt_plugins.grammars.extraction.instances import NO_ORIENTATIONS, compute_rule_keys
from namt_plugins.grammars.extraction.key_grouping import group_keys
from namt_plugins.grammars.extraction.lexical import (
    BACKWARD,
    FORWARD,
    MODEL1,
    WordTables,
    compute_lexical_scores,
)
from namt_plugins.grammars.extraction.marginal_counts import make_count_records
from namt_plugins.grammars.extraction.rule_materialization import (
    RuleSymbols,
    compute_variant_keys,
    has_gaps,
    materialize_rules,
)


class Rules(NamedTuple):
    """Per-rule arrays. Rules with the same source side are contiguous."""

    instances: NDArray
    """INSTANCE[rule_count]: a representative with the rule's most frequent alignment."""
    counts: NDArray
    """float64[rule_count]: the sum of the instances' fractional counts."""
    instance_counts: NDArray
    """int64[rule_count]: the number of instances."""
    source_totals: NDArray
    """float64[rule_count]: the total count of the source side, before pruning."""
    lexical: NDArray
    """float32[rule_count, 2, 2], from `compute_lexical_scores`."""
    provenance: NDArray
    """bool[rule_count, group_count]: whether the rule occurs in each corpus group."""
    domain_counts: NDArray
    """float64[rule_count, domain_count, 2]: `counts` and `source_totals` within each domain."""
    orientations: NDArray
    """float32[rule_count, 6]: three orientation counts for the previous word, then the next."""

    def take(self, rows: NDArray) -> "Rules":
        """Return the rules at the indices `rows`."""
        return Rules(*(column.take(rows, axis=0) for column in self))


class CountedShard(NamedTuple):
    """The pruned rules of one shard."""

    rules: Rules
    rule_symbols: RuleSymbols
    """One target side per rule, and one source side per group."""
    group_sizes: NDArray
    """int64[group_count]: the number of rules of each source side."""


@dataclass(frozen=True)
class RuleCounter:
    """Counts, scores and prunes the rule instances of a shard."""

    text: AlignedText
    lexicon: WordTables
    provenance: NDArray
    """bool[group_count, pair_count]: whether a pair belongs to a corpus group."""
    settings: GrammarSettings
    prunes_rare_rules: bool

    def count_rules(self, instances: NDArray) -> tuple[CountedShard, NDArray]:
        """Aggregate `instances`, an `INSTANCE` array with all instances of its source sides.

        Returns:
            The pruned rules, and `COUNT` records by target side for all rules before pruning.
        """
        rule_ids, first_indices = group_keys(compute_rule_keys(instances))
        distinct = instances.take(first_indices)
        counts, instance_counts = np.bincount(rule_ids, instances["count"]), np.bincount(rule_ids)
        source_ids, _ = group_keys(distinct["key"].copy())
        source_totals = np.bincount(source_ids, counts)[source_ids]

        keep_mask = np.ones(len(distinct), np.bool_)
        if self.prunes_rare_rules:
            keep_mask = self._select_frequent_rules(distinct, instances, rule_ids, instance_counts)
        domain_counts = self._count_in_domains(instances, rule_ids, source_ids, keep_mask)
        instances = instances.compress(keep_mask[rule_ids])
        rule_ids = (np.cumsum(keep_mask) - 1)[rule_ids[keep_mask[rule_ids]]]
        representatives = self._select_representatives(
            distinct.compress(keep_mask), instances, rule_ids, instance_counts[keep_mask]
        )
        rule_symbols = materialize_rules(representatives, self.text)
        rules = Rules(
            representatives,
            counts[keep_mask],
            instance_counts[keep_mask],
            source_totals[keep_mask],
            compute_lexical_scores(rule_symbols, self.lexicon),
            self._compute_provenance(instances, rule_ids, len(representatives)),
            domain_counts,
            _count_orientations(instances, rule_ids, len(representatives)),
        )
        best, group_sizes = _select_most_frequent(rules, self.settings.targets_per_source)
        rule_symbols = rule_symbols.take(best, source_rows=best[compute_offsets(group_sizes)[:-1]])
        counted = CountedShard(rules.take(best), rule_symbols, group_sizes)
        return counted, make_count_records(distinct["target_key"], counts)

    def _select_frequent_rules(
        self, distinct: NDArray, instances: NDArray, rule_ids: NDArray, instance_counts: NDArray
    ) -> NDArray:
        """Return bool[len(distinct)]: whether a rule reaches the minimums, or is exempt."""
        settings, is_gapped = self.settings, has_gaps(distinct)
        lengths, kinds = distinct["source_boundaries"][:, 4], self.text.kinds[instances["pair"]]
        is_entry = np.bincount(rule_ids[kinds == ENTRY], minlength=len(distinct)) > 0
        is_exempt = ~is_gapped & (lengths <= settings.short_source) | is_entry
        keep_mask = (instance_counts >= settings.min_count) | is_exempt
        weights = np.bincount(rule_ids, self.text.weights[instances["pair"]])
        min_weights = np.where(is_gapped, settings.min_gapped_weight, settings.min_phrase_weight)
        is_light = keep_mask & (weights < min_weights) & (lengths > 1) & ~is_entry
        keep_mask[is_light] = False
        rows = np.flatnonzero(is_light[rule_ids])
        keep_mask[rule_ids[rows[_has_name(instances.take(rows), self.text)]]] = True
        return keep_mask

    def _count_in_domains(
        self, instances: NDArray, rule_ids: NDArray, source_ids: NDArray, keep_mask: NDArray
    ) -> NDArray:
        """Return `Rules.domain_counts` for the rules of `keep_mask`."""
        domains, groups = self.settings.domains, list(self.settings.provenance)
        domain_counts = np.empty((np.count_nonzero(keep_mask), len(domains), 2))
        for index, name in enumerate(domains):
            is_in_domain = self.provenance[groups.index(name)][instances["pair"]]
            counts = np.bincount(rule_ids, instances["count"] * is_in_domain)
            domain_counts[:, index, 0] = counts[keep_mask]
            domain_counts[:, index, 1] = np.bincount(source_ids, counts)[source_ids[keep_mask]]
        return domain_counts

    def _select_representatives(
        self,
        first_indices: NDArray,
        instances: NDArray,
        rule_ids: NDArray,
        instance_counts: NDArray,
    ) -> NDArray:
        """Return each rule's first instance with its most frequent links and name types."""
        # With fewer than three instances, no variant is more frequent than the first.
        is_candidate = instance_counts[rule_ids] >= 3
        candidates, rule_ids = instances.compress(is_candidate), rule_ids[is_candidate]
        variant_ids, examples = group_keys(
            compute_variant_keys(materialize_rules(candidates, self.text), rule_ids)
        )
        examples = examples[np.argsort(-np.bincount(variant_ids), kind="stable")]
        rules, best_indices = np.unique(rule_ids[examples], return_index=True)
        first_indices[rules] = candidates.take(examples[best_indices])
        return first_indices

    def _compute_provenance(
        self, instances: NDArray, rule_ids: NDArray, rule_count: int
    ) -> NDArray:
        seen_in = np.zeros((rule_count, len(self.provenance)), np.bool_)
        for group, has_pair in enumerate(self.provenance):
            seen_in[rule_ids[has_pair[instances["pair"]]], group] = True
        return seen_in


@kernel
def _has_name(instances: NDArray, text: AlignedText) -> NDArray:
    """Return bool[len(instances)]: whether a target word outside the gaps is part of a name."""
    has_name = np.zeros(len(instances), np.bool_)
    for index in range(len(instances)):
        instance = instances[index]
        first = text.target.words.offsets[instance.pair] + instance.target_start
        start = 0
        for segment in range(3):
            for offset in range(start, instance.target_boundaries[2 * segment]):
                has_name[index] |= text.name_types[first + offset] != 0
            start = instance.target_boundaries[min(2 * segment + 1, 4)]
    return has_name


def _count_orientations(instances: NDArray, rule_ids: NDArray, rule_count: int) -> NDArray:
    has_orientation = instances["orientations"] != NO_ORIENTATIONS
    previous, following = np.divmod(instances["orientations"][has_orientation], 3)
    rows = 6 * rule_ids[has_orientation]
    cells = np.concatenate([rows + previous, rows + 3 + following])
    return np.bincount(cells, minlength=6 * rule_count).astype(np.float32).reshape(rule_count, 6)


def _select_most_frequent(rules: Rules, limit: int) -> tuple[NDArray, NDArray]:
    """Return the rows of the top `limit` rules per source side, and the group sizes.

    Model 1 scores break ties.
    """
    _, group_ids, sizes = np.unique(rules.instances["key"], return_inverse=True, return_counts=True)
    starts = compute_offsets(sizes)[:-1]
    order = np.empty(len(group_ids), np.int64)
    order[starts[group_ids]] = np.arange(len(order))
    # Most source sides have one rule, and need no sorting.
    competing_rows = np.flatnonzero(sizes[group_ids] > 1)
    model1 = (
        rules.lexical[competing_rows, FORWARD, MODEL1]
        + rules.lexical[competing_rows, BACKWARD, MODEL1]
    )
    ranking = np.lexsort((-model1, -rules.counts[competing_rows], group_ids[competing_rows]))
    order[np.repeat(sizes > 1, sizes)] = competing_rows[ranking]
    sizes = np.minimum(sizes, limit)
    return order[concatenate_ranges(starts, sizes)], sizes
