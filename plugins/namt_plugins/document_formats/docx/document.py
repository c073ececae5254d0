"""The `DocumentFormat` of Word documents."""

import re
from collections.abc import Mapping
from io import BytesIO
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from namt_core.contracts.document_format import Content, DocumentOptions, Segment
from namt_core.errors import NamtError
from namt_plugins.document_formats.docx.paragraphs import Paragraph
from namt_plugins.document_formats.docx.runs import qualify_name
from namt_toolkit.documents.content import has_text
from namt_toolkit.formats.safe_xml import Element, parse_xml, serialize_xml
from namt_toolkit.formats.safe_zip import read_zip_members

_CONTENT_TYPES = "[Content_Types].xml"
_PART_KINDS = ("main", "footnotes", "endnotes", "header", "footer")
_TEXT_PART_TYPE = re.compile(rf"(?:wordprocessingml|ms-word).*\.({'|'.join(_PART_KINDS)})\+xml")


class DocxDocument:
    """The body, notes, headers and footers, with their tables and text boxes.

    Every other part of the package, including the comments, is copied unchanged.
    """

    is_bilingual = False

    def __init__(self, data: bytes, options: DocumentOptions) -> None:
        self._members = read_zip_members(data, options.name)
        self._roots: dict[str, Element] = {}
        self.segments: list[Segment] = []
        self._paragraphs: list[tuple[str, Paragraph]] = []
        for path, kind in self._list_text_parts(options.name):
            self._roots[path] = parse_xml(self._members[path], f"{options.name}, part {path}")
            prefix = "" if kind == "main" else f"{PurePosixPath(path).stem} "
            root = self._roots[path]
            for number, element in enumerate(root.iter(qualify_name(root, "p")), 1):
                paragraph = Paragraph(element)
                if has_text(paragraph.content):
                    self.segments.append(Segment(f"{prefix}paragraph {number}", paragraph.content))
                    self._paragraphs.append((path, paragraph))

    def serialize(self, targets: Mapping[int, Content], is_translation: bool) -> bytes:
        for index, content in targets.items():
            self._paragraphs[index][1].write(content)
        changed_paths = {self._paragraphs[index][0] for index in targets}
        buffer = BytesIO()
        with ZipFile(buffer, "w") as archive:
            for path, data in self._members.items():
                data = serialize_xml(self._roots[path]) if path in changed_paths else data
                # A ZipInfo has a constant date, so the output is reproducible.
                archive.writestr(ZipInfo(path), data, ZIP_DEFLATED)
        return buffer.getvalue()

    def _list_text_parts(self, name: str) -> list[tuple[str, str]]:
        """Return the path and kind of each part with text, starting with the body."""
        content_types = parse_xml(self._members.get(_CONTENT_TYPES, b"<Types/>"), name)
        parts = {
            path: match[1]
            for override in content_types.iterchildren("{*}Override")
            if (match := _TEXT_PART_TYPE.search(override.get("ContentType", "")))
            and (path := override.get("PartName", "").lstrip("/")) in self._members
        }
        if "word/document.xml" in self._members:  # A default content type may cover it.
            parts.setdefault("word/document.xml", "main")
        if "main" not in parts.values():
            raise NamtError(f"{name} is a zip archive, but not a Word document. Save it as DOCX.")
        return sorted(parts.items(), key=lambda part: (_PART_KINDS.index(part[1]), part[0]))
