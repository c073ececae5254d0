"""A tokenized target line that tracks which words are matched to source names."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

import regex

from namt_core.verbatim import tokenize_line
from namt_plugins.checkers.names.language import Language
from namt_toolkit.names.findings import Span

WORD = regex.compile(r"\p{Han}|[[\p{L}\p{N}]--\p{Han}][[\p{L}\p{M}\p{N}]--\p{Han}]*", regex.V1)
_NAME_GAP = regex.compile(r"\s+|[-‐‑'’]")
_SENTENCE_GAP = regex.compile(r"""[.!?:"“(|]""")
WORD_JOINERS = ("-", "‐", "‑", "'", "’")
_MIN_CASELESS_LENGTH = 5
"""A shorter name, such as He or Sun, matches only if it is capitalized."""


class TargetLine:
    """The words of a translation. A sequence of words is a `range` of word indices."""

    def __init__(self, text: str, language: Language) -> None:
        self.text = text
        self.language = language
        self._words = list(WORD.finditer(text))
        self._starts = [word.start() for word in self._words]
        self.letters = [language.letters(word[0]) for word in self._words]
        self._joined = "".join(self.letters)
        boundaries = accumulate(map(len, self.letters), initial=0)
        self._index_by_offset = {boundary: index for index, boundary in enumerate(boundaries)}
        self.has_case = text != text.lower()
        self.matched_indices: set[int] = set()

    @cached_property
    def verbatim_ranges(self) -> dict[int, range]:
        """For each word of a tag, URL, placeholder or code, all the words of that text."""
        tokens = tokenize_line(self.text, (), str, lambda line, start, end: ())
        ranges = [self.get_word_range(token.start, token.end) for token in tokens]
        return {index: words for words in ranges for index in words}

    def get_character_span(self, words: range) -> Span:
        """Return the character offsets of `words`."""
        return self._words[words[0]].start(), self._words[words[-1]].end()

    def get_surface_text(self, words: range) -> str:
        return self.text[slice(*self.get_character_span(words))]

    def get_word_range(self, start: int, end: int) -> range:
        return range(bisect_left(self._starts, start), bisect_left(self._starts, end))

    def join_letters(self, words: range) -> str:
        return "".join(self.letters[words.start : words.stop])

    def find_text(self, text: str) -> list[range]:
        """Return all occurrences of `text`, ignoring case, accents, spaces and hyphens."""
        letters = self.language.letters(text)
        occurrences = []
        offset = self._joined.find(letters) if letters else -1
        while offset >= 0:
            if offset in self._index_by_offset and offset + len(letters) in self._index_by_offset:
                words = range(
                    self._index_by_offset[offset], self._index_by_offset[offset + len(letters)]
                )
                is_name = len(letters) >= _MIN_CASELESS_LENGTH or self.is_capital(words[0])
                if (is_name or text.islower()) and not self._splits_verbatim_text(words):
                    occurrences.append(words)
            offset = self._joined.find(letters, offset + 1)
        return occurrences

    def _splits_verbatim_text(self, words: range) -> bool:
        first, last = (self.verbatim_ranges.get(index, words) for index in (words[0], words[-1]))
        return first.start < words.start or last.stop > words.stop

    def list_written_words(self, words: range) -> list[str]:
        """Return the normalized letters of each space-separated part of `words`."""
        return [self.language.letters(part) for part in self.get_surface_text(words).split()]

    def is_sentence_start(self, index: int) -> bool:
        return index == 0 or bool(_SENTENCE_GAP.search(self.get_preceding_gap(index)))

    def is_capital(self, index: int) -> bool:
        return not self.has_case or not self._words[index][0].islower()

    def is_acronym(self, index: int) -> bool:
        return self._words[index][0].isupper() and len(self.letters[index]) > 1

    def find_unmatched_runs(
        self, context_translations: set[str], search_window: range
    ) -> list[range]:
        """Return the runs of unmatched capitalized words that are not in `context_translations`."""
        runs: list[range] = []
        for index in search_window:
            if index in self.matched_indices or not (letters := self.letters[index]).isalpha():
                continue
            if index in self.verbatim_ranges:
                continue
            gap = self.get_preceding_gap(index) if runs and runs[-1].stop == index else ""
            continues = _NAME_GAP.fullmatch(gap)
            if continues and gap in WORD_JOINERS and letters != "s":
                runs[-1] = range(runs[-1].start, index + 1)
            elif self.is_capital(index) and not self._is_common_word(letters, context_translations):
                runs.append(range(runs.pop().start if continues else index, index + 1))
        return runs

    def _is_common_word(self, letters: str, context_translations: set[str]) -> bool:
        return (
            letters in context_translations or letters in self.language.stopwords or letters == "s"
        )

    def get_preceding_gap(self, index: int) -> str:
        """Return the text before word `index`, which may be the word count, up to the last word."""
        start = self._words[index - 1].end() if index else 0
        return self.text[start : self._starts[index] if index < len(self._starts) else None]


def iter_subranges(run: range, max_length: int) -> Iterator[range]:
    """Yield every nonempty subrange of `run` with at most `max_length` elements."""
    for first in run:
        for end in range(first + 1, min(first + max_length, run.stop) + 1):
            yield range(first, end)
