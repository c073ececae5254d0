"""Classification of a match: its problem, evidence and confidence, and whether a repair is safe."""

from namt_plugins.checkers.names.diagnosis import (
    Diagnosis,
    report_unverified,
    report_wrong,
)
from namt_plugins.checkers.names.expected_translations import ExpectedTranslations
from namt_plugins.checkers.names.glossary_classification import classify_glossary_match
from namt_plugins.checkers.names.line_pair import LinePair, Match, MatchType
from namt_plugins.checkers.names.omissions import check_omission, check_truncation, has_pronoun
from namt_plugins.checkers.names.romanization_errors import check_romanization
from namt_plugins.checkers.names.spelling_errors import check_other_name, check_spelling


def classify_match(match: Match, line: LinePair) -> Diagnosis | None:
    """Return the problem in `match`, or None if the translation is acceptable."""
    mention, expected = match.mention, match.mention.expected
    if match.match_type is MatchType.ABSENT and has_pronoun(mention, line):
        return None
    if mention.entry:
        return classify_glossary_match(match, line, mention.entry)
    assert expected
    match match.match_type:
        case MatchType.EXACT:
            return check_romanization(match, line, expected)
        case MatchType.VARIANT:
            return check_truncation(match, line, expected)
        case MatchType.LITERAL:
            return _check_literal_translation(match, line, expected)
        case MatchType.SIMILAR:
            return check_spelling(match, line, expected)
        case MatchType.UNRELATED:
            return check_other_name(match, line, expected)
    return check_omission(mention, line, expected)


def _check_literal_translation(
    match: Match, line: LinePair, expected: ExpectedTranslations
) -> Diagnosis | None:
    """Report a word-by-word translation of a name whose established name has other words."""
    if not (match.words and expected.listed and expected.is_unambiguous):
        return None
    if expected.evidence != "list" or len(match.words) < 2:
        return report_unverified(match)
    return report_wrong(match, "It is a literal translation, but a name list has another name.")
