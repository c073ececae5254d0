"""Classification of names that the translation omits, wholly or in part."""

from namt_plugins.checkers.names.diagnosis import (
    MIN_FIX_CONFIDENCE,
    UNVERIFIED_CONFIDENCE,
    Diagnosis,
)
from namt_plugins.checkers.names.expected_translations import ExpectedTranslations
from namt_plugins.checkers.names.line_pair import LinePair, Match
from namt_plugins.checkers.names.source import Mention

_MIN_PRONOUN_RADIUS = 5
_TRUNCATED_CONFIDENCE = 0.6
_MISSING_CONFIDENCE = {"PER": 0.95, "ORG": 0.6, "LOC": 0.7}
_REPEAT_FACTOR = {"PER": 0.9, "ORG": 0.6, "LOC": 0.6}
"""Confidence multiplier: a correct translation often omits a name that it has already mentioned."""


def check_omission(
    mention: Mention, line: LinePair, expected: ExpectedTranslations
) -> Diagnosis | None:
    """Report a name without a translation, unless the tagged text may be an ordinary word."""
    assert mention.type
    # The tag may have one character too many.
    if is_ordinary_word(mention, line) or any(
        other.text == mention.text[:-1]
        and other.is_confirmed
        and other.type == "PER"
        and len(other.text) > 2
        for other in line.source.mentions
    ):
        return None
    confidence = _MISSING_CONFIDENCE[mention.type] * mention.confidence
    confidence *= _REPEAT_FACTOR[mention.type] if mention.is_repeat else 1
    # Most pairs of transliteration characters spell some listed given name.
    is_short = mention.type == "PER" and len(mention.text) <= 2
    is_name = mention.is_confirmed or (expected.is_certain if is_short else expected.is_attested)
    is_name &= mention.type != "ORG" or mention.is_confirmed or expected.is_unambiguous
    is_person = mention.type == "PER" and (len(mention.text) > 3 or expected.is_mainland)
    is_person &= mention.confidence >= MIN_FIX_CONFIDENCE
    if is_name or (is_person and not _is_translated_as_words(mention, line)):
        reason = "Nothing in the translation stands for it."
        return Diagnosis("missing", None, expected.best, confidence, expected.evidence, reason)
    confidence = min(confidence, UNVERIFIED_CONFIDENCE * mention.confidence)
    reason = "No translation of it was recognized, but it may not be a name."
    return Diagnosis("unverified", None, expected.best, confidence, expected.evidence, reason)


def _is_translated_as_words(mention: Mention, line: LinePair) -> bool:
    """Return whether the line translates a word within `mention`, or two of its characters."""
    lookup, target, text = line.source.lookup, line.target, mention.text
    assert lookup
    words = {target.letters[i] for i in line.get_search_window(mention) if not target.is_capital(i)}
    words -= target.language.stopwords
    parts = {text[start : start + length] for start in range(len(text)) for length in (1, 2, 3)}
    return (
        sum(len(part) for part in parts if not words.isdisjoint(lookup.get_translations(part))) > 1
    )


def is_ordinary_word(mention: Mention, line: LinePair) -> bool:
    """Return whether the lexicon has `mention` as a word, and never as one of its candidates."""
    lookup, expected = line.source.lookup, mention.expected
    if not (lookup and expected) or mention.is_confirmed or mention.entry:
        return False
    letters = lookup.language.letters
    translations = lookup.get_translations(mention.text.lower()) - {letters(mention.text)}
    name_words = {letters(word) for text in expected.texts for word in (text, *text.split())}
    return bool(translations) and not expected.attested and translations.isdisjoint(name_words)


def check_truncation(
    match: Match, line: LinePair, expected: ExpectedTranslations
) -> Diagnosis | None:
    """Report a mainland name shortened to one word, unless that is a known person's surname."""
    mention, target = match.mention, line.target
    if mention.type != "PER" or not expected.is_mainland:
        return None
    assert match.words
    is_surname = target.join_letters(match.words) == target.language.letters(
        expected.best.split()[0]
    )
    if is_surname and (mention.is_repeat or expected.is_attested):
        return None
    confidence = _TRUNCATED_CONFIDENCE * mention.confidence
    reason = "It is only part of the name."
    return Diagnosis("wrong", match.words, expected.best, confidence, expected.evidence, reason)


def has_pronoun(mention: Mention, line: LinePair) -> bool:
    """Return whether a repeated name may be translated by a pronoun that the source lacks."""
    language = line.target.language
    pronouns = language.person_pronouns if mention.type == "PER" else language.non_person_pronouns
    if mention.type is None:
        pronouns = pronouns | language.person_pronouns
    if line.source.lookup and not _is_possessor(mention, line):
        pronouns = pronouns - language.possessives
    letters, position = line.target.letters, round(line.estimate_target_position(mention))
    radius = max(_MIN_PRONOUN_RADIUS, len(letters) // 4)
    nearby = set(letters[max(position - radius, 0) : position + radius + 1])
    return mention.is_repeat and not pronouns.isdisjoint(nearby - line.source.context_translations)


def _is_possessor(mention: Mention, line: LinePair) -> bool:
    next_index = line.source.get_token_range(mention).stop
    following = line.source.get_translations(line.source.tokens[next_index : next_index + 1])
    return not following.isdisjoint(line.target.language.possessive_markers)
