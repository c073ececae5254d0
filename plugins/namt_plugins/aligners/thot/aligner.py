"""Word alignment in both directions, followed by symmetrization."""

from functools import partial

import numpy as np
from thot.common import WordAlignmentMatrix

from namt_core.corpus import Links
from namt_core.ragged import Ragged, compute_offsets, iter_row_chunks, slice_rows
from namt_core.training_data import TrainingData
from namt_core.vocabulary import Vocabulary
from namt_plugins.aligners.thot import ThotSettings
from namt_plugins.aligners.thot.direction import Direction, align_direction, write_ids

SHARD_WORDS = 300_000


class ThotAligner:
    """The `thot` aligner."""

    def __init__(self, settings: ThotSettings) -> None:
        self.settings = settings

    def least_memory(self, data: TrainingData) -> float:
        """Return the minimum memory that alignment needs, in bytes."""
        return sum(self._estimate_bytes(data.text.source.words, data.text.target.words))

    def align(self, source: Ragged, target: Ragged, data: TrainingData) -> Links:
        """Return int16 (source, target) links for each pair of rows of word ids."""
        settings = self.settings
        worker_bytes, shared_bytes = self._estimate_bytes(source, target)
        executor = data.executor.at_most(
            data.memory.get_max_concurrency(worker_bytes, "Aligning words", shared_bytes)
        )
        with data.executor.scratch() as directory:
            files = directory / "source", directory / "target"
            write_ids(
                source,
                _map_words_to_stems(data.text.source.vocabulary, settings.source_prefix),
                files[0],
            )
            write_ids(
                target,
                _map_words_to_stems(data.text.target.vocabulary, settings.target_prefix),
                files[1],
            )
            directions = [Direction(*paths, settings, data.seed) for paths in (files, files[::-1])]
            forward, backward = executor.map(align_direction, directions, "Aligning both ways")
        alignments = Ragged(forward, target.offsets), Ragged(backward, source.offsets)
        shards = [
            (slice_rows(alignments[0], row_range), slice_rows(alignments[1], row_range))
            for row_range in iter_row_chunks(source, size=SHARD_WORDS)
        ]
        join = partial(symmetrize_alignments, heuristic=settings.symmetrize)
        return Ragged.concatenate(list(data.executor.map(join, shards, "Symmetrizing")))

    def _estimate_bytes(self, source: Ragged, target: Ragged) -> tuple[float, float]:
        """Return the bytes per direction and the shared bytes. Fitted to measurements."""
        words = len(source.values) + len(target.values)
        if self.settings.model == "eflomal":
            tables = self.settings.samplers * (25 * words + 150 * source.size)
        else:
            # These models store a count for every co-occurring word pair.
            tables = 10 * (source.lengths @ target.lengths)
        return tables, 4 * words


def _map_words_to_stems(vocabulary: Vocabulary, prefix_length: int | None) -> list[int]:
    """Return a stem id per word id. Only alphabetic words are truncated."""
    stems = Vocabulary()
    return [
        stems.add(word[: prefix_length or None] if word.isalpha() else word)
        for word in vocabulary.words
    ]


def symmetrize_alignments(directions: tuple[Ragged, Ragged], heuristic: str) -> Links:
    """Merge the `align_direction` results for target words and for source words, in that order."""
    join = getattr(WordAlignmentMatrix, heuristic.replace("-", "_"))
    rows = []
    for target_alignment, source_alignment in zip(
        *(direction.rows() for direction in directions), strict=True
    ):
        forward = WordAlignmentMatrix(len(source_alignment), len(target_alignment))
        forward.put_list(target_alignment.tolist())
        backward = WordAlignmentMatrix(len(target_alignment), len(source_alignment))
        backward.put_list(source_alignment.tolist())
        backward.transpose()
        rows.append(np.argwhere(join(forward, backward).to_numpy()).astype(np.int16))
    links = np.ascontiguousarray(np.concatenate(rows))
    return Ragged(links, compute_offsets([len(row) for row in rows]))
