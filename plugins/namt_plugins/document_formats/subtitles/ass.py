"""Advanced SubStation Alpha subtitles, and their predecessor SSA."""

import re
from collections.abc import Iterable

from namt_core.contracts.document_format import Marker
from namt_core.errors import NamtError
from namt_plugins.document_formats.subtitles.cues import TIMESTAMP, SubtitleDocument
from namt_toolkit.documents.content import split_text

_DEFAULT_FIELDS = "Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text"
_LINE = re.compile(r"^[ \t]*+(?:\[(?P<section>[^\]\n]+)\]|(?P<key>\w+):(?P<value>.*))", re.M)
# After the override \p1, the text is a vector drawing until \p0.
_MARKUP = re.compile(r"\{(?=[^{}]*\\p[1-9])[^{}]*+\}[^{]*+|\{[^{}]*+\}|\\[hn]")
_LINE_BREAK = re.compile(r"\\N(?![^{}]{0,1000}\})")
_SPECIAL_TEXT = re.compile(r"[{}]|\\(?=[Nnh]|\Z)")
_FULL_WIDTH = {"{": "｛", "}": "｝", "\\": "＼"}


class AssDocument(SubtitleDocument):
    """ASS subtitles. A segment's id is the position of its `Dialogue` line."""

    line_break = r"\N"

    def parse_cues(self, name: str) -> None:
        section, has_events, fields, number = "", False, _split_fields(_DEFAULT_FIELDS), 0
        for line in _LINE.finditer(self.file.text):
            if line["section"]:
                section = line["section"].lower()
                has_events |= section in ("events", "script info")
            elif section == "events" and line["key"] == "Format":
                fields = _split_fields(line["value"])
            elif line["key"] == "Dialogue":
                values = dict(zip(fields, line["value"].split(",", len(fields) - 1), strict=False))
                times = [values.get(field, "").strip().lstrip("-") for field in ("start", "end")]
                if "text" not in values or not all(re.fullmatch(TIMESTAMP, time) for time in times):
                    raise NamtError(
                        f"{name}, line {self.file.get_line_number(line.start())}: the dialogue is "
                        f"malformed. Give it the fields {', '.join(fields)}."
                    )
                number += 1
                self.add_cue(str(number), (line.end() - len(values["text"]), line.end()), *times)
        if not has_events:
            raise NamtError(
                f"{name}, line 1: an ASS file needs an [Events] section. Check its format."
            )

    def split_lines(self, source: str) -> list[str]:
        return _LINE_BREAK.split(source)

    def parse_line(self, source: str) -> Iterable[str | Marker]:
        return split_text(source, _MARKUP, _create_marker)

    def escape_text(self, text: str) -> str:
        """ASS has no portable escapes, so special characters get their full-width forms."""
        return _SPECIAL_TEXT.sub(lambda match: _FULL_WIDTH[match[0]], text)


def _split_fields(format_line: str) -> list[str]:
    return [field.strip().lower() for field in format_line.split(",")]


def _create_marker(match: re.Match[str]) -> list[Marker]:
    return [Marker("anchor", match[0]) if match[0][0] == "{" else Marker("break", match[0], " ")]
