"""Chooses the tokenization of a metric from the script of its references."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Literal

import regex

from namt_core.corpus import Reference

Tokenization = Literal["13a", "zh", "char"]

_SAMPLE_LINE_COUNT = 2000
_HAN = regex.compile(r"\p{Han}")
_OTHER_UNSPACED = regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_SPACED_WORD = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}\p{Hebrew}\p{Hangul}]+")


def detect_tokenization(lines: Iterable[str]) -> Tokenization:
    """Return "zh" for Chinese, "char" for other text without word spaces, and else "13a"."""
    text = "\n".join(islice(lines, _SAMPLE_LINE_COUNT))
    han, other, spaced = (len(p.findall(text)) for p in (_HAN, _OTHER_UNSPACED, _SPACED_WORD))
    if han + other <= spaced:
        return "13a"
    return "char" if 10 * other > han else "zh"


def detect_reference_tokenization(references: Sequence[Reference]) -> Tokenization:
    """Return `detect_tokenization` of the texts of `references`."""
    return detect_tokenization(text for reference in references for text in reference.texts)
