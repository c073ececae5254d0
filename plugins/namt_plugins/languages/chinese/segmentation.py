"""Word segmentation of Han text, with a granularity that suits small corpora.

jieba's HMM-predicted words and long compounds are too rare to learn translations for. Therefore
only its dictionary is used, and a compound is split into parts that are more frequent than it is.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from math import prod

import rjieba

# Frequencies are those of jieba's dictionary, which sum to 60 million.
_MIN_COMMON_FREQUENCY = 400
_MIN_QUANTITY_FREQUENCY = 5000
_MAX_PART_LENGTH = 12
_UNSPLIT_TAGS = ("i", "nr", "nrt", "nrfg")  # Idioms and people's names.
_QUANTITY = re.compile("(?!一[^十百千万亿])(第?[零〇一二两三四五六七八九十百千万亿]++)(?!分之)(.+)")
# jieba would cut 二十三个 into 二十 and 三个.
_NUMBER_END = re.compile("(?<=[十零][一二三四五六七八九])(?![零一二三四五六七八九十百千万亿月])")


def segment_text(run: str) -> list[str]:
    """Return the words of a run of Han characters."""
    words: list[str] = []
    for chunk in _NUMBER_END.split(run) if "十" in run or "零" in run else (run,):
        for word in rjieba.cut(chunk, False):
            words += _split_compound(word) if len(word) > 1 else word
    return words


@lru_cache(maxsize=1 << 17)
def _split_compound(word: str) -> tuple[str, ...]:
    if len(word) == 1:
        return (word,)
    tag, count = rjieba.tag(word, False)[0][1], get_frequency(word)
    quantity = _QUANTITY.fullmatch(word)
    if quantity and tag in ("m", "mq") and count < _MIN_QUANTITY_FREQUENCY:
        return quantity[1], *segment_text(quantity[2])
    if (
        len(word) == 2
        or tag in _UNSPLIT_TAGS
        or (len(word) == 3 and count >= _MIN_COMMON_FREQUENCY)
    ):
        return (word,)
    splits = [(word[:split_offset], word[split_offset:]) for split_offset in range(1, len(word))]
    if count >= _MIN_COMMON_FREQUENCY:
        splits = splits[1:-1]
    splits = [pair for pair in splits if min(map(get_frequency, pair)) > count]
    if not splits:
        return (word,)
    first, second = max(splits, key=_score_split)
    return _split_compound(first) + _split_compound(second)


def _score_split(parts: tuple[str, str]) -> tuple[int, int]:
    # Single characters are all frequent, so their frequencies would dominate the score.
    longer = [part for part in parts if len(part) > 1]
    return len(longer), prod(map(get_frequency, longer))


def get_frequency(word: str) -> int:
    """Return the frequency of `word` in jieba's dictionary, or 0 if it is absent."""
    # For a word of the dictionary, this is its frequency unless its parts would outweigh it.
    return rjieba.suggest_freq(word) if rjieba.has_word(word) else 0


def split_into_known(word: str, is_known: Callable[[str], bool]) -> list[str]:
    """Return the segmentation with the fewest unknown characters, and then the fewest parts."""
    # Per prefix: (unknown character count, part count, start of the last part).
    best = [(0, 0, 0)]
    for end in range(1, len(word) + 1):
        options = []
        for start in reversed(range(max(0, end - _MAX_PART_LENGTH), end)):
            unknown, count, _ = best[start]
            unknown_length = 0 if is_known(word[start:end]) else end - start
            options.append((unknown + unknown_length, count + 1, start))
        best.append(min(options, key=lambda option: option[:2]))
    parts, end = [], len(word)
    while end:
        parts.append(word[best[end][2] : end])
        end = best[end][2]
    return parts[::-1]
