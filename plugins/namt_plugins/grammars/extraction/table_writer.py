"""Collects the rules of all shards into one disk-backed table."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
from numpy.typing import NDArray

from namt_core.array_io import release_pages
from namt_core.corpus import ParallelText
from namt_core.errors import NamtError
from namt_core.executor import Executor
from namt_core.progress import log
from namt_core.ragged import Ragged, compute_offsets
from namt_core.search.rule_table import QuantizedFeatures, RuleTable
from namt_plugins.grammars.extraction import HieroSettings, PhraseSettings
from namt_plugins.grammars.extraction.counting import CountedShard
from namt_plugins.grammars.extraction.features import Feature, score_rules
from namt_plugins.grammars.extraction.marginal_counts import MarginalCounter
from namt_toolkit.kernels.array_writers import TemporaryArrayWriter
from namt_toolkit.kernels.spill_files import SpillFile
from namt_toolkit.search.rule_features import quantize_features


class TableWriter:
    """Accumulates rules in temporary files in `directory`."""

    def __init__(self, settings: HieroSettings | PhraseSettings, directory: Path) -> None:
        self.settings, self._directory = settings, directory
        self.marginals: dict[str, MarginalCounter] = {}
        """The marginal counts that the features need, by `Feature.denominator`."""
        self._columns: dict[str, TemporaryArrayWriter] = {}
        self._features: list[Feature] = []

    def add(self, shards: Sequence[CountedShard], target_counts: SpillFile) -> None:
        """Append the rules of `shards`. `target_counts` has their target-side `COUNT` records."""
        for counted in shards:
            self._add_rules(counted)
        for total in filter(None, (feature.denominator for feature in self._features)):
            marginal = self.marginals.setdefault(total, MarginalCounter(self._directory))
            side = "key" if total == "source_text" else "target_key"
            marginal.request_totals(
                np.concatenate([counted.rules.instances[side] for counted in shards])
            )
            if total == "target_rules":
                marginal.counts.append(target_counts)

    def _add_rules(self, counted: CountedShard) -> None:
        rules, rule_symbols = counted.rules, counted.rule_symbols
        self._features = list(score_rules(rules, self.settings))
        self._append_columns(
            sources=rule_symbols.sources.values,
            source_lengths=rule_symbols.sources.lengths.astype(np.uint8),
            group_sizes=counted.group_sizes.astype(np.int32),
            targets=rule_symbols.targets.values,
            target_lengths=rule_symbols.targets.lengths.astype(np.uint8),
            links=rule_symbols.links,
            name_types=rule_symbols.name_types,
            counts=rules.instance_counts.astype(np.float32),
            features=np.stack(
                [feature.values for feature in self._features], axis=1, dtype=np.float32
            ),
        )
        if isinstance(self.settings, PhraseSettings):
            self._append_columns(orientation_counts=rules.orientations)

    def _append_columns(self, **arrays: NDArray) -> None:
        for name, rows in arrays.items():
            if name not in self._columns:
                self._columns[name] = TemporaryArrayWriter(
                    self._directory, rows.dtype, rows.shape[1:]
                )
            self._columns[name].add(rows)

    def build_table(self, text: ParallelText, executor: Executor, block_size: int) -> RuleTable:
        """Normalize the features by their marginals and return the memory-mapped table.

        Raises:
            NamtError: If there are no rules.
        """
        arrays = {name: column.map_rows() for name, column in self._columns.items()}
        for index, feature in enumerate(self._features):
            if feature.denominator:
                totals = self.marginals[feature.denominator].compute_totals(executor, block_size)
                arrays["features"][:, index] -= np.log(totals, out=totals)
                release_pages(arrays["features"])
        if not len(arrays["counts"]):
            raise NamtError(
                "The training text yielded no rules. Check that source and target are parallel "
                "line by line, and that the aligner linked some words."
            )
        log.info("Kept %s rules.", f"{len(arrays['counts']):,}")
        return RuleTable(
            text.source.vocabulary,
            text.target.vocabulary,
            sources=Ragged(arrays.pop("sources"), compute_offsets(arrays.pop("source_lengths"))),
            group_offsets=compute_offsets(arrays.pop("group_sizes")),
            targets=Ragged(arrays.pop("targets"), compute_offsets(arrays.pop("target_lengths"))),
            links=arrays.pop("links"),
            name_types=arrays.pop("name_types"),
            counts=arrays.pop("counts"),
            features=self._store_features(arrays.pop("features")),
            weights={feature.name: feature.weight for feature in self._features},
            extras=arrays,
        )

    def _store_features(self, features: NDArray) -> NDArray | QuantizedFeatures:
        if not self.settings.quantize:
            return features
        with TemporaryFile(dir=self._directory) as file:
            codes = np.asarray(np.memmap(file, np.uint8, "r+", shape=features.shape))
        return quantize_features(features, codes)
