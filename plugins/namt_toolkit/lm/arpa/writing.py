"""Writes ARPA files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.vocabulary import Vocabulary
from namt_toolkit.lm.arpa.words import encode_arpa_word
from namt_toolkit.lm.levels import Level
from namt_toolkit.output_files import open_atomic

_BATCH_SIZE = 1 << 14


def write_arpa(levels: Sequence[Level], vocabulary: Vocabulary, path: Path) -> None:
    """Atomically write `levels`, lowest order first, to `path` in ARPA format."""
    encoded_words = np.array([encode_arpa_word(word) for word in vocabulary.words], object)
    with open_atomic(path) as file:
        file.write("\\data\\\n")
        for order, level in enumerate(levels, 1):
            file.write(f"ngram {order}={len(level.words)}\n")
        for order in range(1, len(levels) + 1):
            file.write(f"\n\\{order}-grams:\n")
            file.writelines(_format_section(levels[:order], encoded_words, order < len(levels)))
        file.write("\n\\end\\\n")


def _format_section(
    levels: Sequence[Level], encoded_words: NDArray, has_backoffs: bool
) -> Iterator[str]:
    """Yield the lines of the highest of `levels`, in batches."""
    top = levels[-1]
    line = "%.8g\t" + " ".join(["%s"] * len(levels)) + ("\t%.8g\n" if has_backoffs else "\n")
    for start in range(0, len(top.words), _BATCH_SIZE):
        batch = slice(start, start + _BATCH_SIZE)
        columns = [top.backoffs[batch] / np.log(10)] if has_backoffs else []
        indices: slice | NDArray = batch
        for level in reversed(levels):
            columns.insert(0, encoded_words[level.words[indices]])
            indices = level.prefixes[indices]
        columns.insert(0, top.probabilities[batch] / np.log(10))
        rows = zip(*(column.tolist() for column in columns), strict=True)
        yield "".join(map(line.__mod__, rows))
