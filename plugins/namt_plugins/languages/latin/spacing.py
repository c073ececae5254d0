"""Detokenization, and detection of sentence-initial words."""

import re
from collections.abc import Sequence
from itertools import compress, count

from namt_core.text import TokenKind, Word
from namt_core.verbatim import CLOSING_QUOTE, OPENING_QUOTE

_CLOSING = frozenset({*")]}'’", CLOSING_QUOTE})
_OPENING = frozenset({*"([{‘¿¡", OPENING_QUOTE})
_ATTACHES_LEFT = _CLOSING | {*".,;:!?%‰…°℃/-", "'s", "'d"}
_ATTACHES_RIGHT = _OPENING | {*"$£€¥#/-"}
_CLOSING_TAG = re.compile(r"</|\[/|\{\\(?:[bius]0|r)\}")
SENTENCE_TERMINATORS = frozenset(".!?")
_BOUNDARY_CANDIDATES = SENTENCE_TERMINATORS | {OPENING_QUOTE}
_PLAIN_QUOTES = {OPENING_QUOTE: '"', CLOSING_QUOTE: '"', "‘": "'", "’": "'"}


def detokenize_words(words: Sequence[Word], forms: Sequence[str]) -> list[str]:
    """Return one string per word: its form with any leading space, or "" if it is redundant."""
    segments = [" " + form for form in forms]
    is_attached, previous_index, previous = True, -1, ""
    # Only the words that are not alphanumeric, and the words that follow them, can differ.
    for index in [index for index, form in enumerate(forms) if not form.isalnum()]:
        if index > previous_index + 1:
            if is_attached:
                segments[previous_index + 1] = forms[previous_index + 1]
            is_attached, previous = False, forms[index - 1]
        word, form, previous_index = words[index], forms[index], index
        space = "" if is_attached else " "
        if word.kind == TokenKind.TAG:
            is_closing_tag = bool(_CLOSING_TAG.match(word.lm_token))
            segments[index] = form if is_closing_tag or form[0] == "\\" else space + form
            is_attached = is_attached or not is_closing_tag
        elif word.kind == TokenKind.VERBATIM:
            segments[index], is_attached = space + form, False
        elif form in ",." and _is_redundant(previous, form, forms[index + 1 : index + 3]):
            segments[index] = ""
            continue
        else:
            following = forms[index + 1] if index + 1 < len(forms) else ""
            left, is_attached = _get_attachment(previous, form, following)
            if form == "-" and is_attached and not left:
                # A dash before a verbatim number must not become its minus sign.
                is_attached = words[index + 1].kind != TokenKind.VERBATIM
            segments[index] = ("" if left else space) + _PLAIN_QUOTES.get(form, form)
        previous = form
    if is_attached and previous_index + 1 < len(forms):
        segments[previous_index + 1] = forms[previous_index + 1]
    if forms.count(OPENING_QUOTE) > 1:
        for index in _find_nested_quotes(forms):
            segments[index] = segments[index].replace('"', "'")
    return segments


def _find_nested_quotes(forms: Sequence[str]) -> list[int]:
    """Return the indices of the quotation marks directly inside another closed pair."""
    open_pairs: list[tuple[int, list[int]]] = []
    nested_indices = []
    for index, form in enumerate(forms):
        if form == OPENING_QUOTE:
            open_pairs.append((index, []))
        elif form == CLOSING_QUOTE and open_pairs:
            start, inner_indices = open_pairs.pop()
            if open_pairs:
                open_pairs[-1][1].extend((start, index))
            else:
                nested_indices += inner_indices
    return nested_indices


def _is_redundant(previous: str, form: str, following: Sequence[str]) -> bool:
    """Return whether `form` is a period after an abbreviation, or a comma before , or .."""
    if form == ",":
        index = int(CLOSING_QUOTE in following[:1])
        return len(following) > index and following[index] in (",", ".")
    return form == "." and len(previous) > 1 and previous[-1] == "."


def _get_attachment(previous: str, form: str, following: str) -> tuple[bool, bool]:
    """Return whether the punctuation `form` attaches to (the previous word, the next word)."""
    if form in (",", "."):  # Only a fast path.
        return True, False
    after_number = previous[-1:].isdigit() or previous == "%"
    before_number = following[:1].isdigit()
    if form == "-" and after_number != before_number:
        return False, before_number  # A minus sign or a dash.
    if form == ":":
        return True, after_number and before_number
    return form in _ATTACHES_LEFT or (
        form[:1] == "-" and form[1:2].isalpha()
    ), form in _ATTACHES_RIGHT


def find_initial_indices(texts: Sequence[str]) -> list[int]:
    """Return the indices of the words that begin a sentence or quoted speech."""
    initial_indices = []
    for boundary in (-1, *compress(count(), map(_BOUNDARY_CANDIDATES.__contains__, texts))):
        if boundary < 0 or _is_sentence_boundary(texts, boundary):
            for index in range(boundary + 1, len(texts)):
                if can_be_initial(texts[index]):
                    initial_indices.append(index)
                    break
    return initial_indices


def can_be_initial(text: str) -> bool:
    """Return false for the brackets, quotes, dashes and tags that may precede a first word."""
    return text not in _OPENING and text not in _CLOSING and text[:1] not in "<—♪♫"


def _is_sentence_boundary(texts: Sequence[str], boundary_index: int) -> bool:
    if texts[boundary_index] == OPENING_QUOTE:
        # After a comma it opens speech, unless it continues a list of quoted terms.
        return (
            boundary_index > 1
            and texts[boundary_index - 1] in (":", ",")
            and texts[boundary_index - 2] != CLOSING_QUOTE
        )
    return (
        texts[boundary_index] == "."
        or CLOSING_QUOTE not in texts[boundary_index + 1 : boundary_index + 2]
    )
