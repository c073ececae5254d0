"""Validates input lines and groups them into documents."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from namt_core import markup as moses_markup
from namt_core.errors import NamtError
from namt_core.glossary import ForcedTranslation
from namt_core.limits import MAX_LINE_CHARACTERS, MAX_NBEST_CHARACTERS

_LINES_PER_BATCH = 50


class Line(NamedTuple):
    """An input line with its markup removed. `document` is its document id, or None."""

    document: object
    text: str
    markup_spans: Sequence[ForcedTranslation]


def group_documents(
    lines: Iterable[str], docs: Sequence[object] | None, markup: bool, origin: str, nbest: int = 1
) -> Iterator[list[Line]]:
    """Lazily group consecutive lines with the same id in `docs`, parsing markup if `markup`.

    If `docs` is None, each line is a document. `origin` names the input in error messages.
    """
    max_characters = min(MAX_LINE_CHARACTERS, MAX_NBEST_CHARACTERS // nbest)

    def parse_line(index: int, line: str) -> Line:
        try:
            if len(line) > max_characters:
                fix = f"Split it, or lower nbest from {nbest:,}" if nbest > 1 else "Split it"
                raise NamtError(f"The line exceeds {max_characters:,} characters. {fix}.")
            text, markup_spans = moses_markup.parse_markup(line) if markup else (line, [])
        except NamtError as error:
            raise NamtError(f"{origin}, line {index + 1}: {error}") from None
        return Line(None if docs is None else docs[index], text, markup_spans)

    parsed = (parse_line(index, line) for index, line in enumerate(lines))
    if docs is None:
        return ([line] for line in parsed)
    return (list(group) for _, group in groupby(parsed, lambda line: line.document))


def batch_documents(documents: Iterable[list[Line]]) -> Iterator[list[list[Line]]]:
    """Group whole documents into batches large enough to amortize sending them to a worker."""
    batch: list[list[Line]] = []
    for document in documents:
        batch.append(document)
        if sum(map(len, batch)) >= _LINES_PER_BATCH:
            yield batch
            batch = []
    if batch:
        yield batch
