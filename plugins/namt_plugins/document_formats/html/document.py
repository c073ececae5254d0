"""The `DocumentFormat` of HTML."""

import re
from collections.abc import Mapping

from namt_core.contracts.document_format import Content, DocumentOptions, Segment
from namt_toolkit.documents.html_text import HtmlText
from namt_toolkit.documents.languages import is_same_language
from namt_toolkit.documents.text_files import TextFile, find_declared_encoding

_CHARSET = rb"""(?:charset|encoding)\s*=\s*["']?([\w-]+)"""
_ROOT_TAG = re.compile(r"<html\s[^<>]*+>", re.IGNORECASE)
_LANGUAGE_ATTRIBUTE = re.compile(r"""(\s(?:xml:)?lang\s*+=\s*+["']?)([\w-]+)""", re.IGNORECASE)


class HtmlDocument:
    """A page or a fragment. It is edited in place, and keeps its encoding."""

    is_bilingual = False

    def __init__(self, data: bytes, options: DocumentOptions) -> None:
        self._options = options
        declared = find_declared_encoding(data, _CHARSET)
        self._file = TextFile(data, options, declared)
        # ASCII with character references is valid in any encoding that an ASCII page declares.
        needs_references = data.isascii() and declared not in ("", "utf-8")
        self._encoding = "ascii" if needs_references else self._file.encoding
        self._html = HtmlText(self._file.text)
        self.segments = [
            Segment(str(number), unit.content, line=self._file.get_line_number(unit.start))
            for number, unit in enumerate(self._html.units, 1)
        ]

    def serialize(self, targets: Mapping[int, Content], is_translation: bool) -> bytes:
        text = self._html.render(targets)
        if is_translation and targets:
            text = _ROOT_TAG.sub(
                lambda tag: _LANGUAGE_ATTRIBUTE.sub(self._replace_language, tag[0]), text, count=1
            )
        return self._file.encode(text, self._encoding)

    def _replace_language(self, match: re.Match[str]) -> str:
        is_source = is_same_language(match[2], self._options.source_language)
        return match[1] + self._options.target_language if is_source else match[0]
