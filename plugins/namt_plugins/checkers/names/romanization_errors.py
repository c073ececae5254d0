"""Classification of a translation that is a pinyin reading of the name."""

from namt_plugins.checkers.names.diagnosis import (
    EVIDENCE_PHRASES,
    Diagnosis,
    report_unverified,
    report_wrong,
)
from namt_plugins.checkers.names.expected_translations import ExpectedTranslations
from namt_plugins.checkers.names.line_pair import LinePair, Match
from namt_plugins.checkers.names.person_names import (
    parse_pinyin_name,
)
from namt_plugins.checkers.names.pinyin import split_syllables
from namt_plugins.checkers.names.repairs import (
    is_replaceable,
)
from namt_plugins.checkers.names.spelling_errors import check_spelling

_CHINESE_ORIGINS = ("mandarin", "cantonese", "taiwanese", "singaporean", "unknown")
"""Origins whose bearers may use pinyin."""
_MIN_PINYIN_PROBABILITY = 0.25
"""An attested pinyin spelling with this probability is in real use."""


def check_romanization(
    match: Match, line: LinePair, expected: ExpectedTranslations
) -> Diagnosis | None:
    """Report pinyin that is divided wrongly, or used for a name that is spelled otherwise."""
    mention, target, words = match.mention, line.target, match.words
    assert words
    letters, normalize = target.join_letters(words), target.language.letters
    is_listed = letters in map(normalize, expected.listed[:1])
    if mention.type != "PER" and is_listed:
        return None
    name = parse_pinyin_name(mention, target, words) if len(words) > 2 or not is_listed else None
    # Mainland or not, such a name is accepted, so the guessers need not run.
    is_standard = name and not name.is_divided and expected.origin == "mandarin"
    if is_standard and not expected.attested:
        return None
    if name and expected.is_mainland:
        if not name.is_divided:
            return None
        reason = "Pinyin writes a given name as one word."
        diagnosis = report_wrong(match, reason, is_replaceable(line, match, name.standard))
        return diagnosis._replace(suggestion=name.standard, evidence="rule")
    if is_listed or len(mention.text) < 2 or not (name or split_syllables(mention.text, letters)):
        return None
    if mention.type == "PER" and expected.is_mainland:
        # A surname has readings of its own: 单 is Shan, although the character is usually dan.
        return check_spelling(match, line, expected) if len(words) > 1 else None
    # Only a translator who knows the person puts the surname last.
    return None if name and name.is_reversed else _check_blind_pinyin(match, line, expected)


def _check_blind_pinyin(
    match: Match, line: LinePair, expected: ExpectedTranslations
) -> Diagnosis | None:
    mention, normalize = match.mention, line.target.language.letters
    assert match.words
    if any(
        split_syllables(mention.text, normalize(part))
        for candidate in expected.attested
        if candidate.probability >= _MIN_PINYIN_PROBABILITY
        for part in (candidate.text, *line.target.language.list_distinctive_words(candidate.text))
    ):
        return None
    is_foreign = expected.origin not in _CHINESE_ORIGINS
    if expected.is_attested:
        # Two characters are often a Chinese name or word as well as a listed transliteration.
        has_namesakes = len(mention.text) < 3 and not (
            expected.is_unambiguous and (is_foreign or mention.type != "PER")
        )
        if has_namesakes:
            return report_unverified(match)
        is_safe = expected.is_unambiguous if len(mention.text) > 2 else expected.is_certain
        # A Chinese person's pinyin is a matter of house style, or may be right for a namesake.
        is_safe &= is_foreign if mention.type == "PER" else len(mention.text) > 2
        # A name that reads as a Chinese one, such as 马丁, needs a listed full name.
        is_safe &= " " not in expected.pinyin or (len(mention.text) > 2 and " " in expected.best)
        is_safe &= expected.origin != "mandarin" and is_replaceable(line, match, expected.best)
        reason = f"It is pinyin, but {EVIDENCE_PHRASES[expected.evidence]} has another name."
        return report_wrong(match, reason, is_safe)
    if mention.type != "PER" or expected.origin in ("mandarin", "unknown"):
        return None
    if not (mention.is_tagged or (is_foreign and len(mention.text) > 2)):
        return None
    is_certain = expected.has_certain_origin or (is_foreign and len(mention.text) > 3)
    if not (is_certain and (is_foreign or len(mention.text) > 2)):
        return report_unverified(match)
    origin = "foreign" if expected.origin == "western" else expected.origin.capitalize()
    diagnosis = report_wrong(match, f"It is pinyin, but the name is {origin}.")
    others = [
        c.text for c in expected.candidates if c.evidence != "guess" and c.text != expected.pinyin
    ]
    return diagnosis._replace(suggestion=others[0] if others else "", evidence="rule")
