"""SubRip and WebVTT, which both have a timing line before the lines of each cue."""

import html
import re
from collections.abc import Iterable

from namt_core.contracts.document_format import Marker
from namt_core.errors import NamtError
from namt_plugins.document_formats.subtitles.cues import TIMESTAMP, SubtitleDocument
from namt_toolkit.documents.content import split_text

_TIMING_LINE = re.compile(rf"^[ \t]*+({TIMESTAMP})[ \t]*+--?>[ \t]*+({TIMESTAMP})(?!\S).*", re.M)
# A line with an arrow between digits, or with two timestamps, is meant to be a timing line.
_INTENDED_TIMING_LINE = re.compile(r"^[ \t]*+\d++:\d.{0,30}(?:-->|\d:\d\d[,.]\d{3}).*", re.M)
_SRT_TAG = re.compile(r"</?[A-Za-z][^<>]*+>|\{\\[^{}]*+\}")
_VTT_TAG = re.compile(r"<rt>[^<>]*+(?:</rt>)?|</?[A-Za-z\d][^<>]*+>")
_FULL_WIDTH = str.maketrans("<>{}", "＜＞｛｝")


class SrtDocument(SubtitleDocument):
    """SubRip subtitles. A segment's id is the number of its cue."""

    def parse_cues(self, name: str) -> None:
        text = self.file.text
        for match in _INTENDED_TIMING_LINE.finditer(text):
            if not _TIMING_LINE.fullmatch(match[0]):
                raise NamtError(
                    f"{name}, line {self.file.get_line_number(match.start())}: the timing "
                    f"'{match[0][:80]}' is malformed. Write it as 00:00:01,000 --> 00:00:02,500."
                )
        timings = list(_TIMING_LINE.finditer(text))
        self.check_header(name, bool(timings))
        cue_id = text[: timings[0].start()].rpartition("\n\n")[2].strip() if timings else ""
        for number, timing in enumerate(timings, 1):
            is_last = number == len(timings)
            block = text[timing.end() : None if is_last else timings[number].start()]
            payload, next_id = self.split_block(block, is_last)
            start = timing.end() + len(payload) - len(payload.lstrip())
            span = (start, start + len(payload.strip()))
            is_id = cue_id and "\n" not in cue_id and not cue_id.startswith("WEBVTT")
            self.add_cue(cue_id if is_id else str(number), span, timing[1], timing[2])
            cue_id = next_id

    def check_header(self, name: str, has_cues: bool) -> None:
        """Raise `NamtError` if the file is not in this format."""
        if not has_cues and self.file.text.strip():
            raise NamtError(
                f"{name}, line 1: an SRT file needs timing lines such as 00:00:01,000 --> "
                "00:00:02,500. For plain text, use the format 'text'."
            )

    def split_block(self, block: str, is_last: bool) -> tuple[str, str]:
        """Split the text between two timing lines into a cue's text and the next cue's id."""
        payload, _, last_line = block.rstrip().rpartition("\n")
        cue_id = last_line.strip().lstrip("\ufeff")
        return (payload, cue_id) if cue_id.isdigit() and not is_last else (block, "")

    def parse_line(self, source: str) -> Iterable[str | Marker]:
        return split_text(source, _SRT_TAG, _create_marker)

    def escape_text(self, text: str) -> str:
        """SRT has no escapes, so text that would be read as a tag gets full-width brackets."""
        return _SRT_TAG.sub(lambda match: match[0].translate(_FULL_WIDTH), text)


class VttDocument(SrtDocument):
    """WebVTT subtitles. A segment's id is the identifier of its cue, or else its position."""

    def check_header(self, name: str, has_cues: bool) -> None:
        if not self.file.text.lstrip().startswith("WEBVTT"):
            raise NamtError(f"{name}, line 1: a WebVTT file starts with WEBVTT. Add that line.")

    def split_block(self, block: str, is_last: bool) -> tuple[str, str]:
        payload, *other_blocks = re.split(r"\n\n|\n[ \t]+\n(?=NOTE|[^\n]*+\n?\Z)", block)
        if not other_blocks:
            return super().split_block(block, is_last)
        return payload, other_blocks[-1].strip()

    def parse_line(self, source: str) -> Iterable[str | Marker]:
        parts = split_text(source, _VTT_TAG, _create_marker)
        return [
            re.sub("[\r\n]", " ", html.unescape(part)) if isinstance(part, str) else part
            for part in parts
        ]

    def escape_text(self, text: str) -> str:
        return html.escape(text, quote=False)


def _create_marker(match: re.Match[str]) -> list[Marker]:
    tag = match[0]
    if tag.startswith(("{", "<rt>")) or tag[1].isdigit():
        return [Marker("anchor", tag)]
    return [Marker("close" if tag.startswith("</") else "open", tag)]
