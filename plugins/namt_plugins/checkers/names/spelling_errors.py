"""Classification of a translation that resembles a candidate, or is another name."""

from namt_plugins.checkers.names.diagnosis import (
    EVIDENCE_PHRASES,
    Diagnosis,
    report_unverified,
    report_wrong,
)
from namt_plugins.checkers.names.expected_translations import ExpectedTranslations
from namt_plugins.checkers.names.language import compute_similarity, get_stem
from namt_plugins.checkers.names.line_pair import LinePair, Match
from namt_plugins.checkers.names.person_names import (
    has_regional_surname,
    has_surname_last,
    has_surname_spelling,
    is_misspelled_pinyin,
)
from namt_plugins.checkers.names.pinyin import is_pinyin_word, split_syllables
from namt_plugins.checkers.names.repairs import (
    has_uncertain_boundary,
    is_other_entity,
    is_replaceable,
)

_MIN_RELATED_SIMILARITY, _MIN_TYPO_SIMILARITY = 0.7, 0.8
_MIN_PREFIX_LENGTH = 6


def check_spelling(
    match: Match, line: LinePair, expected: ExpectedTranslations
) -> Diagnosis | None:
    """Classify a spelling that resembles a candidate."""
    mention, target, words = match.mention, line.target, match.words
    assert words
    written, normalize = target.list_written_words(words), target.language.letters
    if any({*map(normalize, text.split())} <= {*written} for text in expected.texts):
        return None
    if mention.type == "PER" and expected.is_mainland:
        return _check_mainland_spelling(match, line, expected)
    if not expected.is_attested:
        # A transliteration cannot be closer to an unknown name than this.
        is_close = match.similarity >= _MIN_TYPO_SIMILARITY or mention.type != "PER"
        return None if is_close else report_unverified(match)
    if _has_attested_words(match, line, expected):
        return None
    if target.language.sounds_alike(target.join_letters(words), normalize(expected.best)):
        return None
    letters = target.join_letters(words)
    if mention.type == "LOC" and split_syllables(mention.text[:-1], letters):
        return None
    similarity = max(compute_similarity(letters, normalize(c.text)) for c in expected.attested)
    if similarity < _MIN_RELATED_SIMILARITY and (mention.type != "PER" or expected.is_certain):
        return check_other_name(match, line, expected)
    if not (expected.is_unambiguous or mention.type == "LOC"):
        return report_unverified(match)
    if is_other_entity(line, mention, words) or is_other_entity(line, mention, words[-1:]):
        return report_wrong(match, "It is a different known name.")
    # Several surnames share one transliteration, and an organization has several names.
    if mention.type == "ORG" or (mention.type == "PER" and " " not in expected.best):
        return report_unverified(match)
    if match.similarity < _MIN_TYPO_SIMILARITY or not expected.is_unambiguous:
        return report_unverified(match)
    is_safe = mention.type == "PER" and len(written) == len(expected.best.split())
    is_safe &= not expected.pinyin and is_replaceable(line, match, expected.best)
    return report_wrong(match, _describe_difference(expected), is_safe)


def _has_attested_words(match: Match, line: LinePair, expected: ExpectedTranslations) -> bool:
    """Return whether a person's surname, or all distinctive words of another name, are attested."""
    assert match.words
    list_words = line.target.language.list_distinctive_words
    written = list_words(line.target.get_surface_text(match.words))
    attested = [list_words(candidate.text) for candidate in expected.attested]
    if match.mention.type == "PER":
        # Many East Asian names share a surname, so their given names must match too.
        return not expected.pinyin and any(words[-1:] == written[-1:] for words in attested)
    letters = "".join(written)
    if match.mention.type == "ORG" and len(letters) >= _MIN_PREFIX_LENGTH:
        attested += [written for words in attested if "".join(words).startswith(letters)][:1]
    return written in attested or (
        len(match.words) > 1
        and {*map(get_stem, written)} <= {get_stem(word) for words in attested for word in words}
    )


def _check_mainland_spelling(
    match: Match, line: LinePair, expected: ExpectedTranslations
) -> Diagnosis:
    mention, target, words = match.mention, line.target, match.words
    assert words
    if has_regional_surname(mention, target, words) or has_surname_last(mention, target, words):
        return report_unverified(match)
    if has_uncertain_boundary(line, mention, words, expected.best):
        return report_unverified(match)
    if not is_misspelled_pinyin(mention, target, words):
        return check_other_name(match, line, expected)
    if is_other_entity(line, mention, words):
        return report_wrong(match, "It is a different known name.")
    reason = "It is not the pinyin of this mainland name."
    return report_wrong(match, reason, is_replaceable(line, match, expected.best))


def check_other_name(match: Match, line: LinePair, expected: ExpectedTranslations) -> Diagnosis:
    """Classify an unmatched target name that stands where the mention's translation should."""
    mention, target, words = match.mention, line.target, match.words
    assert words
    written = target.list_written_words(words)
    if mention.type == "PER" and expected.is_mainland:
        # A person may have an English name, and a foreigner a Chinese one.
        is_pinyin = len(written) > 1 and all(map(is_pinyin_word, written))
        if is_pinyin and not has_surname_last(mention, target, words):
            return report_wrong(match, "It is not the pinyin of this mainland name.")
        if expected.evidence == "rule" or has_surname_spelling(mention, target, words):
            return report_unverified(match)
    if not expected.is_attested:
        return report_unverified(match)
    if is_other_entity(line, mention, words):
        return report_wrong(match, "It is a different known name.")
    if has_regional_surname(mention, target, words):
        return report_unverified(match)
    if not (expected.is_unambiguous or mention.type == "LOC"):
        return report_unverified(match)
    return report_wrong(match, _describe_difference(expected))


def _describe_difference(expected: ExpectedTranslations) -> str:
    return f"It differs from {EVIDENCE_PHRASES[expected.evidence]}."
