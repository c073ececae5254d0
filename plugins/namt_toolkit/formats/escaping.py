"""Escaping of reserved characters in Moses and ARPA files. No other format is escaped."""

import re

_ESCAPES = {"&": "&amp;", "|": "&#124;", "<": "&lt;", ">": "&gt;", "[": "&#91;", "]": "&#93;"}
# Moses's tokenizer also escapes quotes, though its decoder does not need that.
_UNESCAPES = {"&apos;": "'", "&quot;": '"'} | {code: plain for plain, code in _ESCAPES.items()}
_ENTITY_PATTERN = re.compile("|".join(_UNESCAPES))


def escape_word(word: str) -> str:
    """Replace the characters that Moses reserves with XML entities."""
    for character, entity in _ESCAPES.items():  # "&" must be replaced first.
        word = word.replace(character, entity)
    return word


def unescape_word(word: str) -> str:
    """Invert `escape_word`, and also decode `&apos;` and `&quot;`."""
    return _ENTITY_PATTERN.sub(lambda match: _UNESCAPES[match[0]], word) if "&" in word else word
