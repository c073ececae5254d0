"""Tags inside a number expression, as in <b>3.5</b>万."""

import re
from collections.abc import Sequence

from namt_core.text import Token, TokenKind, Word
from namt_core.verbatim import format_verbatim
from namt_plugins.languages.chinese.amounts import RANGE_SEPARATOR
from namt_plugins.languages.chinese.number_rules import MASK
from namt_plugins.languages.chinese.script import normalize
from namt_plugins.languages.chinese.word_boundaries import starts_name

_DIGIT = "[\\d一二两三四五六七八九十]"
_GAP = f"[{MASK} ]*+"
_NUMBER = rf"{_DIGIT}(?:{_DIGIT}|[.,点]){{0,20}}+{_GAP}"
_TAGGED_NUMBER = re.compile(
    rf"(?:零下{_GAP})?{_NUMBER}(?:(?:{RANGE_SEPARATOR}){_GAP}{_NUMBER})?"
    rf"(?P<end>[多余]?[百千万亿]++(?:{_GAP}(?=[元美欧港日]))?|[折成倍度℃%])"
)
# These separate a number from the following text, which starts a new line, cell or item.
_SEPARATING_TAG = re.compile(r"\\|</?(?:br|hr|p|div|li|t[dhr]|h\d|su[pb])\b|[^<\[{]")
_PLACEHOLDER = re.compile(r"%.|\$?\{(?!\\)")


def is_placeholder(copied_text: str) -> bool:
    """Return whether `copied_text` stands for a value, as %d and {count} do."""
    return bool(_PLACEHOLDER.match(copied_text))


def mask_inline_tags(line: str, tokens: Sequence[Token], base: int = 0) -> str:
    """Return the normalized `line`, which starts at the offset `base`, with `MASK` for each tag."""
    characters = list(normalize(line))
    for word, start, end, kind in tokens:
        if kind == TokenKind.TAG and not _SEPARATING_TAG.match(word):
            # A placeholder that must keep its position also has the kind TAG.
            mask = "?" if is_placeholder(word) else MASK
            characters[start - base : end - base] = mask * (end - start)
    return "".join(characters)


def find_inner_tag_offsets(masked_text: str) -> set[int]:
    """Return the offsets of the masked characters between a number and its magnitude or unit."""
    matches = _TAGGED_NUMBER.finditer(masked_text) if MASK in masked_text else ()
    spans = (match.span() for match in matches if not starts_name(masked_text, match.start("end")))
    return {offset for span in spans for offset in range(*span) if masked_text[offset] == MASK}


def insert_tags(words: Sequence[Word], line: str, tokens: Sequence[Token]) -> tuple[Word, ...]:
    """Return `words` with the tags among their source `tokens`, in order, beside the numbers."""
    number_indices = [i for i, word in enumerate(words) if re.search(r"\d", word.text)]
    number_indices = number_indices or [len(words) - 1]
    is_numeral = [t.kind != TokenKind.TAG and bool(re.search(_DIGIT, t.word)) for t in tokens]
    result, index, tag_count = list(words), 0, 0
    for position, token in enumerate(tokens):
        if token.kind != TokenKind.TAG:
            continue
        if not any(is_numeral[:position]):
            target_index = number_indices[0]
        elif not any(is_numeral[position:]):
            target_index = number_indices[-1] + 1
        else:
            target_index = number_indices[0] + 1 if is_numeral[position - 1] else number_indices[-1]
        index = max(index, target_index)
        tag = Word(format_verbatim(line[token.start : token.end]), TokenKind.TAG, token.word)
        result.insert(index + tag_count, tag)
        tag_count += 1
    return tuple(result)
