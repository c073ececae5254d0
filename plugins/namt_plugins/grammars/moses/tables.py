"""Formats rules as the lines of Moses's tables."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.batches import RuleBatch
from namt_core.ragged import concatenate_ranges
from namt_core.search.rule_table import RuleTable
from namt_core.search.task import NONE
from namt_core.vocabulary import FIRST_WORD
from namt_plugins.grammars.moses.entries import Entry, Filler
from namt_plugins.grammars.moses.grammar import ORIENTATIONS
from namt_plugins.grammars.moses.parsing import GAP, LEFT_HAND_SIDE
from namt_toolkit.facts.rule_filter import RuleFilter
from namt_toolkit.lm.arpa.words import encode_arpa_word
from namt_toolkit.search.feature_set import FeatureSet

OTHER_WEIGHT = 100.0
"""Weight of the last score, the weighted sum of all features without their own column."""

# Moses parses exp(feature) as a float32, so larger values would overflow.
_MAX_FEATURE_VALUE = 80
_SOURCES_PER_BATCH = 2000


class Line(NamedTuple):
    """One rule's line in the rule table and in the reordering table (empty without one)."""

    rule: str
    reordering: str


class _StoredRule(NamedTuple):
    """One rule of the table."""

    target: Sequence[int]
    links: Sequence[int]
    scores: Sequence[float]
    other: float
    orientations: Sequence[float]
    frequency: float


class TableFormatter:
    """Formats entries as rule table and reordering table lines."""

    def __init__(
        self,
        rules: RuleTable,
        features: FeatureSet,
        hierarchical: bool,
        rule_filter: RuleFilter | None,
    ) -> None:
        self.rules, self.features, self._rule_filter = rules, features, rule_filter
        self._label = f" {LEFT_HAND_SIDE}" if hierarchical else ""
        self._words = [encode_arpa_word(word) for word in rules.target_vocabulary.words]
        self._score_format = " ".join(["%.8g"] * (len(rules.weights) + 1))
        self._orientation_format = " ".join(["%.8g"] * ORIENTATIONS)
        # A proposal on its own is a rule that has only a name type, and no features.
        ones = [1.0] * len(rules.weights)
        self._proposal = _StoredRule([FIRST_WORD - 1], [1], ones, 0, [1.0] * ORIENTATIONS, 0)

    def iter_lines(self, entries: Iterable[Entry]) -> Iterator[Line]:
        """Yield the lines of `entries` in the order of `LC_ALL=C sort`."""
        ordered = sorted(entries, key=lambda entry: f"{entry.source}{self._label} |||")
        sources = (
            list(source_entries)
            for _, source_entries in groupby(ordered, lambda entry: entry.source)
        )
        while batch := list(islice(sources, _SOURCES_PER_BATCH)):
            groups = [
                entry.group
                for source_entries in batch
                for entry in source_entries
                if entry.group != NONE
            ]
            stored = self._iter_group_rules(np.array(groups, np.int64))
            for source_entries in batch:
                rules = [
                    [self._proposal] if e.group == NONE else next(stored) for e in source_entries
                ]
                total = sum(rule.frequency for entry_rules in rules for rule in entry_rules)
                yield from sorted(
                    line
                    for entry, entry_rules in zip(source_entries, rules, strict=True)
                    for line in self._format_entry(entry, entry_rules, total)
                )

    def _iter_group_rules(self, groups: NDArray) -> Iterator[list[_StoredRule]]:
        """Return an iterator over the rules that search uses, for each group in `groups`."""
        starts = self.rules.group_offsets[groups]
        sizes = self.rules.group_offsets[groups + 1] - starts
        rule_ids = concatenate_ranges(starts, sizes)
        if self._rule_filter:
            is_accepted = ~self._rule_filter.find_rejected(groups)
            group_of_rule = np.repeat(np.arange(len(groups)), sizes)
            sizes = np.bincount(group_of_rule[is_accepted], minlength=len(groups))
            rule_ids = rule_ids[is_accepted]
        batch = RuleBatch(self.rules, rule_ids)
        values = self.rules.features[batch.ids].astype(np.float64)
        clipped = values.clip(-_MAX_FEATURE_VALUE, _MAX_FEATURE_VALUE)
        other = (values - clipped) @ self.features.vector[: values.shape[1]]
        orientations = np.zeros((len(batch), ORIENTATIONS))
        if self.features.transition_columns:
            orientations = self.features.compute_orientation_values(batch)[:, :ORIENTATIONS]
        rules = map(
            _StoredRule,
            (row.tolist() for row in batch.target.rows()),
            (row.tolist() for row in batch.links.rows()),
            np.exp(clipped).tolist(),
            (other + self.features.score_rules(batch)).tolist(),
            np.exp(orientations, dtype=np.float64).tolist(),
            batch.counts.tolist(),
        )
        return (list(islice(rules, size)) for size in sizes)

    def _format_entry(self, entry: Entry, rules: list[_StoredRule], total: float) -> Iterator[Line]:
        symbols = (
            self._proposal.target if entry.group == NONE else self.rules.sources.row(entry.group)
        )
        layout = _Layout(symbols, entry.fillers)
        filler_score = sum(filler.score for filler in entry.fillers)
        for rule in rules:
            target, links = layout.format_target(rule, self._words)
            pair = " ||| ".join([entry.source + self._label, (target + self._label).lstrip()])
            other = math.exp(min((rule.other + filler_score) / OTHER_WEIGHT, _MAX_FEATURE_VALUE))
            scores = self._score_format % (*rule.scores, other)
            line = f"{pair} ||| {scores} ||| {links} ||| 0 {total:.8g} {rule.frequency:.8g}"
            if not self.features.transition_columns:
                yield Line(line + "\n", "")
                continue
            # The text decoder reads these from their own table, and CreateProbingPT from here.
            orientations = self._orientation_format % tuple(rule.orientations)
            property_ = "{{LexRO " + orientations + "}}"
            yield Line(f"{line} ||| ||| {property_}\n", f"{pair} ||| {orientations}\n")


class _Layout:
    """The positions of a source side's symbols after names replace their type symbols."""

    def __init__(self, symbols: Iterable[int], fillers: tuple[Filler, ...]) -> None:
        self.positions: list[int] = []
        self.gaps: dict[int, int] = {}
        self.fillers: dict[int, Filler] = {}
        """Keyed by the link bit of their type symbol."""
        remaining_fillers, position = iter(fillers), 0
        for index, symbol in enumerate(symbols):
            self.positions.append(position)
            if symbol < 0:
                self.gaps[symbol] = position
            elif symbol < FIRST_WORD:
                self.fillers[1 << index] = next(remaining_fillers)
                position += self.fillers[1 << index].width - 1
            position += 1

    def format_target(self, rule: _StoredRule, escaped_words: list[str]) -> tuple[str, str]:
        """Return the target side and the alignment field of `rule`."""
        words: list[str] = []
        links: list[tuple[int, int]] = []
        for symbol, mask in zip(rule.target, rule.links, strict=True):
            if symbol < 0:
                linked, added = [self.gaps[symbol]], [GAP]
            else:
                linked = [
                    position for bit, position in enumerate(self.positions) if mask >> bit & 1
                ]
                added = (
                    [escaped_words[symbol]] if symbol >= FIRST_WORD else [*self.fillers[mask].words]
                )
            for word in added:
                links += [(position, len(words)) for position in linked]
                words.append(word)
        return " ".join(words), " ".join(
            [f"{position}-{target_position}" for position, target_position in sorted(links)]
        )
