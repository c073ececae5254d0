"""Finds the translation rules that add a fact or drop a negation."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from namt_core.errors import NamtError
from namt_core.lexicon import Lexicon
from namt_core.model import Model
from namt_core.ragged import Ragged, concatenate_ranges
from namt_core.search.rule_table import RuleTable
from namt_core.vocabulary import FIRST_WORD, UNKNOWN
from namt_toolkit.facts.lexical_support import LexicalSupport
from namt_toolkit.facts.stored_checks import FACT_CHECKS_SLOT, StoredChecks
from namt_toolkit.facts.word_classes import (
    CASUALTY_CLASSES,
    NEGATION,
    NUMBER,
    KnowsProperNouns,
    WordClass,
    WordClasses,
    get_word_classes,
)
from namt_toolkit.facts.word_flags import (
    CLAUSE_END,
    EXPLICIT_MASK,
    MAX_CLASS_COUNT,
    PROPER_NOUN,
    RELATED_SHIFT,
    WordFlags,
    get_class_bit,
)
from namt_toolkit.search.matching import find_word_group

_DIGITS = WordClass(r"\d.*")
_PLACEHOLDERS = "_=+*#@%~"
"""A distinct word for each gap and reserved symbol, by symbol."""


class _Batch(NamedTuple):
    """The rules of some groups. `sources` has a row per group, and `targets` a row per rule."""

    rule_ids: NDArray
    group_of_rule: NDArray
    rule_of_symbol: NDArray
    sources: Ragged
    targets: Ragged
    source_flags: NDArray
    group_flags: NDArray
    """The union of the flags of each row of `sources`."""
    target_flags: NDArray


class RuleFilter:
    """Checks rules against the word classes of their languages. Threads may share an instance.

    A rule is rejected if any of these holds:

    - Its target has an explicit word of a class, and its source has no word of that class.
    - Its target has a name or a number that the lexicon does not derive from a source word.
    - Its source has an explicit currency or casualty word, and its target has no word of the class.
    - Its source has more explicit negators than its target has negative words.
    - A source negator precedes a gap, and no negative word precedes it in its target clause.

    A word without any accepted rule counts as unknown, and so is split or copied. A single
    character cannot be split, and keeps all its rules in that case.

    With `stored_checks`, results are looked up. Otherwise rules are checked when they are queried.
    """

    def __init__(
        self,
        rules: RuleTable,
        lexicon: Lexicon,
        source: WordClasses,
        target: WordClasses,
        is_proper_noun: Callable[[str], bool],
        stored_checks: StoredChecks | None = None,
    ) -> None:
        self.rules, self.source, self.target = rules, source, target
        self._has_accepted_rule: dict[str, bool] = {}
        self._lexicon, self._stored_checks = lexicon, stored_checks
        target_classes = {NUMBER: _DIGITS, **target.classes}
        shared_names = [name for name in target_classes if name in source.classes]
        # Numbers are checked against the lexicon even if the source language has no such class.
        names = list(dict.fromkeys([*shared_names, NUMBER]))
        if len(names) > MAX_CLASS_COUNT:
            raise NamtError(f"The languages share over {MAX_CLASS_COUNT} word classes. Merge some.")
        bits = {name: get_class_bit(index) for index, name in enumerate(names)}
        self._shared_mask = sum(bits[name] for name in shared_names)
        self._negation_bit, self._number_bit = bits.get(NEGATION, 0), bits[NUMBER]
        self._retained_mask = self._shared_mask & ~self._negation_bit & ~self._number_bit
        self._casualty_mask = sum(bits.get(name, 0) for name in CASUALTY_CLASSES)
        is_common = re.compile(target.common_capitalized).fullmatch
        self._source_flags = WordFlags(
            rules.source_vocabulary, [source.classes[name] for name in shared_names]
        )
        self._target_flags = WordFlags(
            rules.target_vocabulary,
            [target_classes[name] for name in names],
            lambda word: is_proper_noun(word) and not is_common(word),
        )

    @cached_property
    def _support(self) -> LexicalSupport:
        return LexicalSupport(self.rules, self._lexicon)

    @classmethod
    def from_model(cls, model: Model) -> "RuleFilter":
        """Build the filter of `model`. Names come from its writer, or else from its name table."""
        is_proper_noun: Callable[[str], bool]
        if isinstance(model.writer, KnowsProperNouns):
            is_proper_noun = model.writer.is_proper_noun
        else:
            is_proper_noun = {pair.target.lower() for pair in model.name_table}.__contains__
        source, target = (
            get_word_classes(side.language) for side in (model.config.source, model.config.target)
        )
        directory = model.directories.get(FACT_CHECKS_SLOT)
        stored_checks = StoredChecks.load(directory) if directory else None
        return cls(model.rules, model.lexicon, source, target, is_proper_noun, stored_checks)

    def has_word(self, word: str) -> bool:
        """Return whether `word` is the entire source side of an accepted rule."""
        if self._stored_checks:
            word_id = self.rules.source_vocabulary.ids.get(word, UNKNOWN)
            return bool(self._stored_checks.accepted_words[word_id])
        if not self.rules.has_word(word):
            return False
        if word not in self._has_accepted_rule:
            self._has_accepted_rule[word] = self._check_word(self.rules.source_vocabulary.ids[word])
        return self._has_accepted_rule[word]

    def _check_word(self, word_id: int) -> bool:
        group = find_word_group(self.rules.index, word_id)
        if not self._source_flags.get_word_flags(word_id) & EXPLICIT_MASK:
            # Fast path: a rule without any explicit word is accepted.
            for rule in range(*self.rules.group_offsets[group : group + 2]):
                flags = map(
                    self._target_flags.get_word_flags, self.rules.targets.row(rule).tolist()
                )
                if not any(word_flags & EXPLICIT_MASK for word_flags in flags):
                    return True
        return not self.find_rejected(np.array([group])).all()

    def find_negators(self, word_ids: NDArray) -> NDArray:
        """Return bool[len(word_ids)]: whether each source word id is an explicit negator."""
        return (self._source_flags.get_flags(word_ids) & self._negation_bit) != 0

    def find_casualty_words(self, word_ids: NDArray) -> NDArray:
        """Return bool[len(word_ids)]: whether each source word id is an explicit casualty word."""
        return (self._source_flags.get_flags(word_ids) & self._casualty_mask) != 0

    def find_rejected(self, groups: NDArray) -> NDArray:
        """Return a bool for each rule of each of the int64 `groups`, in that order."""
        if self._stored_checks:
            return self._stored_checks.get_rejected(self._list_rules(groups)[0])
        batch = self._build_batch(groups)
        is_rejected = self._find_additions(batch) | self._find_lost_negations(batch)
        is_rejected |= self._find_lost_words(batch)
        group_of_rule, sources = batch.group_of_rule, batch.sources
        has_accepted = np.bincount(group_of_rule[~is_rejected], minlength=len(groups)) > 0
        for row in np.flatnonzero(~has_accepted & (sources.lengths == 1)).tolist():
            if len(self.rules.source_vocabulary.words[sources.row(row)[0]]) == 1:
                is_rejected[group_of_rule == row] = False
        return is_rejected

    def _list_rules(self, groups: NDArray) -> tuple[NDArray, NDArray]:
        """Return the ids of the rules of `groups`, and the size of each group."""
        starts = self.rules.group_offsets[groups]
        sizes = self.rules.group_offsets[groups + 1] - starts
        return concatenate_ranges(starts, sizes), sizes

    def _build_batch(self, groups: NDArray) -> _Batch:
        rule_ids, sizes = self._list_rules(groups)
        sources, targets = self.rules.sources.take(groups), self.rules.targets.take(rule_ids)
        source_flags = self._source_flags.get_flags(sources.values)
        return _Batch(
            rule_ids,
            np.repeat(np.arange(len(groups)), sizes),
            targets.row_of_value,
            sources,
            targets,
            source_flags,
            np.bitwise_or.reduceat(source_flags, sources.offsets[:-1]),
            self._target_flags.get_flags(targets.values),
        )

    def _find_additions(self, batch: _Batch) -> NDArray:
        is_rejected = np.zeros(len(batch.rule_ids), bool)
        positions = np.flatnonzero(batch.target_flags & EXPLICIT_MASK)
        flags, rows = batch.target_flags[positions], batch.rule_of_symbol[positions]
        allowed = batch.group_flags[batch.group_of_rule[rows]] >> RELATED_SHIFT
        is_rejected[rows[(flags & self._shared_mask & ~allowed) != 0]] = True
        # A word of a name that training paired with a source name needs no further evidence.
        shifts = self.rules.targets.offsets[batch.rule_ids[rows]] - batch.targets.offsets[rows]
        is_paired = self.rules.name_types[positions + shifts] != 0
        needs_support = ((flags & (PROPER_NOUN | self._number_bit)) != 0) & ~is_paired
        positions, rows = positions[needs_support], rows[needs_support]
        is_supported = self._support.find_supported(
            batch.sources.take(batch.group_of_rule[rows]), batch.targets.values[positions]
        )
        is_rejected[rows[~is_supported]] = True
        return is_rejected

    def _find_lost_words(self, batch: _Batch) -> NDArray:
        missing = (batch.group_flags & self._retained_mask)[batch.group_of_rule]
        positions = np.flatnonzero(missing[batch.rule_of_symbol])
        present = batch.target_flags[positions] >> RELATED_SHIFT
        np.bitwise_and.at(missing, batch.rule_of_symbol[positions], ~present)
        return missing != 0

    def _find_lost_negations(self, batch: _Batch) -> NDArray:
        is_negator = (batch.source_flags & self._negation_bit) != 0
        if not is_negator.any():
            return np.zeros(len(batch.rule_ids), bool)
        # Per group: the number of negators, and the gap that follows a bound one, or 0.
        negator_counts, negated_gaps = np.zeros((2, batch.sources.size), np.int64)
        vocabulary_words = self.rules.source_vocabulary.words
        for row in set(batch.sources.row_of_value[is_negator].tolist()):
            symbols = batch.sources.row(row).tolist()
            words = [vocabulary_words[s] if s >= FIRST_WORD else _PLACEHOLDERS[s] for s in symbols]
            negator_counts[row], _ = self.source.count_negations(words)
            for word, symbol in zip(words, symbols[1:], strict=False):
                if symbol < 0 and word in self.source.bound_negators:
                    negated_gaps[row] = symbol
        rows, symbols = batch.rule_of_symbol, batch.targets.values
        is_negative = (batch.target_flags >> RELATED_SHIFT & self._negation_bit) != 0
        negative_counts = np.bincount(rows[is_negative], minlength=len(batch.rule_ids))
        is_rejected = negative_counts < negator_counts[batch.group_of_rule]
        if negated_gaps.any():
            clauses = rows + np.cumsum((batch.target_flags & CLAUSE_END) != 0)
            is_negated = np.maximum.accumulate(np.where(is_negative, clauses, -1)) == clauses
            needs_negation = (symbols < 0) & (symbols == negated_gaps[batch.group_of_rule[rows]])
            is_rejected[rows[needs_negation & ~is_negated]] = True
        return is_rejected & (negator_counts[batch.group_of_rule] > 0)


@runtime_checkable
class FiltersRules(Protocol):
    """An `engine` component that does not use every rule of its table."""

    def get_rule_filter(self) -> RuleFilter | None:
        """Return the filter that search applies, or None if it is disabled."""


def get_rule_filter(model: Model) -> RuleFilter | None:
    """Return the filter that the engine of `model` applies, or None."""
    return model.engine.get_rule_filter() if isinstance(model.engine, FiltersRules) else None
