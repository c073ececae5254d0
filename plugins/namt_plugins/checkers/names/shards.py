"""Splits a large input into shards of whole documents, which workers check independently."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from namt_toolkit.corpora.document_ids import iter_document_ranges

MIN_LINES_PER_WORKER = 2_000
"""With fewer lines, a worker spends about as long loading the model as checking."""
_MIN_SHARD_LINES = 200


class Shard(NamedTuple):
    """Consecutive documents, whose first line has the index `line_offset` in the input."""

    line_offset: int
    source: Sequence[str]
    translation: Sequence[str]
    documents: Sequence[str]


def iter_shards(
    source: Sequence[str], translation: Sequence[str], documents: Sequence[str]
) -> Iterator[Shard]:
    """Yield the shards of the parallel lines. `documents` has the document id of each line."""
    start = 0
    for document in iter_document_ranges(documents, len(source)):
        if document.stop - start >= _MIN_SHARD_LINES or document.stop == len(source):
            lines = slice(start, document.stop)
            yield Shard(start, source[lines], translation[lines], documents[lines])
            start = document.stop
