"""Chinese personal names in pinyin: their readings, word order, word division and misspellings."""

from typing import NamedTuple

from namt_plugins.checkers.names.language import compute_similarity
from namt_plugins.checkers.names.pinyin import get_readings, is_pinyin_word, split_syllables
from namt_plugins.checkers.names.source import Mention
from namt_plugins.checkers.names.target import TargetLine
from namt_toolkit.names.surnames import list_surname_spellings

_POLYPHONIC_SURNAMES = "乐盖覃缪柏翟郇隗召种谌句繁秘折粘贲郗能朝贾沈"
"""Surnames that families read in more than one way."""
_MAX_NAME_WORDS = 3
_MIN_GIVEN_NAME_SIMILARITY = 0.5
_MIN_TYPO_SIMILARITY = 0.7


class PinyinName(NamedTuple):
    """A valid reading of a full name, as a translation writes it."""

    standard: str
    """The same reading with the surname first, and the given name as one word."""
    is_reversed: bool
    is_divided: bool
    """Whether a space divides the given name."""


class _NameParts(NamedTuple):
    surname: str
    given_name: str
    surname_pinyin: str
    given_name_pinyin: str


def _split_name(mention: Mention, target: TargetLine) -> _NameParts | None:
    """Split a full name as its pinyin candidate is split."""
    words = mention.expected.pinyin_words if mention.expected and mention.type == "PER" else []
    for length in (1, 2) if len(words) == 2 else ():
        if split_syllables(mention.text[:length], target.language.letters(words[0])):
            return _NameParts(mention.text[:length], mention.text[length:], *words)
    return None


def _list_orders(target: TargetLine, words: range) -> list[tuple[str, list[str], bool]]:
    """Return (surname, given name words, is_reversed) for both word orders of `words`."""
    written = target.list_written_words(words)
    if not 1 < len(written) <= _MAX_NAME_WORDS:
        return []
    return [(written[0], written[1:], False), (written[-1], written[:-1], True)]


def parse_pinyin_name(mention: Mention, target: TargetLine, words: range) -> PinyinName | None:
    """Return `words` as a reading of the person `mention`, or None if it is not one."""
    if len(words) < 2 or not (parts := _split_name(mention, target)):
        return None
    letters = target.language.letters
    surnames = {letters(parts.surname_pinyin): parts.surname_pinyin}
    if parts.surname in _POLYPHONIC_SURNAMES:
        surnames = {text: text.capitalize() for text in get_readings(parts.surname[0])} | surnames
    for surname, given_words, is_reversed in _list_orders(target, words):
        given_name = "".join(given_words)
        if surname in surnames and (syllables := split_syllables(parts.given_name, given_name)):
            spelling = parts.given_name_pinyin
            if letters(spelling) != given_name:
                later = (f"'{text}" if text[0] in "aeo" else text for text in syllables[1:])
                spelling = syllables[0].capitalize() + "".join(later)
            return PinyinName(f"{surnames[surname]} {spelling}", is_reversed, len(given_words) > 1)
    return None


def has_surname_spelling(mention: Mention, target: TargetLine, words: range) -> bool:
    """Return whether `words` begins or ends with the person's surname in some romanization."""
    parts, written = _split_name(mention, target), target.list_written_words(words)
    if not parts or len(written) > _MAX_NAME_WORDS + 1:
        return False
    spellings = {parts.surname_pinyin, *list_surname_spellings(parts.surname)}
    return not {written[0], written[-1]}.isdisjoint(map(target.language.letters, spellings))


def has_regional_surname(mention: Mention, target: TargetLine, words: range) -> bool:
    """Return whether `words` has the surname in a romanization other than pinyin, such as Tan."""
    parts = _split_name(mention, target)
    if not parts or not has_surname_spelling(mention, target, words):
        return False
    return target.language.letters(parts.surname_pinyin) not in target.list_written_words(words)


def has_surname_last(mention: Mention, target: TargetLine, words: range) -> bool:
    """Return whether `words` ends with the surname, as after an English given name."""
    return len(words) > 1 and has_surname_spelling(mention, target, words[-1:])


def is_misspelled_pinyin(mention: Mention, target: TargetLine, words: range) -> bool:
    """Return whether `words` has one correct part of the name, and a failed attempt at the other.

    An English given name (Peter Wang) and a hyphenated one (Wang Chien-kuo) may be correct.
    """
    if not (parts := _split_name(mention, target)) or "-" in target.get_surface_text(words):
        return False
    letters = target.language.letters
    for surname, given_words, is_reversed in _list_orders(target, words):
        given_name = "".join(given_words)
        if split_syllables(parts.given_name, given_name):
            # The first word may also hold the end of the preceding name.
            is_joined = surname[2:].endswith(letters(parts.surname_pinyin))
            return not is_joined and (not is_reversed or is_pinyin_word(surname))
        if surname == letters(parts.surname_pinyin):
            is_pinyin = all(map(is_pinyin_word, given_words))
            similarity = compute_similarity(given_name, letters(parts.given_name_pinyin))
            if is_reversed or len(given_words) > 1:
                return is_pinyin and similarity >= _MIN_GIVEN_NAME_SIMILARITY
            return similarity >= (_MIN_GIVEN_NAME_SIMILARITY if is_pinyin else _MIN_TYPO_SIMILARITY)
    return False
