"""A detected problem, before it is located in the raw text."""

from typing import NamedTuple

from namt_plugins.checkers.names.line_pair import Match
from namt_toolkit.names.findings import FindingEvidence, Problem

MIN_FIX_CONFIDENCE = 0.7
"""Minimum confidence that the source span is a name, for a repair."""
UNVERIFIED_CONFIDENCE = 0.55
"""Multiplier of the mention's confidence for the problem `unverified`."""
_WRONG_CONFIDENCE = {"PER": 0.95, "ORG": 0.8, "LOC": 0.8}

EVIDENCE_PHRASES: dict[FindingEvidence, str] = {
    "glossary": "the glossary",
    "document": "the source document",
    "corpus": "the training text",
    "list": "a name list",
    "rule": "the romanization rule",
    "guess": "a guess",
}


class Diagnosis(NamedTuple):
    """The fields of a `Finding`. `words` is a range of target words, or None for an absent name."""

    problem: Problem
    words: range | None
    suggestion: str
    confidence: float
    evidence: FindingEvidence
    reason: str
    fixable: bool = False

    @property
    def priority(self) -> tuple[bool, bool, float]:
        """The sort key that selects one of several diagnoses of a mention."""
        return self.fixable, self.problem != "unverified", self.confidence


def report_wrong(match: Match, reason: str, fixable: bool = False) -> Diagnosis:
    """Return a `wrong` diagnosis that suggests the best candidate."""
    mention, expected = match.mention, match.mention.expected
    assert expected and mention.type
    confidence = _WRONG_CONFIDENCE[mention.type] * mention.confidence
    fixable &= mention.is_tagged and mention.confidence >= MIN_FIX_CONFIDENCE
    evidence = "rule" if expected.is_mainland and not expected.is_attested else expected.evidence
    return Diagnosis("wrong", match.words, expected.best, confidence, evidence, reason, fixable)


def report_unverified(match: Match) -> Diagnosis:
    """Return an `unverified` diagnosis that suggests the best candidate."""
    mention, expected = match.mention, match.mention.expected
    assert expected
    confidence = UNVERIFIED_CONFIDENCE * mention.confidence
    reason = f"It differs from {EVIDENCE_PHRASES[expected.evidence]}, and may be correct."
    return Diagnosis(
        "unverified", match.words, expected.best, confidence, expected.evidence, reason
    )
