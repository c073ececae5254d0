"""Comparison of the translations of one name across a document."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from namt_plugins.checkers.names.diagnosis import MIN_FIX_CONFIDENCE, Diagnosis
from namt_plugins.checkers.names.document_names import NAME_SEPARATOR
from namt_plugins.checkers.names.language import compute_similarity
from namt_plugins.checkers.names.line_pair import Match, MatchType
from namt_plugins.checkers.names.matching import LineMatcher
from namt_plugins.checkers.names.person_names import (
    has_regional_surname,
    is_misspelled_pinyin,
    parse_pinyin_name,
)
from namt_plugins.checkers.names.repairs import (
    has_uncertain_boundary,
    is_other_entity,
    is_replaceable,
)
from namt_plugins.checkers.names.source import Mention

_CONFIRMED_CONFIDENCE = 0.9
_INCONSISTENT_CONFIDENCE = 0.85
_MIN_VARIANT_SIMILARITY = 0.5


def confirm_names(lines: Sequence[LineMatcher]) -> None:
    """Raise the confidence of all mentions of a name that has an exact match in some line."""
    matches = [match for line in lines for match in line.matches]
    confirmed = {
        m.mention.text
        for m in matches
        if m.match_type is MatchType.EXACT and len(m.mention.text) > 1
    }
    for mention in (match.mention for match in matches):
        if mention.text in confirmed and not mention.entry:
            mention.is_confirmed = True
            mention.confidence = max(mention.confidence, _CONFIRMED_CONFIDENCE)


def find_consistent_aliases(lines: Sequence[LineMatcher]) -> set[Mention]:
    """Return mentions with an unexpected but consistent translation, such as an English name."""
    unmatched_words: dict[str, dict[Mention, set[str]]] = defaultdict(dict)
    recognized = set()
    for line in lines:
        for match in line.matches:
            mention = match.mention
            is_unexpected = match.match_type is MatchType.ABSENT or match.similarity == 0
            if not is_unexpected or mention.entry or not mention.expected:
                recognized.add(mention.text)
            elif not mention.expected.is_unambiguous:
                runs = [*line.find_unmatched_runs(mention), match.words or ()]
                unmatched_words[mention.text][mention] = {
                    line.target.letters[index] for run in runs for index in run
                }
    accepted = set()
    for text in unmatched_words.keys() - recognized:
        counts = Counter(word for words in unmatched_words[text].values() for word in words)
        majority_words = {
            word for word, count in counts.items() if 2 * count > max(len(unmatched_words[text]), 2)
        }
        accepted |= {
            mention for mention, words in unmatched_words[text].items() if words & majority_words
        }
    return accepted


class _Occurrence(NamedTuple):
    line_index: int
    line: LineMatcher
    match: Match
    words: range
    spelling: str
    """The surface text, or for pinyin its standard form."""
    letters: str
    is_pinyin: bool


def find_inconsistent_names(lines: Sequence[LineMatcher]) -> Iterator[tuple[int, Match, Diagnosis]]:
    """Yield (line index, match, diagnosis) for spellings that conflict with the preferred one.

    An exact match is preferred, and then the most frequent spelling in the document.
    """
    groups: dict[str, list[_Occurrence]] = defaultdict(list)
    for index, line in enumerate(lines):
        for match in line.matches:
            mention, words, target = match.mention, match.words, line.target
            is_whole = match.match_type in (MatchType.EXACT, MatchType.SIMILAR)
            if words and is_whole and not mention.entry and mention.type != "ORG":
                name = parse_pinyin_name(mention, target, words)
                is_foreign = mention.type == "PER" and not _has_pinyin_full_name(mention)
                if is_foreign and (len(words) == 1 or NAME_SEPARATOR.search(mention.text)):
                    words = words[-1:]
                spelling = name.standard if name else target.get_surface_text(words)
                letters = target.language.letters(spelling)
                groups[NAME_SEPARATOR.split(mention.text)[-1]].append(
                    _Occurrence(index, line, match, words, spelling, letters, bool(name))
                )
    for occurrences in groups.values():
        counts = Counter(occurrence.letters for occurrence in occurrences)
        preferred = max(occurrences, key=lambda o: (_rank_spelling(o), counts[o.letters]))
        full_names = {o.match.mention.text for o in occurrences}
        # Two people may have surnames that differ only in the target language.
        if sum(bool(NAME_SEPARATOR.search(text)) for text in full_names) > 1:
            continue
        for other in occurrences:
            if _has_spelling_conflict(other, preferred):
                diagnosis = Diagnosis(
                    "inconsistent",
                    other.words,
                    preferred.spelling,
                    _INCONSISTENT_CONFIDENCE * other.match.mention.confidence,
                    "translation",
                    "The translation spells this name in two ways.",
                    _can_unify(other, preferred, counts),
                )
                yield other.line_index, other.match, diagnosis


def _rank_spelling(occurrence: _Occurrence) -> int:
    """Return 1 for a candidate, -1 for pinyin that does not suit the origin, and otherwise 0."""
    expected = occurrence.match.mention.expected
    if occurrence.is_pinyin and expected and expected.origin not in ("mandarin", "unknown"):
        return -1
    return int(occurrence.match.match_type is MatchType.EXACT)


def _has_pinyin_full_name(mention: Mention) -> bool:
    return bool(mention.expected and mention.expected.pinyin_words)


def _has_spelling_conflict(occurrence: _Occurrence, other: _Occurrence) -> bool:
    """Return whether the spellings differ, other than as a longer form, adjective or synonym."""
    first, second = occurrence.letters, other.letters
    if first in second or second in first:
        return (
            first != second and occurrence.match.match_type is MatchType.SIMILAR and other.is_pinyin
        )
    if occurrence.match.mention.type == "PER":
        word_sets = [set(o.spelling.lower().split()) for o in (occurrence, other)]
        is_comparable = other.is_pinyin or len(occurrence.words) == len(other.words)
        return is_comparable and word_sets[0] != word_sets[1]
    is_adjective = occurrence.line.target.language.is_adjective
    return (
        len(occurrence.words) == len(other.words) == 1
        and not (is_adjective(first, second) or is_adjective(second, first))
        and compute_similarity(first, second) >= _MIN_VARIANT_SIMILARITY
    )


def _can_unify(occurrence: _Occurrence, preferred: _Occurrence, counts: Counter[str]) -> bool:
    """Return whether `occurrence` is certainly worse than `preferred`, and safe to replace."""
    line, words, mention = occurrence.line, occurrence.words, occurrence.match.mention
    expected, target = mention.expected, line.target
    if not expected or mention.type != "PER" or mention.confidence < MIN_FIX_CONFIDENCE:
        return False
    if not is_replaceable(line, occurrence.match._replace(words=words), preferred.spelling):
        return False
    is_minority = counts[preferred.letters] > counts[occurrence.letters]
    if occurrence.is_pinyin:
        return preferred.is_pinyin and is_minority
    if preferred.is_pinyin:
        if expected.origin not in ("mandarin", "unknown"):
            return False
        if has_regional_surname(mention, target, words):
            # A valid regional romanization may be the person's own spelling.
            is_invalid = occurrence.match.match_type is MatchType.SIMILAR and len(words) > 1
            return is_invalid and expected.is_mainland and is_minority
        return (
            is_misspelled_pinyin(mention, target, words)
            and not has_uncertain_boundary(line, mention, words, preferred.spelling)
            and not is_other_entity(line, mention, words)
        )
    is_attested = expected.is_unambiguous and target.language.letters(expected.best).endswith(
        preferred.letters
    )
    return (
        is_attested
        and counts[preferred.letters] >= counts[occurrence.letters]
        and occurrence.match.match_type is MatchType.SIMILAR
        and not is_other_entity(line, mention, words)
    )


def find_reversed_names(lines: Sequence[LineMatcher]) -> Iterator[tuple[int, Match, Diagnosis]]:
    """Yield pinyin names with the surname last, if the document writes comparable names otherwise.

    A famous person's name has a fixed order, so it shows only how that person is written.
    """
    names = [
        (index, match, name)
        for index, line in enumerate(lines)
        for match in line.matches
        if match.words and match.match_type is MatchType.EXACT and not match.mention.entry
        if match.mention.type == "PER" and len(match.words) > 1
        if (name := parse_pinyin_name(match.mention, line.target, match.words))
    ]
    if not any(name.is_reversed for _, _, name in names):
        return
    in_order = [match.mention for _, match, name in names if not name.is_reversed]
    texts = {mention.text for mention in in_order}
    has_convention = any(m.expected and not m.expected.is_attested for m in in_order)
    for index, match, name in names:
        mention, line = match.mention, lines[index]
        if name.is_reversed and (has_convention or mention.text in texts):
            assert mention.expected and match.words
            letters = line.target.join_letters(match.words)
            if any(
                line.target.language.letters(c.text) == letters for c in mention.expected.attested
            ):
                continue
            diagnosis = Diagnosis(
                "inconsistent",
                match.words,
                name.standard,
                _INCONSISTENT_CONFIDENCE * mention.confidence,
                "translation",
                "The translation puts the surname first elsewhere.",
                is_replaceable(line, match, name.standard),
            )
            yield index, match, diagnosis
