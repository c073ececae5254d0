"""Text that is checked as one line, and the mapping of its findings back to the original lines."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from namt_toolkit.names.findings import Finding, Span


class Excerpt(NamedTuple):
    """The characters [start, end) of the line at `line_index`."""

    line_index: int
    start: int
    end: int


class Passage:
    """Consecutive excerpts of one file. A space joins those from different lines."""

    def __init__(self, lines: Sequence[str], excerpts: Sequence[Excerpt], line_index: int) -> None:
        """Join `excerpts` of `lines`. If there are none, the passage is at `line_index`."""
        self._excerpts: list[Excerpt] = []
        for excerpt in excerpts or [Excerpt(line_index, 0, 0)]:
            if self._excerpts and self._excerpts[-1].line_index == excerpt.line_index:
                excerpt = self._excerpts.pop()._replace(end=excerpt.end)
            self._excerpts.append(excerpt)
        texts = [lines[i][start:end] if end else "" for i, start, end in self._excerpts]
        self.text = " ".join(texts)
        self._offsets = list(accumulate((len(text) + 1 for text in texts[:-1]), initial=0))

    @classmethod
    def from_lines(cls, lines: Sequence[str], indices: Sequence[int], fallback: int) -> "Passage":
        """Join the whole lines at `indices`. If there are none, the passage is at `fallback`."""
        return cls(lines, [Excerpt(index, 0, len(lines[index])) for index in indices], fallback)

    def locate_span(self, start: int, end: int) -> Excerpt:
        """Return the part of the span [start, end) of `text` that is in its first line."""
        index = bisect_right(self._offsets, start) - 1
        excerpt = self._excerpts[index]
        shift = excerpt.start - self._offsets[index]
        return Excerpt(excerpt.line_index, start + shift, min(end + shift, excerpt.end))


class PassagePair(NamedTuple):
    """A source passage and its translation."""

    source: Passage
    target: Passage

    def relocate_finding(self, finding: Finding) -> Finding:
        """Return a finding in this pair with the line numbers and offsets of the original files."""
        source = self.source.locate_span(
            *finding.source_span or _project_span(finding.target_span, self.target, self.source)
        )
        target = self.target.locate_span(
            *finding.target_span or _project_span(finding.source_span, self.source, self.target)
        )
        return finding._replace(
            line=target.line_index + 1,
            source_line=source.line_index + 1,
            source_span=finding.source_span and source[1:],
            target_span=finding.target_span and target[1:],
            # A name that a line break divides cannot be replaced within one line.
            fixable=finding.fixable and target.end - target.start == len(finding.found),
        )


def _project_span(span: Span | None, origin: Passage, destination: Passage) -> Span:
    """Return an empty span of `destination` at the relative position of `span` in `origin`."""
    offset = span[0] * len(destination.text) // len(origin.text) if span else 0
    return offset, offset
