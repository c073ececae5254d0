"""Detects a parallel corpus whose sides are identical, swapped or misaligned."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from math import sqrt

import numpy as np
import regex
from babel.core import get_global, parse_locale
from numpy.typing import NDArray

from namt_core.progress import log
from namt_toolkit.corpora.files import Row

_SAMPLE_SIZE = 1000
_MIN_SAMPLE_SIZE = 5
_WINDOW_LINES = 100
_MAX_OFFSET = 10
_MAX_SHIFTED_FRACTION = 0.1
_WORD = regex.compile(r"\p{L}+")
_ENGLISH_WORDS = frozenset(["the", "of", "and", "that", "with", "this", "you", "from", "have"])
_UNICODE_SCRIPTS = {"Hans": "Han", "Hant": "Han", "Jpan": "Hiragana", "Kore": "Hangul"}
"""ISO 15924 codes that are not Unicode script names."""


def find_side_error(
    rows: Iterable[Row],
    row_count: int,
    languages: tuple[str, str],
    tune_rows: Sequence[Row],
    is_lexicon: bool,
) -> str | None:
    """Return a message with the cause and the fix if the sides are not translations of each other.

    Args:
        rows: The corpus. A row without two columns is skipped.
        row_count: The length of `rows`.
        languages: The source and target language codes.
        tune_rows: Pairs that show which language is which, if both have one script.
        is_lexicon: Whether the rows are words or names, which may be the same in both languages.
    """
    sample, lengths, step = [], array("i"), max(row_count // _SAMPLE_SIZE, 1)
    for index, row in enumerate(rows):
        if len(row) == 2:
            lengths.extend((index + 1, len(row[0]), len(row[1])))
            if index % step == 0 and all(map(_WORD.search, row)):
                sample.append(row)
    if len(sample) < _MIN_SAMPLE_SIZE:
        return None
    scripts = [_get_script(language) for language in languages]
    identical_fraction = np.mean([_split_words(s) == _split_words(t) for s, t in sample])
    may_be_identical = languages[0] == languages[1] or (is_lexicon and scripts[0] == scripts[1])
    if identical_fraction > 0.5 and not may_be_identical:
        return (
            f"its source and target are identical on {identical_fraction:.0%} of the lines. "
            "Specify the translation as the target."
        )
    if evidence := _find_swap_evidence(sample, languages, scripts, tune_rows):
        return (
            f"its sides are swapped: {evidence}. Exchange source and target, or for a TSV file "
            "change target_first."
        )
    return _find_alignment_error(np.frombuffer(lengths, np.int32).reshape(-1, 3), is_lexicon)


def _split_words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _get_script(language: str) -> str | None:
    """Return the Unicode script in which `language` is usually written, according to CLDR."""
    locale = get_global("likely_subtags").get(language) if language != "und" else None
    script = parse_locale(locale)[2] if locale else None
    return _UNICODE_SCRIPTS.get(script or "", script)


def _find_swap_evidence(
    sample: Sequence[Row],
    languages: tuple[str, str],
    scripts: list[str | None],
    tune_rows: Sequence[Row],
) -> str | None:
    sides = list(zip(*sample, strict=True))
    if all(scripts) and scripts[0] != scripts[1]:
        patterns = [regex.compile(rf"\p{{Script={script}}}") for script in scripts]
        # Latin words are common in any text, so each side is compared with the other.
        source_gain, target_gain = (
            np.mean([bool(p.search(row[1 - side])) - bool(p.search(row[side])) for row in sample])
            for side, p in enumerate(patterns)
        )
        if max(source_gain, target_gain) > 0.5 and min(source_gain, target_gain) >= 0:
            return f"the source has the script of '{languages[1]}', not of '{languages[0]}'"
        return None
    counts = [_count_words(side) for side in sides]
    if languages.count("en") == 1:
        side = languages.index("en")
        own, other = (_compute_coverage(counts[i], _ENGLISH_WORDS) for i in (side, 1 - side))
        if other > 0.04 and other > 5 * own:
            return f"the {('target', 'source')[side]} is English"
    if tune_rows:
        tune_words = [set(_count_words(side)) for side in zip(*tune_rows, strict=True)]
        if all(
            _compute_coverage(counts[side], tune_words[1 - side])
            > 0.1 + 2 * _compute_coverage(counts[side], tune_words[side])
            for side in (0, 1)
        ):
            return "the source has the words of the tune set's references, and the reverse"
    return None


def _count_words(lines: Iterable[str]) -> Counter[str]:
    return Counter(word for line in lines for word in _split_words(line))


def _compute_coverage(counts: Counter[str], words: Iterable[str]) -> float:
    return sum(counts[word] for word in words) / max(counts.total(), 1)


def _find_alignment_error(lengths: NDArray, is_lexicon: bool) -> str | None:
    """Correlate the lengths in rows of (line number, source length, target length)."""
    # The lengths of lexicon entries correlate weakly, so they need a longer window.
    window_size = _WINDOW_LINES * (10 if is_lexicon else 1)
    windows = np.array_split(lengths, max(len(lengths) // window_size, 1))
    shifted = [(window, offset) for window in windows if (offset := _find_offset(window))]
    if shifted:
        window, offset = shifted[0]
        location = f"at lines {window[0, 0]:,} to {window[-1, 0]:,}"
        message = f"{location}, source line n is translated by target line n{offset:+d}"
        if len(shifted) > _MAX_SHIFTED_FRACTION * len(windows):
            return (
                f"its sides are shifted: {message}. Look for a missing or extra line there or "
                "just before."
            )
        log.warning("A part of a corpus is misaligned: %s.", message)
    source, target = np.log1p(lengths[:, 1:].T)
    has_sentences = not is_lexicon and len(lengths) >= 100 and np.median(lengths[:, 1:]) >= 15
    if (
        has_sentences
        and min(source.std(), target.std()) > 0.15
        and _correlate(source, target) < 0.2
    ):
        return (
            "the lengths of its source and target lines are unrelated. Check that line n of one "
            "translates line n of the other."
        )
    return None


def _find_offset(window: NDArray) -> int:
    """Return how many lines later the target has each translation, or 0 without clear evidence."""
    # Differences remove the trend of a document or of a sorted file.
    source, target = np.diff(np.log1p(window[:, 1:].T))
    threshold = max(0.2, 4.5 / sqrt(len(source)))
    if threshold > 1 or (aligned := _correlate(source, target)) > 0.5:
        return 0
    offsets = range(-_MAX_OFFSET, _MAX_OFFSET + 1)
    best, offset = max((_correlate(source, np.roll(target, -k)), k) for k in offsets)
    return offset if best > max(threshold, 2 * aligned) else 0


def _correlate(first: NDArray, second: NDArray) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float(first @ second) / max(sqrt((first @ first) * (second @ second)), 1e-9)
