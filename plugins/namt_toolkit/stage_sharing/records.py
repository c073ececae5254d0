"""Streams of pickled objects in a stage directory. They never become part of a saved model."""

import pickle
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

NBEST_SLOT = "nbest"
"""The slot of a stage's input that holds the n-best lists before reranking."""
MAX_STORED_NBEST_SIZE = 500
"""Longer n-best lists take over 0.2 MB per sentence, so they are searched again, not stored."""
_RECORDS_FILE = "records.pickle"


def write_records(records: Iterable[Any], directory: Path) -> None:
    """Write `records` to `directory`, holding one in memory at a time."""
    with (directory / _RECORDS_FILE).open("wb") as file:
        for record in records:
            pickle.dump(record, file)


def iter_records(directory: Path) -> Iterator[Any]:
    """Yield the objects that `write_records` wrote to `directory`."""
    with (directory / _RECORDS_FILE).open("rb") as file:
        while file.peek(1):
            yield pickle.load(file)
