"""Reads Japanese names with JMnedict, whose readings are ranked by its own whole names."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from math import log1p
from typing import NamedTuple

from namt_core.sorted_rows import SortedRows
from namt_plugins.name_translators.pinyin.syllables import strip_diacritics
from namt_toolkit.names.packages import NotedName

_KINDS = {"s": "surname", "g": "given", "m": "given", "f": "given", "h": "whole", "p": "place"}
_SOURCE = re.compile(r"[\u3400-\u9fff]{1,6}")
_TARGET = re.compile(r"[A-Z][A-Za-z'-]+(?: [A-Z][A-Za-z'-]+){0,2}")
_MAX_READINGS = 3
_READING_PSEUDOCOUNT = 0.1
_GIVEN_NAME_FIRST = 0.7
"""Probability of the Western order, which most English news uses for Japanese names."""
_UNITS = {"县": "Prefecture", "府": "Prefecture", "市": "City", "区": "Ward", "町": "Town"}


def build_japanese_table(
    names: Iterable[NotedName], normalize: Callable[[str], str]
) -> Iterator[tuple[str, str, str, str]]:
    """Yield (source, kind, reading, weight). A weight of 1 or more counts whole names."""
    readings: dict[str, dict[str, list[str]]] = {
        kind: defaultdict(list) for kind in _KINDS.values()
    }
    for source, target, _, note in names:
        target = target if target.isascii() else strip_diacritics(target)
        if note in _KINDS and _TARGET.fullmatch(target):
            source = (
                re.sub("(.)々", r"\1\1", normalize(source)) if "々" in source else normalize(source)
            )
            if _SOURCE.fullmatch(source) and target not in readings[_KINDS[note]][source]:
                readings[_KINDS[note]][source].append(target)
    counts: Counter[tuple[str, str, str]] = Counter()
    for source, targets in readings.pop("whole").items():
        if parts := _align_whole_name(source, targets[0].split(), readings["surname"]):
            split, surname, given = parts
            counts.update([("surname", source[:split], surname), ("given", source[split:], given)])
            if given not in readings["given"][source[split:]]:
                readings["given"][source[split:]].append(given)
            yield source, "whole", f"{surname} {given}", "1"
    popularity = Counter(reading for _, _, reading in counts.elements())
    for kind, table in readings.items():
        for source, targets in table.items():
            count_kind = "surname" if kind == "place" else kind
            weights = {
                target: counts[count_kind, source, target]
                + _READING_PSEUDOCOUNT * (1 + log1p(popularity[target]))
                for target in targets
            }
            for target in sorted(weights, key=weights.__getitem__, reverse=True)[:_MAX_READINGS]:
                yield source, kind, target, f"{weights[target]:.2f}"


def _align_whole_name(
    source: str, words: list[str], surnames: dict[str, list[str]]
) -> tuple[int, str, str] | None:
    """Return (surname length, surname, given name), whichever order `words` has."""
    for split in (2, 3, 1) if len(words) == 2 else ():
        for surname, given in (words, words[::-1]):
            if split < len(source) and surname in surnames.get(source[:split], ()):
                return split, surname, given
    return None


class JapaneseReading(NamedTuple):
    """The spellings of a name if it is Japanese."""

    spellings: list[tuple[str, float]]
    """(text, probability)."""
    score: float
    """Log odds that it is Japanese rather than Mandarin, out of context."""
    is_listed: bool = False


class JapaneseReader:
    """Looks names up in the rows of `build_japanese_table`."""

    def __init__(self, rows: SortedRows) -> None:
        self._rows = rows

    def read_person(self, name: str) -> JapaneseReading | None:
        """Return the best analysis as a whole name, a surname, or a surname and given name."""
        if whole := self._get_readings(name, "whole")[0]:
            surname, given = whole[0][0].split()
            spellings = list(_order_names(surname, given, 1.0))
            return JapaneseReading(spellings, 3.0 * len(name) - 8.0, is_listed=True)
        analyses = []
        for split in range(1, min(len(name), 4) + 1):
            surnames, surname_count = self._get_readings(name[:split], "surname")
            given_names, given_count = self._get_readings(name[split:], "given")
            score = log1p(surname_count) - 4.0 - 4.0 * (split == 1)
            if surnames and split == len(name):
                analyses.append(JapaneseReading(surnames, score))
            elif surnames and given_names:
                spellings = [
                    spelling
                    for surname, surname_probability in surnames
                    for given, probability in given_names
                    for spelling in _order_names(surname, given, surname_probability * probability)
                ]
                analyses.append(JapaneseReading(spellings, score + log1p(given_count) / 2))
        return max(analyses, key=lambda analysis: analysis.score, default=None)

    def read_location(self, name: str) -> JapaneseReading | None:
        """Return the readings of a place, with any administrative unit in English."""
        for stem, unit in ((name[:-1], _UNITS.get(name[-1])), (name, "")):
            readings = self._get_readings(stem, "place")[0]
            if unit is not None and len(stem) > 1 and readings:
                return JapaneseReading([(f"{r} {unit}".strip(), p) for r, p in readings], -5.0)
        return None

    def _get_readings(self, source: str, kind: str) -> tuple[list[tuple[str, float]], float]:
        """Return (reading, probability) by descending probability, and their total weight."""
        weights = {text: float(n) for key, text, n in self._rows.get(source) if key == kind}
        total = sum(weights.values())
        return sorted(
            ((text, n / total) for text, n in weights.items()), key=lambda r: -r[1]
        ), total


def _order_names(surname: str, given: str, probability: float) -> Iterator[tuple[str, float]]:
    yield f"{given} {surname}", probability * _GIVEN_NAME_FIRST
    yield f"{surname} {given}", probability * (1 - _GIVEN_NAME_FIRST)
