"""Moves markup out of words, numbers and names, which a tag would split for the engine."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby

from namt_core.contracts.document_format import Content, Marker
from namt_core.forced_spans import COPY
from namt_core.glossary import Glossary
from namt_core.model import Model
from namt_core.preprocessing import prepare_document
from namt_toolkit.documents.content import iter_offsets, merge_text, to_plain_text

Span = tuple[int, int]


def move_markers_to_boundaries(
    contents: Sequence[Content], model: Model, glossary: Glossary | None
) -> list[Content]:
    """Return `contents` with no marker inside a token, a name, a glossary match or a quantity."""
    indices = [index for index, content in enumerate(contents) if _may_split_word(content)]
    lines = [to_plain_text(contents[index]) for index in indices]
    spans_by_line: list[list[Span]] = [[] for _ in lines]
    for sentence in prepare_document(model, lines, glossary=glossary).sentences:
        tokens = sentence.tokens
        # A run of copied text is one token, but it stays intact with tags inside.
        spans = [(t.start, t.end) for t in tokens if " " not in sentence.line[t.start : t.end]]
        spans += [(name.start, name.end) for name in sentence.names]
        spans += [
            (tokens[proposal.start].start, tokens[proposal.end - 1].end)
            for proposal in sentence.proposals
            if proposal.origin != COPY
        ]
        spans_by_line[sentence.line_index] += spans
    moved = list(contents)
    for index, spans in zip(indices, spans_by_line, strict=True):
        moved[index] = move_markers(contents[index], spans)
    return moved


def move_markers(content: Content, spans: Sequence[Span]) -> Content:
    """Move each marker without width that is inside one of `spans` to that span's start or end.

    The markers keep their order. Those of a span stay if a link would lose its text, or if the span
    only seems to be one word or number because two elements adjoin, as in a menu.
    """
    text, spans = to_plain_text(content), _merge_spans(spans)
    starts = [start for start, _ in spans]
    markers = [(offset, part) for offset, part in iter_offsets(content) if isinstance(part, Marker)]
    offsets = [offset for offset, _ in markers]

    def find_span(index: int) -> Span | None:
        span = spans[bisect_right(starts, offsets[index]) - 1] if spans else (0, 0)
        return span if span[0] < offsets[index] < span[1] else None

    def separates_items(index: int) -> bool:
        offset = offsets[index]
        adjoins = offsets[index - 1] == offset and markers[index - 1][1].role == "close"
        return adjoins and text[offset - 1].isdigit() == text[offset].isdigit()

    partners, stack = {}, []
    for index, (_, marker) in enumerate(markers):
        if marker.role == "open":
            stack.append(index)
        elif marker.role == "close":
            partners[stack.pop()] = index
    for span, group in groupby(range(len(markers)), find_span):
        indices = list(group)
        if not span or any(markers[index][1].text for index in indices):
            continue
        first_close = next((i for i in indices if markers[i][1].role == "close"), indices[-1] + 1)
        last_open = max((i for i in indices if i < first_close and i in partners), default=-1)
        emptied = [
            i
            for i in indices
            if i > first_close and i in partners and offsets[partners[i]] <= span[1]
        ]
        if not any(markers[i][1].is_link or separates_items(i) for i in emptied):
            for index in indices:
                offsets[index] = span[0] if index <= last_open else span[1]
    parts: list[str | Marker] = []
    end = 0
    for offset, (_, marker) in zip(offsets, markers, strict=True):
        parts += [text[end:offset], marker]
        end = offset + len(marker.text)
    return merge_text([*parts, text[end:]])


def _may_split_word(content: Content) -> bool:
    text = to_plain_text(content)
    return any(
        isinstance(part, Marker)
        and part.role != "wrap"
        and 0 < offset < len(text)
        and not (text[offset - 1].isspace() or text[offset].isspace())
        for offset, part in iter_offsets(content)
    )


def _merge_spans(spans: Sequence[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
