"""Converts a segment to one line with numbered tags for the engine, and its translation back."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple
from unicodedata import normalize

from namt_core.characters import strip_invisible
from namt_core.contracts.document_format import Content, Marker
from namt_toolkit.documents.content import has_text, is_wide, merge_text

_TAG_TEMPLATES = {"open": "<{}>", "close": "</{}>", "object": "{{{}}}"}
_CLOSING_PUNCTUATION = re.compile(r"[,.;:!?)\]”](?!\w)")
# Headings and table labels in Han characters are often justified with spaces.
_LETTER_SPACED = re.compile(r"(?:[\u4e00-\u9fff]\s++)++[\u4e00-\u9fff][:：]?")
_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]+")


class _Structure(NamedTuple):
    """What a translation must preserve. A pair is represented by its opening tag."""

    parents: dict[str, str]
    non_empty: set[str]
    """The pairs that enclose text, and "" if the line has any."""
    ordered: list[str]
    """The breaks and anchors."""


class TaggedLine:
    """A segment as the engine sees it.

    `text` has <g1> and </g1> for a pair, {g2} for an object and <g3/> for a break or an anchor.
    Whitespace and markup around the whole segment are withheld.
    """

    def __init__(self, content: Content) -> None:
        self._prefix, middle, self._suffix = _split_edges(content)
        self._parts = merge_text(
            part.text if isinstance(part, Marker) and part.role == "wrap" else part
            for part in middle
        )
        if len(self._parts) == 1 and isinstance(text := self._parts[0], str):
            self._parts = ("".join(text.split()) if _LETTER_SPACED.fullmatch(text) else text,)
        stem = _choose_tag_stem(self._parts)
        self._pattern = re.compile(rf"(</?{stem}\d+/?>|\{{{stem}\d+\}})", re.IGNORECASE)
        self._markers: dict[str, Marker] = {}
        chunks: list[str] = []
        open_names: list[str] = []
        for part in self._parts:
            if isinstance(part, Marker):
                name = open_names.pop() if part.role == "close" else f"{stem}{len(self._markers)}"
                if part.role == "open":
                    open_names.append(name)
                tag = _TAG_TEMPLATES.get(part.role, "<{}/>").format(name)
                self._markers[tag], part = part, tag
            chunks.append(part)
        self.text = "".join(chunks)

    def restore(self, translation: str) -> Content | None:
        """Return the content for `translation`, or None if its tags differ from those of `text`."""
        chunks = self._pattern.split(_CONTROL_CHARACTERS.sub(" ", translation))
        chunks[1::2] = [tag.lower() for tag in chunks[1::2]]
        source_chunks = self._pattern.split(self.text)
        if sorted(chunks[1::2]) != sorted(self._markers):
            return None
        structure = self._describe_structure(source_chunks)
        if self._describe_structure(chunks) != structure:
            return None
        self._correct_spacing(chunks, source_chunks, structure.non_empty)
        parts = (self._markers[chunk] if i % 2 else chunk for i, chunk in enumerate(chunks))
        return merge_text([*self._prefix, *parts, *self._suffix])

    def list_fragments(self) -> list[str]:
        """Return the text between the tags, to translate separately if `restore` fails."""
        return [part.strip() for part in self._parts if isinstance(part, str) and has_text((part,))]

    def join_fragments(self, translations: Iterator[str]) -> Content:
        """Return the content with the next item of `translations` for each fragment."""
        parts: list[str | Marker] = []
        previous_character = ""
        for part in self._parts:
            if isinstance(part, str) and has_text((part,)):
                translation = _CONTROL_CHARACTERS.sub(" ", next(translations)).strip()
                part = translation if has_text((translation,)) else part
            if isinstance(part, str) or part.role == "object":
                text = part if isinstance(part, str) else "x"
                if text[0].isalnum() and previous_character.strip() and not is_wide(text[0]):
                    index = len(parts)
                    while _has_role(parts[index - 1], "open"):
                        index -= 1
                    parts.insert(index, "" if is_wide(previous_character) else " ")
                previous_character = text[-1]
            elif part.role == "break":
                previous_character = ""
            parts.append(part)
        return merge_text([*self._prefix, *parts, *self._suffix])

    def _describe_structure(self, chunks: Sequence[str]) -> _Structure:
        parents, non_empty, ordered, stack = {}, set(), [], [""]
        for index, chunk in enumerate(chunks):
            role = self._markers[chunk].role if index % 2 else None
            if role == "object" or (not role and has_text((chunk,))):
                non_empty.add(stack[-1])
            if not role:
                continue
            parents[chunk] = stack[-1]
            if role == "open":
                stack.append(chunk)
            elif role == "close" and len(stack) > 1:
                if stack.pop() in non_empty:
                    non_empty.add(stack[-1])
            elif role != "object":
                ordered.append(chunk)
        return _Structure(parents, non_empty, ordered)

    def _correct_spacing(
        self, chunks: list[str], source_chunks: Sequence[str], non_empty: set[str]
    ) -> None:
        """Move spaces out of pairs and after anchors, and remove them around breaks."""
        roles = [(i, self._markers[chunks[i]].role) for i in range(1, len(chunks), 2)]
        for index, role in roles:
            is_empty_pair = role == "open" and chunks[index] not in non_empty
            if (role in ("close", "anchor") or is_empty_pair) and chunks[index - 1].endswith(" "):
                chunks[index - 1] = chunks[index - 1].rstrip(" ")
                if not _CLOSING_PUNCTUATION.match(chunks[index + 1]):
                    chunks[index + 1] = " " + chunks[index + 1].lstrip(" ")
        for index, _ in reversed(roles):
            if chunks[index] in non_empty and chunks[index + 1].startswith(" "):
                chunks[index + 1] = chunks[index + 1].lstrip(" ")
                chunks[index - 1] = chunks[index - 1].rstrip(" ") + " "
        neighbors = {
            source_chunks[i]: source_chunks[i - 1][-1:] + source_chunks[i + 1][:1] for i, _ in roles
        }
        for index, role in roles:
            before, after = chunks[index - 1].rstrip(" "), chunks[index + 1].lstrip(" ")
            pair = before[-1:] + after[:1]
            # As in H<sub>2</sub>O.
            is_inside_word = len(pair) == 2 and pair.isalnum() and pair == neighbors[chunks[index]]
            if role == "break" or is_inside_word:
                chunks[index - 1], chunks[index + 1] = before, after


def _has_role(part: str | Marker, *roles: str) -> bool:
    return isinstance(part, Marker) and part.role in roles


def _choose_tag_stem(parts: Content) -> str:
    """Return a tag name that the text does not contain at any character width."""
    text = "".join(part for part in parts if isinstance(part, str))
    used = set(re.findall(r"(g+)\d", strip_invisible(normalize("NFKC", text)).lower()))
    return next(stem for length in count(1) if (stem := "g" * length) not in used)


def _split_edges(content: Content) -> tuple[Content, Content, Content]:
    """Return the leading markup and whitespace, the translatable middle, and the remainder."""
    parts: list[str | Marker] = []
    for part in content:
        if isinstance(part, str) and (stripped := part.strip()):
            parts += filter(None, part.partition(stripped))
        else:
            parts.append(part)
    partners, stack = {}, []
    for index, part in enumerate(parts):
        if _has_role(part, "open"):
            stack.append(index)
        elif _has_role(part, "close"):
            partners[index] = stack.pop()
            partners[partners[index]] = index
    words = [
        index
        for index, part in enumerate(parts)
        if (part.strip() if isinstance(part, str) else part.role == "object")
    ]
    first, last = (words[0], words[-1]) if words else (0, -1)
    inner = [partners[index] for index in range(first, last + 1) if index in partners]
    start, end = min([first, *inner]), max([last, *inner]) + 1
    return tuple(parts[:start]), merge_text(parts[start:end]), tuple(parts[end:])
