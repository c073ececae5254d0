"""Decodes the text formats, and edits them in place so that all other characters are kept."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Iterable

from namt_core.contracts.document_format import DocumentOptions
from namt_core.errors import NamtError
from namt_core.lines import ENCODING_HINT

Edit = tuple[int, int, str]
"""The start and end offsets of a span, and its replacement."""

NEWLINE = re.compile(r"\r*\n|\r")

_ENCODING_BY_BOM = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class TextFile:
    """A decoded file. `text` has no byte order mark, and each line terminator is LF."""

    def __init__(self, data: bytes, options: DocumentOptions, declared_encoding: str = "") -> None:
        """Decode `data` by its byte order mark, `options.encoding` or else `declared_encoding`."""
        bom_encodings = [name for bom, name in _ENCODING_BY_BOM.items() if data.startswith(bom)]
        self.encoding = next(iter(bom_encodings), options.encoding)
        text = _decode(data, self.encoding)
        if "\0" in text and declared_encoding and not bom_encodings:
            self.encoding = declared_encoding
            text = _decode(data, self.encoding)
        if "\0" in text:
            line_number = text.count("\n", 0, text.index("\0")) + 1
            raise NamtError(
                f"{options.name}, line {line_number}: this is not {self.encoding}. {ENCODING_HINT}"
            )
        self._bom = "\ufeff" * text.startswith("\ufeff")
        self._newline = match[0][-2:] if (match := NEWLINE.search(text)) else "\n"
        self.text = NEWLINE.sub("\n", text.lstrip("\ufeff"))
        self.line_starts = [0, *(match.end() for match in re.finditer("\n", self.text))]

    def get_line_number(self, offset: int) -> int:
        """Return the 1-based line of the character at `offset`."""
        return bisect_right(self.line_starts, offset)

    def encode(self, text: str, encoding: str = "utf-8") -> bytes:
        """Encode `text` with this file's line terminator, and a byte order mark if it had one."""
        text = self._bom + text.replace("\n", self._newline)
        return text.encode(encoding, "xmlcharrefreplace")


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Return `text` with `edits` applied. Their spans must not overlap."""
    chunks, offset = [], 0
    for start, end, replacement in sorted(edits):
        chunks += [text[offset:start], replacement]
        offset = end
    return "".join(chunks) + text[offset:]


def find_declared_encoding(data: bytes, pattern: bytes) -> str:
    """Return the encoding that group 1 of `pattern` names near the start of `data`, or ""."""
    match = re.search(pattern, data[:8192], re.IGNORECASE)
    try:
        name = codecs.lookup(match[1].decode()).name if match else ""
    except LookupError:
        return ""
    return "gb18030" if name in ("gb2312", "gbk") else name  # Files mislabel these subsets.


def _decode(data: bytes, encoding: str) -> str:
    """Return the text of `data`, with NUL for each undecodable byte."""
    try:
        return data.decode(encoding, "namt.mark")
    except (LookupError, UnicodeError) as error:
        raise NamtError(f"'{encoding}' is not an encoding. Try utf-8, gbk or utf-16.") from error
