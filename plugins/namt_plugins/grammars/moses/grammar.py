"""A rule table from Moses's text files."""

from array import array
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from namt_core.config.fields import InputFile
from namt_core.errors import NamtError
from namt_core.lines import iter_lines
from namt_core.progress import log
from namt_core.ragged import Ragged, compute_offsets, concatenate_ranges
from namt_core.search.rule_table import RuleTable
from namt_core.training_data import TrainingData
from namt_core.vocabulary import Vocabulary
from namt_plugins.grammars.moses import MosesSettings
from namt_plugins.grammars.moses.parsing import (
    is_hierarchical,
    parse_log_scores,
    parse_rule,
    split_fields,
)
from namt_toolkit.progress import track_progress

MOSES_WEIGHT = 0.2
PHRASE_PENALTY = "phrase_penalty"
ORIENTATIONS = 6

Fields = list[list[str]]


class MosesGrammar:
    """Imports an existing Moses table instead of extracting rules."""

    def __init__(self, settings: MosesSettings) -> None:
        self.settings = settings

    def extract(self, data: TrainingData) -> RuleTable:
        """Read the configured tables. `data` is unused.

        Raises:
            NamtError: A table is empty or malformed, or the two tables have no pair in common.
        """
        builder = _RuleTableBuilder(self.settings.scores)
        if self.settings.reordering:
            self._read_table(self.settings.reordering, builder.add_orientations)
        self._read_table(self.settings.table, builder.add_rule)
        if builder.orientation_rows and not any(builder.rows):
            raise NamtError(
                f"{self.settings.reordering} has no pair of {self.settings.table}. "
                "Use the two tables of the same phrase-based Moses model."
            )
        if cased_count := sum(
            word != word.lower() for word in builder.source_words.words if word[0] != " "
        ):
            log.warning(
                "%d source words of the table have capitals, and so never match.", cased_count
            )
        return builder.build_table(self.settings.targets_per_source)

    def _read_table(self, file: InputFile, add_fields: Callable[[Fields], None]) -> None:
        is_empty = True
        lines = track_progress(
            iter_lines(file.path, self.settings.encoding), f"Reading {file.path.name}"
        )
        for line_number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    add_fields(split_fields(line))
                    is_empty = False
            except ValueError as error:
                raise NamtError(f"{file}, line {line_number}: {error}.") from None
        if is_empty:
            raise NamtError(f"{file} is empty. Expected a Moses table.")


def _format_pair(fields: Fields) -> str:
    return " ".join([*fields[0], "|||", *fields[1]])


def _encode_symbols(symbols: list[str | int], vocabulary: Vocabulary) -> list[int]:
    return [vocabulary.add(symbol) if isinstance(symbol, str) else symbol for symbol in symbols]


class _RuleTableBuilder:
    """Accumulates the lines of a table, which may be in any order."""

    def __init__(self, weights: dict[str, float]) -> None:
        self.weights, self.hierarchical = weights, False
        self.source_words, self.target_words = Vocabulary(), Vocabulary()
        self.sources: dict[tuple[int, ...], int] = {}
        self.groups, self.lengths, self.targets = array("i"), array("i"), array("i")
        self.links, self.scores, self.counts = array("H"), array("f"), array("f")
        # Row 0 is for pairs missing from the reordering table, which Moses scores as 0.
        self.orientations, self.rows = array("f", [0] * ORIENTATIONS), array("i")
        self.orientation_rows: dict[str, int] = {}

    def add_orientations(self, fields: Fields) -> None:
        self.orientation_rows[_format_pair(fields)] = len(self.orientations) // ORIENTATIONS
        self.orientations.extend(parse_log_scores(fields[2], ORIENTATIONS))

    def add_rule(self, fields: Fields) -> None:
        if not self.groups:
            self.hierarchical = is_hierarchical(fields)
            self.weights = self.weights or {f"tm{n}": MOSES_WEIGHT for n in range(len(fields[2]))}
        rule = parse_rule(fields, self.hierarchical, len(self.weights))
        source = tuple(_encode_symbols(rule.source, self.source_words))
        self.groups.append(self.sources.setdefault(source, len(self.sources)))
        self.targets.extend(_encode_symbols(rule.target, self.target_words))
        self.lengths.append(len(rule.target))
        self.links.extend(rule.links)
        self.scores.extend(rule.scores)
        self.counts.append(rule.frequency)
        self.rows.append(self.orientation_rows.get(_format_pair(fields), 0))

    def build_table(self, limit: int) -> RuleTable:
        features, weights = np.asarray(self.scores).reshape(len(self.groups), -1), self.weights
        retained, sizes = _select_best_rules(
            np.asarray(self.groups), features @ list(weights.values()), limit
        )
        features = features[retained]
        if PHRASE_PENALTY not in weights:
            weights = weights | {PHRASE_PENALTY: MOSES_WEIGHT}
            features = np.pad(features, [(0, 0), (0, 1)], constant_values=1)
        offsets = compute_offsets(self.lengths)
        links = Ragged(np.asarray(self.links), offsets).take(retained).values
        extras = {}
        if self.orientation_rows:
            scores = np.asarray(self.orientations).reshape(-1, ORIENTATIONS)
            extras["orientation_scores"] = scores[np.asarray(self.rows)[retained]]
        return RuleTable(
            self.source_words,
            self.target_words,
            sources=Ragged.from_rows(list(self.sources)),
            group_offsets=compute_offsets(sizes),
            targets=Ragged(np.asarray(self.targets), offsets).take(retained),
            links=links,
            name_types=np.zeros(len(links), np.uint8),
            counts=np.asarray(self.counts)[retained],
            features=features,
            weights=weights,
            extras=extras,
        )


def _select_best_rules(groups: NDArray, scores: NDArray, limit: int) -> tuple[NDArray, NDArray]:
    order, sizes = np.lexsort((-scores, groups)), np.bincount(groups)
    retained_counts = np.minimum(sizes, limit)
    return order[concatenate_ranges(compute_offsets(sizes)[:-1], retained_counts)], retained_counts
