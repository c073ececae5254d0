"""The encoding of words in ARPA files."""

from namt_core.vocabulary import END_WORD, START_WORD, TYPE_WORDS, UNKNOWN_WORD
from namt_toolkit.formats.escaping import escape_word, unescape_word

# Angle brackets in ordinary words are escaped, so no word collides with a marker.
_MARKERS = {UNKNOWN_WORD: "<unk>", START_WORD: "<s>", END_WORD: "</s>"} | {
    word: f"<{name_type}>" for name_type, word in TYPE_WORDS.items()
}
_RESERVED = {marker: word for word, marker in _MARKERS.items()} | {"<UNK>": UNKNOWN_WORD}


def encode_arpa_word(word: str) -> str:
    """Return the marker of a reserved word, or else the escaped word."""
    return _MARKERS.get(word) or escape_word(word)


def decode_arpa_word(encoded_word: str) -> str:
    """Invert `encode_arpa_word`. Also accepts <UNK> for the unknown word."""
    return _RESERVED.get(encoded_word) or unescape_word(encoded_word)
