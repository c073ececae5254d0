"""The document boundaries of monolingual corpora."""

from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.config.schema import Config
from namt_core.lines import iter_lines, require_same_length
from namt_core.training_data import TrainingData

_FILE = "documents.npy"


def validate_document_ids(config: Config, name: str) -> None:
    """Raise `NamtError` unless the corpus `name` has one id per line, or no ids."""
    spec = config.data.monolingual[name]
    if spec.docs:
        encoding = spec.encoding or config.data.encoding
        files = spec.file, spec.docs
        require_same_length(*((f, sum(1 for _ in iter_lines(f.path, encoding))) for f in files))


def save_documents(config: Config, name: str, keep_mask: bytearray, directory: Path) -> None:
    """Write each kept line's document index, if it has ids. `keep_mask` omits blank lines."""
    if config.data.monolingual[name].docs:
        indices: dict[str, int] = {}
        documents = [
            indices.setdefault(document_id, len(indices)) if document_id else -1
            for document_id in compress(_iter_nonblank_line_ids(config, name), keep_mask)
        ]
        np.save(directory / _FILE, np.array(documents, np.int32))


def load_documents(data: TrainingData, name: str) -> NDArray:
    """Return int32[line_count]: the document index of each line of `name`, or -1 without an id."""
    directory = data.directories.get("monolingual")
    if directory and (path := directory / "training" / name / _FILE).exists():
        return np.load(path)
    return np.full(len(data.monolingual[name]), -1, np.int32)


def _iter_nonblank_line_ids(config: Config, name: str) -> Iterator[str]:
    spec = config.data.monolingual[name]
    assert spec.docs is not None
    encoding = spec.encoding or config.data.encoding
    rows = zip(*(iter_lines(file.path, encoding) for file in (spec.file, spec.docs)), strict=True)
    return (document_id.strip() for line, document_id in rows if line.strip())
