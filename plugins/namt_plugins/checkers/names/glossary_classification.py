"""Classification of the match of a mention to which a glossary entry applies."""

from collections.abc import Iterator

from namt_core.glossary import Entry
from namt_plugins.checkers.names.diagnosis import Diagnosis
from namt_plugins.checkers.names.line_pair import LinePair, Match, MatchType
from namt_plugins.checkers.names.repairs import is_other_entity, is_replaceable, is_running_text

_MIN_FIX_SIMILARITY = 0.75
_MIN_FIX_PROBABILITY = 0.1
_ABSENT_CONFIDENCE, _UNSAFE_CONFIDENCE = 0.9, 0.8


def classify_glossary_match(match: Match, line: LinePair, entry: Entry) -> Diagnosis | None:
    """Return the violation of `entry` in `match`, or None if the translation is acceptable."""
    words = match.words
    if match.match_type is MatchType.VARIANT:
        return None
    if words is None or match.match_type is MatchType.UNRELATED:
        reason = "The glossary's target is not in the translation."
        return Diagnosis("glossary", None, entry.target, _ABSENT_CONFIDENCE, "glossary", reason)
    if match.match_type is MatchType.GLOSSARY:
        return _check_written_form(match, line, entry)
    if match.match_type is MatchType.EXACT and line.is_derived(match.mention, words):
        return None
    is_safe = _is_same_entity(match, line, entry) and is_replaceable(line, match, entry.target)
    reason = "The glossary has another target."
    confidence = 1.0 if is_safe else _UNSAFE_CONFIDENCE
    return Diagnosis("glossary", words, entry.target, confidence, "glossary", reason, is_safe)


def _check_written_form(match: Match, line: LinePair, entry: Entry) -> Diagnosis | None:
    """Check the case, accents and spacing of a target, and the use of the short form."""
    target, words = line.target, match.words
    assert words
    letters = target.language.letters
    texts = [entry.target, *entry.variants]
    written = [text for text in texts if target.find_text(text)]
    if not written and not (match.mention.is_repeat or match.mention.is_confirmed):
        reason = "The glossary's short form comes before any full form."
        return Diagnosis("glossary", words, entry.target, _UNSAFE_CONFIDENCE, "glossary", reason)
    written = written or [entry.short_form]
    forms = [form for text in written for form in (text, text[:1].upper() + text[1:])]
    if target.text.isupper() or any(form in target.text for form in forms):
        return None
    suggestion = next((t for t in written if letters(t) == target.join_letters(words)), written[0])
    # A lowercase word may be an ordinary word, as "apple" is.
    is_safe = target.is_capital(words[0]) or len(target.find_text(suggestion)) == 1
    is_safe &= suggestion[0].isalnum() and suggestion[-1].isalnum() and not match.is_shared
    is_safe &= is_running_text(line, words)
    reason = "The glossary has other case, accents or spacing."
    return Diagnosis("glossary", words, suggestion, 1.0, "glossary", reason, is_safe)


def _is_same_entity(match: Match, line: LinePair, entry: Entry) -> bool:
    """Return whether `match.words` is certainly a translation of the entry's source."""
    mention, words, target, language = match.mention, match.words, line.target, line.target.language
    assert words
    letters, expected = target.join_letters(words), mention.expected
    if any(
        language.letters(candidate.text) == letters
        and candidate.probability >= _MIN_FIX_PROBABILITY
        for candidate in (expected.candidates if expected else ())
    ):
        return True
    if letters == line.source.romanize_span(mention.start, mention.end):
        return True
    if letters == language.letters(language.strip_generic_words(entry.target)):
        return letters not in line.source.document.reader.countries
    if is_other_entity(line, mention, words):
        return False
    if language.sounds_alike(letters, language.letters(entry.target)):
        return True
    # Without a tagger and name lists, a similar name may belong to other source text.
    return expected is not None and (
        match.match_type is MatchType.SIMILAR and match.similarity >= _MIN_FIX_SIMILARITY
    )


def iter_forbidden_forms(match: Match, line: LinePair, matches: list[Match]) -> Iterator[Diagnosis]:
    """Yield each forbidden form of the entry of `match`, unless it is part of an accepted name."""
    entry, target = match.mention.entry, line.target
    if not (entry and entry.forbidden):
        return
    accepted = {
        index
        for other in matches
        if other is not match and other.words and other.match_type is not MatchType.UNRELATED
        for index in other.words
    }
    allowed = [text for text in (entry.target, *entry.variants, entry.short_form) if text]
    for form in sorted(entry.forbidden, key=len, reverse=True):
        for words in target.find_text(form):
            # An allowed text may contain the form, or differ from it only in case or spacing.
            is_allowed = target.get_surface_text(words) != form and any(
                target.language.letters(text) == target.join_letters(words) for text in allowed
            )
            is_allowed |= any(
                set(words) < set(outer) for text in allowed for outer in target.find_text(text)
            )
            if accepted.isdisjoint(words) and not is_allowed:
                accepted.update(words)
                target.matched_indices.update(words)
                is_safe = target.is_capital(words[0]) or form.islower()
                is_safe &= is_replaceable(line, Match(*match[:2], words), entry.target)
                reason = "The glossary forbids this form."
                yield Diagnosis("glossary", words, entry.target, 1.0, "glossary", reason, is_safe)
