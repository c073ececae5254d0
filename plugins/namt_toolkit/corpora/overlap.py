"""Detects a tune set that is largely training text, on which tuning would learn wrong weights."""

import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from namt_core.config.schema import Config
from namt_core.corpus import EvaluationSet, ParallelText
from namt_core.errors import NamtError
from namt_toolkit.corpora.files import CorpusFiles

CHECKSUMS_FILE = "line_checksums.npy"
"""In a model's `text` directory: the sorted checksums of its training lines."""
_MAX_OVERLAP = 0.5
_NON_WORD = re.compile(r"\W+")


def compute_line_checksums(lines: Iterable[str]) -> NDArray:
    """Return the uint32 CRC of each line, ignoring case, spacing and punctuation."""
    keys = (_NON_WORD.sub("", normalize("NFKC", line)).casefold() for line in lines)
    return np.fromiter((zlib.crc32(key.encode()) for key in keys), np.uint32)


def save_line_checksums(text: ParallelText, directory: Path) -> None:
    """Write `CHECKSUMS_FILE` for the sentences of both sides of `text`."""
    pairs = np.flatnonzero(text.is_sentence).tolist()
    lines = (side.line(pair) for side in (text.source, text.target) for pair in pairs)
    np.save(directory / CHECKSUMS_FILE, np.unique(compute_line_checksums(lines)))


def iter_training_lines(corpora: Iterable[CorpusFiles]) -> Iterator[str]:
    """Yield the sentences of both sides of `corpora`."""
    return (line for corpus in corpora for row in corpus.iter_rows() for line in row)


def load_line_checksums(config: Config, text_directory: Path | None) -> NDArray:
    """Return a model's stored checksums, or else those of its corpora that are still on disk."""
    if text_directory and (text_directory / CHECKSUMS_FILE).exists():
        return np.load(text_directory / CHECKSUMS_FILE)
    corpora = (
        CorpusFiles(spec, config)
        for spec in config.data.train.values()
        if not spec.lexicon and all(Path(file).is_file() for file in spec.get_files())
    )
    return compute_line_checksums(iter_training_lines(corpora))


def reject_training_text(tune_set: EvaluationSet, training_checksums: NDArray) -> None:
    """Raise `NamtError` if most lines of `tune_set` have a side among `training_checksums`."""
    sides = [tune_set.source, *zip(*(line.texts for line in tune_set.references), strict=True)]
    checksums = np.array([compute_line_checksums(side) for side in sides])
    has_text = checksums != 0
    is_known = (np.isin(checksums, training_checksums) & has_text).any(axis=0) & has_text[0]
    if is_known.sum() > _MAX_OVERLAP * has_text[0].sum():
        raise NamtError(
            f"The tune set is largely training text: {is_known.sum():,} of its "
            f"{has_text[0].sum():,} lines are in a training corpus, such as line "
            f"{is_known.argmax() + 1:,}. Tune on sentences that are not in data.train."
        )
