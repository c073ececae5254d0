"""Streaming writers for the directories that `Text.load` and `ParallelText.load` read."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import (
    CorpusPart,
    Text,
)
from namt_core.vocabulary import Vocabulary
from namt_toolkit.kernels.array_writers import ArrayWriter, ClosingWriter, RaggedWriter


class TextWriter(ClosingWriter):
    """Appends `Text` shards to a directory in the format that `Text.load` reads."""

    def __init__(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self._directory, self._vocabulary = directory, Vocabulary()
        self._words = RaggedWriter(directory, "words", np.int32)
        self._raw = RaggedWriter(directory, "raw", np.uint8)
        self._spans = ArrayWriter(directory / "spans.npy", np.int32, (2,))

    def add(self, text: Text) -> None:
        self._words.add(text.remap_words(self._vocabulary))
        self._raw.add(text.raw)
        self._spans.add(text.spans)

    def close(self) -> None:
        with self._words, self._raw, self._spans:
            self._vocabulary.save(self._directory, "vocabulary")


def save_layout(
    directory: Path, documents: NDArray, parts: Sequence[CorpusPart], kept_lines: NDArray
) -> None:
    """Write the metadata that `ParallelText.load` reads in addition to the two sides.

    Args:
        documents: int32 (pair_count,) document index of each retained pair, or -1.
        parts: The row range of each corpus.
        kept_lines: bool (input_line_count,) keep mask over the lines of all corpora.
    """
    np.save(directory / "documents.npy", documents)
    np.save(directory / "kept_lines.npy", kept_lines)
    (directory / "parts.json").write_text(json.dumps(parts), "utf-8")
