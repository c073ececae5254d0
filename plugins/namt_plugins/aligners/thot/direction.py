"""Training one of thot's models in one direction."""

from collections.abc import Iterator
from itertools import chain, pairwise
from math import sqrt
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from thot import alignment
from thot.common import WordAlignmentMatrix
from threadpoolctl import threadpool_limits

from namt_core.ragged import Ragged, iter_row_chunks, slice_rows
from namt_plugins.aligners.thot import ThotSettings

EM_ITERATIONS = 5
MAX_SWEEPS = 100

_CASCADES: dict[str, tuple[Any, ...]] = {
    "ibm1": (),
    "ibm2": (alignment.Ibm2AlignmentModel,),
    "hmm": (alignment.HmmAlignmentModel,),
    "ibm3": (alignment.HmmAlignmentModel, alignment.Ibm3AlignmentModel),
    "ibm4": (
        alignment.HmmAlignmentModel,
        alignment.Ibm3AlignmentModel,
        alignment.Ibm4AlignmentModel,
    ),
}


class Direction(NamedTuple):
    """The inputs for aligning in one direction."""

    conditioning: Path
    """A file from `write_ids`. Passed in memory, the text would cost thot 32 bytes per word."""
    generated: Path
    settings: ThotSettings
    seed: int


def write_ids(sentences: Ragged, stems: list[int], path: Path) -> None:
    """Write `sentences` as stem ids, because thot reserves some strings, such as NULL."""
    stem_strings = np.array(list(map(str, stems)), object)
    with path.open("w", encoding="ascii", newline="\n") as file:
        for row_range in iter_row_chunks(sentences):
            ids, offsets = slice_rows(sentences, row_range)
            words = stem_strings[ids].tolist()
            file.writelines(
                " ".join(words[start:end]) + "\n" for start, end in pairwise(offsets.tolist())
            )


def align_direction(direction: Direction) -> NDArray:
    """Return int16[generated_word_count]: the 1-based aligned position, or 0 if unaligned."""
    align = _align_with_eflomal if direction.settings.model == "eflomal" else _align_with_cascade
    # Multiple threads would sum counts in a nondeterministic order.
    with threadpool_limits(1, user_api="openmp"):
        rows = (matrix.to_list() for _, matrix in align(direction))
        return np.fromiter(chain.from_iterable(rows), np.int16)


def _align_with_eflomal(direction: Direction) -> Iterator[tuple[float, WordAlignmentMatrix]]:
    model = alignment.EflomalAlignmentModel()
    model.seed = direction.seed % 2**32
    model.num_samplers = direction.settings.samplers
    model.deterministic = model.emit_training_alignments = True
    model.read_sentence_pairs(str(direction.conditioning), str(direction.generated))
    # eflomal's default schedule, capped: it runs thousands of sweeps on a tiny corpus.
    default_sweeps = min(MAX_SWEEPS, max(2, round(5000 / sqrt(model.num_sentence_pairs))))
    sweeps = direction.settings.iterations or default_sweeps
    model.set_iterations(max(2, sweeps // 4), max(1, sweeps // 4), sweeps)
    _train_model(model, model.scheduled_iterations)
    return map(model.get_training_alignment, range(model.num_sentence_pairs))


def _align_with_cascade(direction: Direction) -> Iterator[tuple[float, WordAlignmentMatrix]]:
    """Train the models in sequence. Each shares the tables and text of its predecessor."""
    models: list[alignment.AlignmentModel] = [alignment.Ibm1AlignmentModel()]
    for next_model in _CASCADES[direction.settings.model]:
        models.append(next_model(models[-1]))
    models[-1].read_sentence_pairs(str(direction.conditioning), str(direction.generated))
    for model in models:
        _train_model(model, direction.settings.iterations or EM_ITERATIONS)
    # Not `get_training_alignment`, which reads out of bounds in thot's Model 2.
    pairs = map(models[-1].get_sentence_pair, range(models[-1].num_sentence_pairs))
    return (
        models[-1].get_best_alignment(conditioning, generated)
        for conditioning, generated, _ in pairs
    )


def _train_model(model: alignment.AlignmentModel, iterations: int) -> None:
    model.start_training()
    for _ in range(iterations):
        model.train()
    model.end_training()
