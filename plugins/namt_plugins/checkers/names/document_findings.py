"""Combines the diagnoses of a document's lines into findings."""

from collections.abc import Iterator, Sequence
from itertools import chain

from namt_core.text import NameType
from namt_plugins.checkers.names.added_names import find_added_countries, find_added_persons
from namt_plugins.checkers.names.consistency import (
    confirm_names,
    find_consistent_aliases,
    find_inconsistent_names,
    find_reversed_names,
)
from namt_plugins.checkers.names.diagnosis import Diagnosis
from namt_plugins.checkers.names.error_classification import classify_match
from namt_plugins.checkers.names.glossary_classification import iter_forbidden_forms
from namt_plugins.checkers.names.line_pair import Match, MatchType
from namt_plugins.checkers.names.matching import LineMatcher
from namt_plugins.checkers.names.repairs import is_replaceable
from namt_plugins.checkers.names.source import Mention
from namt_plugins.checkers.names.swapped_names import find_swapped_names
from namt_toolkit.names.findings import Finding


def iter_document_findings(lines: Sequence[LineMatcher], line_offset: int) -> Iterator[Finding]:
    """Yield the name findings of a document whose first line has the index `line_offset`."""
    confirm_names(lines)
    # Words that translate one name correctly are not a misspelling of another.
    correct_names = {
        line.target.join_letters(match.words): match.mention.text
        for line in lines
        for match in line.matches
        if match.words and match.match_type in (MatchType.EXACT, MatchType.GLOSSARY)
    }
    repaired: set[tuple[int, int]] = set()
    for index, match, diagnosis in _iter_mention_diagnoses(lines):
        line, mention = lines[index], match.mention
        if diagnosis.fixable and diagnosis.words:
            owner = correct_names.get(line.target.join_letters(diagnosis.words), mention.text)
            words = {(index, word) for word in diagnosis.words}
            is_safe = (owner in mention.text or mention.text in owner) and repaired.isdisjoint(
                words
            )
            diagnosis = diagnosis._replace(fixable=is_safe)
            repaired |= words
        yield _build_finding(line_offset + index, line, mention, mention.type, diagnosis)
    known_words = {
        line.target.letters[word] for line in lines for word in line.target.matched_indices
    }
    for index, line in enumerate(lines, line_offset):
        if line.source.lookup:
            for diagnosis in find_added_countries(line, known_words):
                yield _build_finding(index, line, None, "LOC", diagnosis)
            for diagnosis in find_added_persons(line, known_words):
                yield _build_finding(index, line, None, "PER", diagnosis)


def _iter_mention_diagnoses(lines: Sequence[LineMatcher]) -> Iterator[tuple[int, Match, Diagnosis]]:
    """Yield each mention's forbidden forms, or else its diagnosis of the highest priority."""
    options: dict[Mention, list[Diagnosis]] = {m.mention: [] for x in lines for m in x.matches}
    for _, match, diagnosis in chain(find_inconsistent_names(lines), find_reversed_names(lines)):
        options[match.mention].append(diagnosis)
    accepted_mentions = find_consistent_aliases(lines)
    for index, line in enumerate(lines):
        for match, diagnosis in find_swapped_names(line):
            options[match.mention].append(diagnosis)
        for match in line.matches:
            if forbidden := list(iter_forbidden_forms(match, line, line.matches)):
                yield from ((index, match, diagnosis) for diagnosis in forbidden)
                continue
            own = None if match.mention in accepted_mentions else classify_match(match, line)
            diagnoses = [*options[match.mention], *filter(None, [own])]
            # The document's own valid reading takes precedence over the default reading.
            best = next((d for d in diagnoses if d.fixable), None)
            if best := best or max(diagnoses, key=lambda d: d.priority, default=None):
                yield from ((index, match, d) for d in _expand_repetitions(best, match, line))


def _expand_repetitions(
    diagnosis: Diagnosis, match: Match, line: LineMatcher
) -> Iterator[Diagnosis]:
    """Yield `diagnosis` and, if it is fixable, a copy for each repetition in the line."""
    yield diagnosis
    if diagnosis.fixable and diagnosis.words:
        target = line.target
        surface_text = target.get_surface_text(diagnosis.words)
        claimed = {index for other in line.matches for index in other.words or ()}
        for words in target.find_text(surface_text):
            if target.get_surface_text(words) == surface_text and claimed.isdisjoint(words):
                target.matched_indices.update(words)
                is_safe = is_replaceable(line, match._replace(words=words), diagnosis.suggestion)
                yield diagnosis._replace(words=words, fixable=is_safe)


def _build_finding(
    index: int,
    line: LineMatcher,
    mention: Mention | None,
    name_type: NameType | None,
    diagnosis: Diagnosis,
) -> Finding:
    words = diagnosis.words
    return Finding(
        line=index + 1,
        source_line=index + 1,
        problem=diagnosis.problem,
        type=name_type,
        name=line.source.text[mention.start : mention.end] if mention else "",
        source_span=(mention.start, mention.end) if mention else None,
        found=line.target.get_surface_text(words) if words else "",
        target_span=line.target.get_character_span(words) if words else None,
        suggestion=diagnosis.suggestion,
        confidence=round(diagnosis.confidence, 2),
        fixable=diagnosis.fixable,
        evidence=diagnosis.evidence,
        reason=diagnosis.reason,
        note=mention.entry.note if mention and mention.entry else "",
    )
