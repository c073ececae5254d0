"""Document ids, one per line. Consecutive lines with the same id form one document."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from namt_core.lines import read_lines


def read_document_ids(path: Path, encoding: str) -> list[str]:
    """Return the id on each line of `path`, without surrounding whitespace."""
    return [line.strip() for line in read_lines(path, encoding)]


def iter_document_ranges(ids: Sequence[object] | None, line_count: int) -> Iterator[range]:
    """Yield each document's range of line indices. Without `ids`, each line is a document."""
    for _, group in groupby(range(line_count), ids.__getitem__ if ids else None):
        indices = list(group)
        yield range(indices[0], indices[-1] + 1)
