"""Dictionary checks that distinguish numerals from the words and idioms that contain them."""

import re
from typing import NamedTuple

import rjieba

from namt_plugins.languages.chinese.segmentation import get_frequency
from namt_plugins.languages.chinese.units import MEASURE_WORD

_CONTEXT_LENGTH = 6
_NUMERIC_TAGS = ("m", "mq", "q")
_NAME_TAGS = ("nr", "ns", "nt", "nz")
_NUMERAL = "[零一二两三四五六七八九十百千万亿几数多余来第]"
# jieba lists approximate counts, such as 近千家, as set phrases.
_NUMERIC_WORD = re.compile(f"{_NUMERAL}+|[近逾约上](?![一下来]){_NUMERAL}+.?")
# Place names have other measure words, as in 五台山 and 八里桥.
_COUNTED_NOUN = re.compile("[两三四五六七八九十百千]{1,5}[个位名件栋幢座所间辆艘架枚颗棵](.{1,4})")
_MIN_COMMON_FREQUENCY = 200


class DictionaryWord(NamedTuple):
    """A word at the character offsets [start, end), with its jieba POS tag."""

    start: int
    end: int
    tag: str


def find_enclosing_word(text: str, offset: int) -> DictionaryWord | None:
    """Return the non-numeric dictionary word of several characters that contains `offset`."""
    start = max(0, offset - _CONTEXT_LENGTH)
    for word, tag in rjieba.tag(text[start : offset + _CONTEXT_LENGTH], False):
        end = start + len(word)
        if end > offset:
            is_numeric = tag in _NUMERIC_TAGS or bool(_NUMERIC_WORD.fullmatch(word))
            is_word = len(word) > 1 and not word.isascii() and not is_numeric
            return DictionaryWord(start, end, tag) if is_word else None
        start = end
    return None


def begins_longer_word(text: str, start: int, end: int) -> bool:
    """Return whether `text[start:end]` is a proper prefix of a common word, as 元 is of 元素."""
    word, tag = rjieba.tag(text[start : end + _CONTEXT_LENGTH], False)[0]
    return (
        len(word) > end - start
        and tag not in _NUMERIC_TAGS
        and get_frequency(word) >= _MIN_COMMON_FREQUENCY
    )


def is_in_name(text: str, offset: int) -> bool:
    """Return whether the character at `offset` is part of a name in the dictionary."""
    word = find_enclosing_word(text, offset)
    return word is not None and word.tag.startswith(_NAME_TAGS)


def starts_name(text: str, offset: int) -> bool:
    """Return whether the magnitude or unit at `offset` starts a name, as in 万科 and 成都."""
    word = find_enclosing_word(text[offset : offset + 6], 0)
    is_counted = re.match(f"[元多余]|{MEASURE_WORD}", text[offset + 1 : offset + 3])
    return word is not None and word.tag in _NAME_TAGS and not is_counted


def is_counted_noun(text: str) -> bool:
    """Return whether `text` is a count, a measure word and a common noun, as 八栋楼 is."""
    match = _COUNTED_NOUN.fullmatch(text)
    if match is None or not rjieba.has_word(match[1]) or rjieba.tag(match[1], False)[0][1] != "n":
        return False
    return not rjieba.has_word(text) or rjieba.tag(text, False)[0][1] in _NUMERIC_TAGS
