"""The `document_format` kind. A component's name is the file extension that it reads."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable


class Marker(NamedTuple):
    """Inline markup in a segment."""

    role: Literal["open", "close", "object", "break", "anchor", "wrap"]
    """`open` and `close` enclose text and nest. An `object`, such as code, moves like a word.
    No word moves across a `break`. An `anchor`, such as a bookmark, has no width. A `wrap` is a
    line break within a sentence, which translation removes."""
    data: Any = None
    """What the format needs to write it."""
    text: str = ""
    """What stands for it in the segment's plain text: a space if it separates words."""
    is_link: bool = False
    """Whether the pair that it opens must keep some text, unlike mere formatting."""


Content = tuple[str | Marker, ...]
"""Unescaped text, without line terminators, and its inline markup."""


class Segment(NamedTuple):
    """A unit of translatable text, such as a paragraph or a cue."""

    id: str
    """The file's own id for it, or else a label such as "paragraph 3"."""
    source: Content
    target: Content | None = None
    """The existing translation in a bilingual file."""
    line: int | None = None
    """The 1-based line of the file where it starts."""
    times: tuple[int, int] | None = None
    """The start and end of a cue, in milliseconds."""


class DocumentOptions(NamedTuple):
    """The file's `name` for error messages, language codes, and an encoding if it declares none."""

    name: str
    source_language: str
    target_language: str
    encoding: str = "utf-8"


@runtime_checkable
class DocumentFormat(Protocol):
    """One parsed file. The factory takes its bytes and `DocumentOptions`, or raises `NamtError`."""

    is_bilingual: bool
    segments: Sequence[Segment]

    def serialize(self, targets: Mapping[int, Content], is_translation: bool) -> bytes:
        """Return the file with `targets`, by segment index. Call it at most once.

        A bilingual file keeps its source, and any other has it replaced. If `is_translation` is
        false, `targets` are corrections: review states, languages and line breaks stay unchanged.
        """
