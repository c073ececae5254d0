"""A Chinese translation, searched by character."""

from collections.abc import Iterator, Sequence

import regex

from namt_core.text import Name
from namt_core.verbatim import tokenize_line
from namt_plugins.checkers.names.chinese_target.language import load_chinese_tokenizer
from namt_plugins.checkers.names.pinyin import HAN, find_read_spans, get_readings
from namt_toolkit.names.findings import Span
from namt_toolkit.names.matching import fold_name, locate_name

_IGNORED = regex.compile(r"[^\p{L}\p{N}]")
_HAN_NAME = regex.compile(r"\p{Han}{2,}(?:·\p{Han}+)*")
_SOUND_SIMILARITY = 0.8
"""The similarity of two different characters that share a reading."""


class ChineseLine:
    """A translation with its tagged names, and the offsets that are matched to source names."""

    def __init__(self, text: str, names: Sequence[Name]) -> None:
        self.text, self.names, self._tokenizer = text, names, load_chinese_tokenizer()
        self.normalized = self._tokenizer.normalize(text)
        self.matched_offsets: set[int] = set()
        self._offsets = [i for i, c in enumerate(self.normalized) if not _IGNORED.match(c)]
        self._letters = "".join(self.normalized[offset] for offset in self._offsets)

    def find_text(self, text: str) -> list[Span]:
        """Return the occurrences of `text`, ignoring script, spaces and punctuation."""
        if not HAN.search(text):
            return locate_name(text, self.normalized)
        letters = _IGNORED.sub("", self._tokenizer.normalize(text))
        spans = (match.span() for match in regex.finditer(regex.escape(letters), self._letters))
        return [(self._offsets[start], self._offsets[end - 1] + 1) for start, end in spans]

    def find_reading(self, name: str) -> list[Span]:
        """Return the spans whose pinyin is `name`, with its surname first or last."""
        words, window = fold_name(name).split(), range(len(self.text))
        orders = dict.fromkeys(["".join(words), "".join(words[-1:] + words[:-1])]) if words else ()
        return [
            span for letters in orders for span in find_read_spans(self.normalized, letters, window)
        ]

    def find_similar(self, text: str) -> tuple[float, Span] | None:
        """Return (similarity in [0, 1], span) of the unmatched characters most like `text`."""
        if not _HAN_NAME.fullmatch(text):
            return None
        best = max(self._iter_similarities(text), key=lambda item: item[0], default=None)
        return best if best and best[0] > 0 else None

    def _iter_similarities(self, text: str) -> Iterator[tuple[float, Span]]:
        readings = [set(get_readings(character)[:2]) for character in text]
        for start in range(len(self.text) - len(text) + 1):
            span = start, start + len(text)
            window = self.normalized[slice(*span)]
            if _HAN_NAME.fullmatch(window) and self.is_unmatched(span):
                total = sum(
                    1.0 if a == b else _SOUND_SIMILARITY * bool(shared & {*get_readings(b)[:1]})
                    for a, b, shared in zip(text, window, readings, strict=True)
                )
                yield total / len(text), span

    def is_unmatched(self, span: Span) -> bool:
        """Return whether no character of `span` translates a source name."""
        return self.matched_offsets.isdisjoint(range(*span))

    def mark_matched(self, spans: Sequence[Span]) -> None:
        """Record that `spans` translate a source name."""
        self.matched_offsets.update(offset for span in spans for offset in range(*span))

    def is_replaceable(self, span: Span) -> bool:
        """Return whether `span` is whole words, and outside longer names, tags and URLs."""
        start, end = span
        tokens = self._tokenizer.tokenize(self.text)
        copied = tokenize_line(self.text, (), str, lambda line, start, end: ())
        outer = [(t.start, t.end) for t in copied] + [(n.start, n.end) for n in self.names]
        if any(first <= start and end <= last and (first, last) != span for first, last in outer):
            return False
        is_tagged = any((name.start, name.end) == span for name in self.names)
        return is_tagged or not any(t.start < i < t.end for t in tokens for i in span)
