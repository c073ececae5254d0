"""Alignment by agreement (Liang, Taskar and Klein 2006): the schedule of passes."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Links
from namt_core.ragged import Ragged, iter_row_chunks, slice_rows
from namt_core.training_data import TrainingData
from namt_plugins.aligners.joint_hmm import JointHmmSettings
from namt_plugins.aligners.joint_hmm.link_selection import select_links
from namt_plugins.aligners.joint_hmm.model import SOFT_LINK, Shard
from namt_plugins.aligners.joint_hmm.stems import Stems, build_stems
from namt_plugins.aligners.joint_hmm.training import Trainer
from namt_plugins.aligners.joint_hmm.transitions import MAX_TOKENS

SHARD_TOKENS = 100_000
WARMUP_SHARE, MIN_WARMUP_CELLS = 0.15, 10_000_000
"""The early passes read the shortest pairs, up to this share or count of the word pairs."""
BYTES_PER_TOKEN, BYTES_PER_PAIR = 36, 50
THREAD_BYTES = 40_000_000


class JointHmmAligner:
    """The `joint_hmm` aligner."""

    def __init__(self, settings: JointHmmSettings) -> None:
        self.settings = settings

    def least_memory(self, data: TrainingData) -> float:
        """Return the minimum memory that alignment needs, in bytes."""
        return THREAD_BYTES + _estimate_bytes(data.text.source.words, data.text.target.words)

    def align(self, source: Ragged, target: Ragged, data: TrainingData) -> Links:
        """Return int16 (source, target) links for each pair of rows of word ids."""
        settings, shared_bytes = self.settings, _estimate_bytes(source, target)
        executor = data.executor.at_most(
            data.memory.get_max_concurrency(THREAD_BYTES, "Aligning words", shared_bytes)
        )
        trainer = self._create_trainer(source, target, data)
        warmup_cells = _find_warmup_limit(source.lengths * target.lengths)
        pass_count = settings.model1_iterations + settings.hmm_iterations
        for number in range(1, pass_count):
            trainer.run_pass(
                number > settings.model1_iterations,
                warmup_cells if number < pass_count - 1 else MAX_TOKENS**2,
                executor,
                f"Aligning, pass {number} of {pass_count}",
            )
        select = partial(select_links, trainer.estimate_model(uses_hmm=True), settings)
        description = f"Aligning, pass {pass_count} of {pass_count}"
        return Ragged.concatenate(list(executor.map_threads(select, trainer.shards, description)))

    def _create_trainer(self, source: Ragged, target: Ragged, data: TrainingData) -> Trainer:
        text, settings = data.text, self.settings
        source_stems, source_strings = build_stems(
            source, text.source.vocabulary, settings.source_prefix
        )
        target_stems, target_strings = build_stems(
            target, text.target.vocabulary, settings.target_prefix
        )
        identical_stems = [target_strings.ids.get(stem, -1) for stem in source_strings.words]
        shards = [
            Shard(
                _map_to_stems(slice_rows(source, pairs), source_stems),
                _map_to_stems(slice_rows(target, pairs), target_stems),
                text.is_sentence[pairs.start : pairs.stop],
                Ragged(np.empty(0, SOFT_LINK), np.zeros(len(pairs) + 1, np.int64)),
                (data.seed % 2**30 << 32) + index,
            )
            for index, pairs in enumerate(iter_row_chunks(source, size=SHARD_TOKENS))
        ]
        return Trainer(shards, source_stems, target_stems, np.array(identical_stems, np.int32))


def _map_to_stems(sentences: Ragged, stems: Stems) -> Ragged:
    return Ragged(stems.stem_of_word[sentences.values], sentences.offsets)


def _find_warmup_limit(cell_counts: NDArray) -> int:
    """Return the most word pairs that a sentence pair may have in the early passes."""
    sizes, pair_counts = np.unique(cell_counts, return_counts=True)
    totals = np.cumsum(sizes * pair_counts)
    index = np.searchsorted(totals, max(WARMUP_SHARE * totals[-1], MIN_WARMUP_CELLS))
    return int(sizes[min(index, len(sizes) - 1)])


def _estimate_bytes(source: Ragged, target: Ragged) -> int:
    """Return the memory that all threads share. Fitted to measurements."""
    token_count = len(source.values) + len(target.values)
    return BYTES_PER_TOKEN * token_count + BYTES_PER_PAIR * source.size
