"""Scores the characters before and after a name."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from namt_core.text import NameType

# Log-likelihood ratios.
_TITLE_BONUS, _FOLLOWING_CUE_BONUS, _DOT_BONUS, _BOUNDARY_BONUS = 5.0, 2.5, 6.0, 0.8
_LOCATION_CUE_BONUS = 1.0
_UNIT_PENALTY = 7.0
_UNITS = "年月日周万时"
"""After a number, these characters rarely begin a name."""


class CueIndex:
    """Finds all occurrences of a set of words, including overlapping ones."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words_by_initial: dict[str, list[str]] = defaultdict(list)
        for word in words:
            self._words_by_initial[word[0]].append(word)

    def find_spans(self, text: str) -> list[tuple[int, int]]:
        """Return the (start, end) of each occurrence in `text`."""
        index = self._words_by_initial
        return [
            (start, start + len(word))
            for start, character in enumerate(text)
            if character in index
            for word in index[character]
            if text.startswith(word, start)
        ]


def index_context_cues(cues: Mapping[str, tuple[str, ...]]) -> dict[str, CueIndex]:
    """Return the indexes that `LineContext` needs, by cue class."""
    cue_classes = ("title", "after_person", "before_location", "new_location")
    return {cue_class: CueIndex(cues[cue_class]) for cue_class in cue_classes}


class LineContext:
    """The context scores of each offset of the normalized `text`.

    Attributes:
        title_ends: The offsets that follow a personal title.
    """

    def __init__(self, text: str, indexes: Mapping[str, CueIndex]) -> None:
        self._text = text
        boundaries = [_BOUNDARY_BONUS * (not character.isalpha()) for character in f" {text} "]
        before, after = boundaries[:-1], boundaries[1:]
        for offset in range(1, len(text)):
            if text[offset] in _UNITS and text[offset - 1].isdigit():
                before[offset] -= _UNIT_PENALTY
        spans = {cue_class: index.find_spans(text) for cue_class, index in indexes.items()}
        self.title_ends = {end for _, end in spans["title"]}
        self._scores = {
            "ORG": (before, after),
            "PER": (
                _add_bonus(before, self.title_ends, _TITLE_BONUS),
                _add_bonus(after, {s for s, _ in spans["after_person"]}, _FOLLOWING_CUE_BONUS),
            ),
            "LOC": (
                _add_bonus(before, {e for _, e in spans["before_location"]}, _LOCATION_CUE_BONUS),
                _add_bonus(after, {s for s, _ in spans["new_location"]}, _FOLLOWING_CUE_BONUS),
            ),
        }
        self._has_dot = "·" in text

    def score_span(self, start: int, end: int, name_type: NameType) -> float:
        """Return the log-likelihood ratio of the context of a name at [start, end)."""
        before, after = self._scores[name_type]
        if self._has_dot and name_type == "PER":
            neighbors = self._text[max(start - 1, 0) : start] + self._text[end : end + 1]
            return before[start] + after[end] + _DOT_BONUS * ("·" in neighbors)
        return before[start] + after[end]


def _add_bonus(scores: list[float], offsets: set[int], bonus: float) -> list[float]:
    scores = scores.copy()
    for offset in offsets:
        scores[offset] += bonus
    return scores
