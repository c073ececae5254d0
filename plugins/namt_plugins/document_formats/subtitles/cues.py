"""The logic that the subtitle formats share.

Cues are edited in place, since subtitle libraries drop cue ids, settings and comments on writing.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping

from namt_core.contracts.document_format import Content, DocumentOptions, Marker, Segment
from namt_plugins.document_formats.subtitles.wrapping import wrap_lines
from namt_toolkit.documents.content import (
    build_content,
    has_text,
    is_wide,
    render_content,
    split_parts,
    to_plain_text,
)
from namt_toolkit.documents.html_tokens import get_tag_name
from namt_toolkit.documents.text_files import TextFile, apply_edits

TIMESTAMP = r"(?:\d{1,4}:)?\d{1,2}:\d{1,2}(?:[.,:]\d{1,4})?"

_SPEAKER_DASH = re.compile(r"\s*[-‐–－](?![-\d])\s*")
_MUSIC_SYMBOL = re.compile(r" ?[♩-♬]++ ?")
# In a line that starts with a speaker's dash, another dash after a space starts the next turn.
_INNER_SYMBOL = re.compile(rf"{_MUSIC_SYMBOL.pattern}|\s[-‐–－](?![-\d]) ?")


class SubtitleDocument(ABC):
    """A `DocumentFormat` with one segment for each cue."""

    is_bilingual = False
    line_break = "\n"
    """The source of a line break within a cue."""

    def __init__(self, data: bytes, options: DocumentOptions) -> None:
        self.file = TextFile(data, options)
        self.segments: list[Segment] = []
        self._spans: list[tuple[int, int]] = []
        self.parse_cues(options.name)

    @abstractmethod
    def parse_cues(self, name: str) -> None:
        """Call `add_cue` for each cue of `file`. Raise `NamtError` if the file is malformed."""

    @abstractmethod
    def parse_line(self, source: str) -> Iterable[str | Marker]:
        """Return the text and markup of one line of a cue."""

    @abstractmethod
    def escape_text(self, text: str) -> str:
        """Return the source that displays `text`."""

    def add_cue(self, cue_id: str, span: tuple[int, int], start_time: str, end_time: str) -> None:
        """Add the cue whose source is the characters `span` of the file, if it has text."""
        parts: list[str | Marker] = []
        previous_text = ""
        for index, line in enumerate(self.split_lines(self.file.text[slice(*span)])):
            line_parts = list(filter(None, self.parse_line(line.strip())))
            starts_turn = _mark_speaker_dash(line_parts)
            symbol = _INNER_SYMBOL if starts_turn else _MUSIC_SYMBOL
            line_parts = split_parts(line_parts, symbol, lambda m: [Marker("break", m[0], " ")])
            text = to_plain_text(tuple(line_parts))
            if index:
                is_separate = starts_turn or _differ_in_script(previous_text, text)
                parts.append(Marker("break" if is_separate else "wrap", self.line_break, " "))
            parts += line_parts
            previous_text = text
        if has_text(content := build_content(parts, _get_pair_key)):
            times = (_parse_timestamp(start_time), _parse_timestamp(end_time))
            line_number = self.file.get_line_number(span[0])
            self.segments.append(Segment(cue_id, content, None, line_number, times))
            self._spans.append(span)

    def split_lines(self, source: str) -> list[str]:
        """Return the lines of the `source` of a cue."""
        return source.split(self.line_break)

    def serialize(self, targets: Mapping[int, Content], is_translation: bool) -> bytes:
        edits = []
        for index, content in targets.items():
            if is_translation and content != (source := self.segments[index].source):
                wrap_count = sum(getattr(part, "role", None) == "wrap" for part in source)
                content = wrap_lines(
                    _capitalize_turns(content), max(wrap_count + 1, 2), self.line_break
                )
            edits.append((*self._spans[index], render_content(content, self.escape_text)))
        return self.file.encode(apply_edits(self.file.text, edits))


def _get_pair_key(marker: Marker) -> str:
    return re.split(r"[.\s]", get_tag_name(marker))[0]  # WebVTT has classes, as in <c.yellow>.


def _differ_in_script(*lines: str) -> bool:
    """Return whether `lines` are the two languages of a bilingual cue."""
    letters = [list(filter(str.isalpha, line)) for line in lines]
    return all(letters) and len({any(map(is_wide, line)) for line in letters}) > 1


def _mark_speaker_dash(parts: list[str | Marker]) -> bool:
    """Make the dash that starts a speaker's line a marker, and return whether there is one."""
    for index, part in enumerate(parts):
        if isinstance(part, str):
            if match := _SPEAKER_DASH.match(part):
                parts[index : index + 1] = [Marker("break", match[0], " "), part[match.end() :]]
            return bool(match)
    return False


def _capitalize_turns(content: Content) -> Content:
    parts, starts_turn = list(content), False
    for index, part in enumerate(content):
        if isinstance(part, Marker):
            starts_turn |= bool(_SPEAKER_DASH.fullmatch(part.data))
        elif starts_turn:
            if part.partition(" ")[0].islower():
                parts[index] = part[0].upper() + part[1:]
            starts_turn = False
    return tuple(parts)


def _parse_timestamp(timestamp: str) -> int:
    """Return `timestamp` in milliseconds."""
    fields = re.split(r"[.,:]", timestamp)
    has_fraction = len(fields) == 4 or not re.fullmatch(r"[\d:]+", timestamp)
    milliseconds = round(float(f"0.{fields.pop()}") * 1000) if has_fraction else 0
    return milliseconds + sum(int(field) * 60**i * 1000 for i, field in enumerate(reversed(fields)))
