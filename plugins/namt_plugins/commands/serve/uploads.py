"""Reads, translates and edits uploaded files, with the readers and writers of the command line."""

import re
from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote

from fastapi import Response

from namt_core.contracts.document_format import Content, DocumentFormat, DocumentOptions
from namt_core.errors import NamtError
from namt_core.glossary import Glossary
from namt_core.limits import MAX_LINE_CHARACTERS
from namt_core.lines import decode_lines
from namt_plugins.commands.serve.service import Service
from namt_toolkit.documents.content import replace_span, to_plain_text
from namt_toolkit.documents.reading import parse_document, select_format
from namt_toolkit.documents.translation import translate_document

_CONTROL = re.compile(r"[\x00-\x1f\ufffe\uffff]")


class Edit(NamedTuple):
    """Replaces the characters [start, end) of the zero-based line or segment `index`."""

    index: int  # type: ignore[assignment]
    start: int
    end: int
    text: str


class Upload:
    """A parsed file within the server's limits. Its format follows from the extension of `name`.

    Attributes:
        source: The plain text of each line or segment.
        translation: The same for the targets of a bilingual file, or else None.
    """

    def __init__(
        self, service: Service, name: str, content: bytes, encoding: str = "utf-8"
    ) -> None:
        service.check_file_size(content)
        self._translator = service.translator
        self._document: DocumentFormat | None = None
        self.translation: list[str] | None = None
        if format_name := select_format(name):
            options = DocumentOptions(name, *service.translator.model.config.languages, encoding)
            self._document = parse_document(content, format_name, options)
            segments = self._document.segments
            self.source = [to_plain_text(segment.source) for segment in segments]
            if self._document.is_bilingual:
                self.translation = [to_plain_text(segment.target or ()) for segment in segments]
        else:
            lines = decode_lines(BytesIO(content), name, encoding, MAX_LINE_CHARACTERS)
            self.source = list(islice(lines, service.limits.characters + 2))
        service.check_text_size(self.source)

    def translate(self, glossary: Glossary | None = None) -> bytes:
        """Return the translated file. Call it, or `apply_edits`, at most once."""
        if self._document:
            return translate_document(self._translator, self._document, glossary=glossary)
        docs = [0] * len(self.source)
        return _join_lines(self._translator.translate(self.source, docs=docs, glossary=glossary))

    def apply_edits(self, edits: Sequence[Edit]) -> bytes:
        """Return the file with `edits` applied to its translation, which may be its only text."""
        lines = self.source if self.translation is None else self.translation
        ordered = sorted(edits, reverse=True)
        _validate_edits(ordered, lines)
        if not self._document:
            for index, start, end, text in ordered:
                lines[index] = lines[index][:start] + text + lines[index][end:]
            return _join_lines(lines)
        targets: dict[int, Content] = {}
        for index, start, end, text in ordered:
            segment = self._document.segments[index]
            content = (segment.target or ()) if self._document.is_bilingual else segment.source
            targets[index] = replace_span(targets.get(index, content), start, end, text)
        return self._document.serialize(targets, is_translation=False)


def _validate_edits(descending_edits: Sequence[Edit], lines: Sequence[str]) -> None:
    limits = dict(enumerate(map(len, lines)))
    for index, start, end, text in descending_edits:
        if not 0 <= start < end <= limits.get(index, 0) or _CONTROL.search(text):
            raise NamtError(
                f"The edit [{start}, {end}] of segment {index} is empty, outside its text, "
                "overlaps another or has a control character. Use the spans from /v1/check."
            )
        limits[index] = start


def _join_lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def build_file_response(name: str, content: bytes) -> Response:
    """Return `content` as an attachment, so that a browser never renders it on this origin."""
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(
        content, headers={"Content-Disposition": disposition}, media_type="application/octet-stream"
    )
