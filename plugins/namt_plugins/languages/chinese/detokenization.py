"""Spacing and punctuation of Chinese output."""

from collections.abc import Sequence

import regex

from namt_core.text import TokenKind, Word
from namt_core.verbatim import CLOSING_QUOTE, OPENING_QUOTE

_WIDE_FORMS = dict(zip(",.:;?!()'", "，。：；？！（）’", strict=True)) | {"…": "……", "—": "——"}
_UNSPACED = regex.compile(r"[\p{Han}\u3000-\u303f\uff01-\uff65“”‘’…—·]")
_ATTACHES_LEFT = frozenset([*".:%‰°℃/-_]}&", "'s"])
_ATTACHES_RIGHT = frozenset(".:$£€¥#@/-_[{&")
_URL = regex.compile(r"://|^www\.|\.[a-z]+/")
_PAUSES, _TERMINATORS = frozenset("，、；："), frozenset("。？！")


def detokenize_words(words: Sequence[Word], forms: Sequence[str]) -> list[str]:
    """Return one string per word: its form with any leading space, or "" if it is redundant.

    A space separates only two words in a spaced script, and a URL from the word after it.
    """
    indices = [index for index, word in enumerate(words) if word.kind != TokenKind.TAG]
    is_literal = [words[index].kind == TokenKind.VERBATIM for index in indices]
    texts = _convert_punctuation([forms[index] for index in indices], is_literal)
    chunks, previous, is_attached = list(forms), "", True
    for index, text, literal in zip(indices, texts, is_literal, strict=True):
        chunks[index] = text
        if not text:
            continue
        is_attached |= not literal and text in _ATTACHES_LEFT
        if not is_attached and _needs_space(previous, text):
            first = index
            while words[first - 1].kind == TokenKind.TAG and words[first - 1].lm_token[:2] != "</":
                first -= 1
            chunks[first] = " " + chunks[first]
        previous, is_attached = text, not literal and text in _ATTACHES_RIGHT
    return chunks


def _needs_space(previous: str, text: str) -> bool:
    if _UNSPACED.match(previous[-1]):
        return False
    return not _UNSPACED.match(text) or (text[0].isalpha() and bool(_URL.search(previous)))


def _convert_punctuation(forms: Sequence[str], is_literal: Sequence[bool]) -> list[str]:
    """Return `forms` with full-width punctuation, paired quotes and no doubled marks."""
    texts = list(forms)
    last_index = None
    for index, form in enumerate(forms):
        if not is_literal[index]:
            if form in _WIDE_FORMS and not _is_inside_latin_text(forms, index):
                texts[index] = _WIDE_FORMS[form]
            if form in ("—", "…") and index and forms[index - 1] == form:
                texts[index] = ""
            text = texts[index]
            if text in _PAUSES or text in _TERMINATORS:
                last = "" if last_index is None else texts[last_index]
                if text == "。" and last in _TERMINATORS:
                    texts[index] = ""
                    continue
                if last_index == index - 1 and last in _PAUSES and not is_literal[last_index]:
                    texts[last_index] = ""
        if form != CLOSING_QUOTE:
            last_index = index
    quote_indices = [
        index
        for index, text in enumerate(texts)
        if text in (OPENING_QUOTE, CLOSING_QUOTE) and not is_literal[index]
    ]
    # With an odd count, a quotation continues from or into another sentence.
    if len(quote_indices) % 2 == 0:
        for rank, index in enumerate(quote_indices):
            texts[index] = CLOSING_QUOTE if rank % 2 else OPENING_QUOTE
    return texts


def _is_inside_latin_text(forms: Sequence[str], index: int) -> bool:
    """Return whether a mark belongs to a list number, a dotted Latin word or a ratio."""
    if not 0 < index < len(forms) - 1:
        return False
    before, after = forms[index - 1][-1], forms[index + 1][0]
    if forms[index] == ".":
        is_list_number = index == 1 and forms[0].isdigit()
        is_decimal = before.isdigit() and after.isdigit()
        is_latin = (before + after).isascii() and (before + after).isalnum()
        return (is_list_number or is_latin) and not is_decimal
    return forms[index] == ":" and before.isdigit() and after.isdigit()
