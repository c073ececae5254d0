"""Classifies the differences between an English document's names and its Chinese translation."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from namt_core.glossary import Entry
from namt_core.text import Name
from namt_plugins.checkers.names.chinese_target.entities import (
    is_established,
    iter_unexplained_names,
)
from namt_plugins.checkers.names.chinese_target.line import ChineseLine
from namt_plugins.checkers.names.chinese_target.matching import (
    find_accepted_spans,
    has_country_initial,
    is_reworded,
)
from namt_plugins.checkers.names.source import Mention, SourceLine
from namt_toolkit.names.findings import Finding, FindingEvidence, Problem, Span

_HIGH, _MEDIUM, _LOW = 0.9, 0.6, 0.3
_MIN_SIMILARITY, _MIN_FIX_SIMILARITY = 0.65, 0.8
_MIN_FIX_LENGTH = 3
"""Two characters that sound like a name are often an ordinary word."""


class _Difference(NamedTuple):
    problem: Problem
    span: Span | None
    suggestion: str
    confidence: float
    evidence: FindingEvidence
    reason: str
    fixable: bool = False


def iter_chinese_findings(
    lines: Sequence[tuple[SourceLine, ChineseLine]], line_offset: int
) -> Iterator[Finding]:
    """Yield the name findings of a document whose first line has the index `line_offset`."""
    first_forms: dict[str, str] = {}
    for number, (source, target) in enumerate(lines, line_offset + 1):
        repaired: set[int] = set()
        for name, difference in _iter_differences(source, target, first_forms):
            problem, span, suggestion, confidence, evidence, reason, fixable = difference
            offsets = range(*span or (0, 0))
            if fixable and span:
                fixable = repaired.isdisjoint(offsets) and target.is_replaceable(span)
            repaired.update(offsets)
            mention = name if isinstance(name, Mention) else None
            yield Finding(
                line=number,
                source_line=number,
                problem=problem,
                type=name.type,
                name=source.text[name.start : name.end] if mention else "",
                source_span=(name.start, name.end) if mention else None,
                found=target.text[slice(*span)] if span else "",
                target_span=span,
                suggestion=suggestion,
                confidence=round(confidence, 2),
                fixable=fixable,
                evidence=evidence,
                reason=reason,
                note=mention.entry.note if mention and mention.entry else "",
            )


def _iter_differences(
    source: SourceLine, target: ChineseLine, first_forms: dict[str, str]
) -> Iterator[tuple[Mention | Name, _Difference]]:
    """Yield the differences of one line. `first_forms` has each person's first translation."""
    spans = {mention: find_accepted_spans(mention, source, target) for mention in source.mentions}
    for accepted in spans.values():
        target.mark_matched(accepted)
    unexplained = list(iter_unexplained_names(source, target))
    for mention, accepted in spans.items():
        if mention.entry:
            differences = _iter_glossary_differences(mention, mention.entry, accepted, target)
        elif accepted:
            differences = _iter_inconsistencies(mention, accepted, target, first_forms)
        else:
            differences = _iter_mismatches(mention, source, target, unexplained)
        for difference in list(differences):
            target.mark_matched([difference.span] if difference.span else [])
            yield mention, difference
    for name in unexplained:
        span = name.start, name.end
        if target.is_unmatched(span):
            # A translation often repeats a name where English has a pronoun.
            is_known = target.normalized[name.start : name.end] in first_forms.values()
            confidence = _LOW if is_known else _MEDIUM * name.confidence
            reason = "The source does not have this name."
            yield name, _Difference("added", span, "", confidence, "translation", reason)


def _iter_glossary_differences(
    mention: Mention, entry: Entry, accepted: Sequence[Span], target: ChineseLine
) -> Iterator[_Difference]:
    def build(span: Span | None, reason: str, fixable: bool) -> _Difference:
        confidence = 1.0 if fixable else _HIGH
        return _Difference("glossary", span, entry.target, confidence, "glossary", reason, fixable)

    forbidden = [
        span
        for form in sorted(entry.forbidden, key=len, reverse=True)
        for span in target.find_text(form)
        if not target.matched_offsets.issuperset(range(*span))
    ]
    yield from (build(span, "The glossary forbids this form.", True) for span in forbidden)
    if accepted or forbidden:
        return
    attested = [c.text for c in mention.expected.attested] if mention.expected else []
    for text in sorted([mention.text, *attested], key=len, reverse=True):
        if spans := [span for span in target.find_text(text) if target.is_unmatched(span)]:
            yield from (build(span, "The glossary has another target.", True) for span in spans)
            return
    similarity, span = target.find_similar(entry.target) or (0.0, None)
    if similarity >= _MIN_SIMILARITY:
        is_safe = similarity >= _MIN_FIX_SIMILARITY and len(entry.target) >= _MIN_FIX_LENGTH
        yield build(span, "The glossary has another target.", is_safe)
    else:
        yield build(None, "The glossary's target is not in the translation.", False)


def _iter_inconsistencies(
    mention: Mention, accepted: Sequence[Span], target: ChineseLine, first_forms: dict[str, str]
) -> Iterator[_Difference]:
    form = target.normalized[slice(*accepted[0])]
    first = first_forms.setdefault(mention.text, form)
    # A single unlisted word may be a common noun, which has several translations.
    is_name = " " in mention.text or bool(mention.expected and mention.expected.is_attested)
    is_comparable = mention.type == "PER" and is_name and not (form.isascii() or first.isascii())
    if is_comparable and len(form) > 1 < len(first) and form not in first and first not in form:
        if target.find_text(first):
            return
        reason = "An earlier line has another translation of this name."
        confidence = _HIGH * mention.confidence
        for span in accepted:
            yield _Difference("inconsistent", span, first, confidence, "translation", reason)


def _iter_mismatches(
    mention: Mention, source: SourceLine, target: ChineseLine, unexplained: Sequence[Name]
) -> Iterator[_Difference]:
    """Yield the difference, if any, for a mention that has no accepted form in `target`."""
    expected = mention.expected
    if not expected or is_reworded(mention, source, target):
        return
    best, evidence = expected.best, expected.evidence
    is_common = is_established(source, mention.text, best)
    is_country = best in source.document.reader.countries
    others = [
        (name.start, name.end)
        for name in unexplained
        if name.type == ("LOC" if is_country else mention.type) and target.is_unmatched(name[:2])
    ]
    if has_country_initial(mention, source, target) and not others:
        return
    similarity, span = target.find_similar(best.rpartition("·")[2]) or (0.0, None)
    if span and similarity >= _MIN_SIMILARITY:
        suggestion = best.rpartition("·")[2]
        is_standard = expected.is_unambiguous and len(suggestion) >= _MIN_FIX_LENGTH
        # A foreign name has several transliterations, unless it is in common use.
        if is_standard and is_common:
            is_safe = similarity >= _MIN_FIX_SIMILARITY and span not in others
            reason, confidence = "The usual form has other characters.", _HIGH * mention.confidence
            yield _Difference("wrong", span, suggestion, confidence, evidence, reason, is_safe)
            return
        if span not in others:
            reason = "The characters differ from the expected ones, which may not be the only form."
            yield _Difference("unverified", span, suggestion, _LOW, evidence, reason)
            return
    if not expected.is_attested:
        if best and not best.isascii():
            reason = "No known form of this name is in the translation."
            yield _Difference("unverified", None, best, _LOW, evidence, reason)
    elif others:
        reason = "The translation has another name in its place."
        yield _Difference("wrong", others[0], best, _HIGH * mention.confidence, evidence, reason)
    else:
        # Chinese omits a subject that it has named, but seldom a country.
        is_required = is_common and (is_country or not mention.is_repeat)
        confidence = _MEDIUM if is_required else _LOW
        reason = "The name is not in the translation."
        yield _Difference("missing", None, best, confidence * mention.confidence, evidence, reason)
