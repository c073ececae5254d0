"""The extractor: finds rule instances, spills them by hash, and scores them block by block."""

from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.search.rule_table import RuleTable
from namt_core.training_data import TrainingData
from namt_plugins.grammars.extraction import HieroSettings, PhraseSettings
from namt_plugins.grammars.extraction.aligned_text import (
    ENTRY,
    SENTENCE,
    AlignedText,
    Side,
    mask_unaligned_numbers,
)
from namt_plugins.grammars.extraction.counting import CountedShard, RuleCounter
from namt_plugins.grammars.extraction.instances import INSTANCE, Limits, find_instances
from namt_plugins.grammars.extraction.key_grouping import Range
from namt_plugins.grammars.extraction.lexical import index_lexicon
from namt_plugins.grammars.extraction.marginal_counts import make_count_records
from namt_plugins.grammars.extraction.names import add_name_annotations
from namt_plugins.grammars.extraction.phrases import hash_all_spans
from namt_plugins.grammars.extraction.resource_planning import TABLE_BYTES_PER_WORD, ResourcePlan
from namt_plugins.grammars.extraction.table_writer import TableWriter
from namt_toolkit.kernels.spill_files import SpillFile, SpillReader


class Extractor:
    """The `hiero` or `phrase` grammar, depending on the type of its settings."""

    def __init__(self, settings: HieroSettings | PhraseSettings) -> None:
        self.settings = settings
        length, loose = settings.max_length, settings.loose_words
        if isinstance(settings, HieroSettings):
            self.limits = Limits(
                length, min(length, settings.max_symbols), settings.max_gaps, loose
            )
        else:
            self.limits = Limits(length, length, 0, loose)

    def least_memory(self, data: TrainingData) -> int:
        """Return the minimum memory that extraction needs, in bytes."""
        return len(data.text.source.words.values) * TABLE_BYTES_PER_WORD

    def extract(self, data: TrainingData) -> RuleTable:
        """Extract, score and prune the rules of the word-aligned training text."""
        plan = ResourcePlan.from_data(data, self.settings.shard_size)
        with data.executor.scratch() as directory:
            table = TableWriter(self.settings, directory)
            self._fill_table(table, self._create_counter(data), plan, directory)
            return table.build_table(data.text, plan.executor, plan.block)

    def _fill_table(
        self, table: TableWriter, counter: RuleCounter, plan: ResourcePlan, directory: Path
    ) -> None:
        text, map_threads = counter.text, plan.executor.map_threads
        passes = plan.plan_passes(directory)
        for pass_number, buckets in enumerate(passes, 1):
            part = f", part {pass_number} of {len(passes)}" if len(passes) > 1 else ""
            find = partial(_write_instance_file, text, buckets, self.limits, directory)
            chunks = plan.plan_chunks(text.source.words, len(passes))
            spill = SpillReader(INSTANCE, map_threads(find, chunks, f"Finding rules{part}"))
            count = partial(_count_block, counter, spill, directory)
            for counted in map_threads(
                count, spill.plan_blocks(plan.block), f"Scoring rules{part}"
            ):
                table.add(*counted)
            spill.delete_files()
        for total, side in ("source_text", text.source), ("target_text", text.target):
            if total in table.marginals:
                count_spans = partial(
                    _write_span_count_file, text, side, self.limits.max_length, directory
                )
                chunks = plan.plan_chunks(side.words)
                table.marginals[total].counts += map_threads(
                    count_spans, chunks, "Counting phrases"
                )

    def _create_counter(self, data: TrainingData) -> RuleCounter:
        text, original_indices = self._build_aligned_text(data)
        is_small = data.text.is_sentence.sum() < self.settings.small_corpus
        return RuleCounter(
            text,
            index_lexicon(data.lexicon),
            self._compute_provenance(data)[:, original_indices],
            self.settings,
            prunes_rare_rules=not is_small,
        )

    def _compute_provenance(self, data: TrainingData) -> NDArray:
        groups, text = self.settings.provenance.values(), data.text
        rows = [
            text.expand_per_pair([part.name in group for part in text.parts]) for group in groups
        ]
        return np.array(rows, np.bool_).reshape(len(groups), len(text))

    def _build_aligned_text(self, data: TrainingData) -> tuple[AlignedText, NDArray]:
        """Return the text, and the index of the training pair that each pair derives from."""
        source, target = data.text.source, data.text.target
        text = AlignedText(
            Side.from_words(source.words),
            Side.from_words(target.words),
            data.links,
            np.zeros(len(target.words.values), np.uint8),
            np.where(data.text.is_sentence, SENTENCE, ENTRY).astype(np.uint8),
            data.pair_weights,
        )
        original_indices = np.arange(len(data.text))
        if data.names is not None:
            text, original_indices = add_name_annotations(text, data.names, self.settings, data)
        if self.settings.check_numbers:
            mask_unaligned_numbers(text, source.vocabulary, target.vocabulary)
        return text, original_indices


def _write_instance_file(
    text: AlignedText, buckets: Range, limits: Limits, directory: Path, pairs: Range
) -> SpillFile:
    return SpillFile.write_batches([find_instances(text, pairs, buckets, limits)], directory)


def _count_block(
    counter: RuleCounter, spill: SpillReader, directory: Path, block: list[int]
) -> tuple[tuple[CountedShard, ...], SpillFile]:
    shards, target_counts = zip(*map(counter.count_rules, spill.read_block(block)), strict=True)
    return shards, SpillFile.write_batches([np.concatenate(target_counts)], directory)


def _write_span_count_file(
    text: AlignedText, side: Side, max_length: int, directory: Path, pairs: Range
) -> SpillFile:
    return SpillFile.write_batches(
        [make_count_records(*hash_all_spans(text, side, *pairs, max_length))], directory
    )
