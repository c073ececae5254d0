"""The `Checker` protocol, its findings and their repairs."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, runtime_checkable

from namt_core.text import NameType
from namt_toolkit.names.ranking import Evidence

if TYPE_CHECKING:
    from namt_core.glossary import Glossary

Problem = Literal["missing", "wrong", "added", "inconsistent", "glossary", "number", "unverified"]
"""`unverified` is not an error: the translation differs from a guess, which may itself be wrong."""
FindingEvidence = Literal[Evidence, "source", "translation"]
"""The `Evidence` of the expected name, or the side whose own text shows the problem."""
Span = tuple[int, int]
"""Character offsets into a raw line."""


class Finding(NamedTuple):
    """A suspected name translation error. `_asdict()` returns its JSON form."""

    line: int
    """One-based line number in the translation."""
    problem: Problem
    type: NameType | None
    name: str
    """Source surface text; empty for an added name."""
    source_span: Span | None
    found: str
    """Target surface text; empty for a missing name."""
    target_span: Span | None
    suggestion: str
    """Empty if there is none."""
    confidence: float
    fixable: bool = False
    """Whether it is safe to put `suggestion` at `target_span`. No two such spans overlap."""
    evidence: FindingEvidence = "guess"
    reason: str = ""
    """One sentence for the user that says why it is reported."""
    note: str = ""
    """The note of the glossary entry."""
    source_line: int = 0
    """One-based line number in the source. It differs from `line` after sentence alignment."""
    segment: str = ""
    """The segment's id in a document, such as an XLIFF unit's."""


@runtime_checkable
class Checker(Protocol):
    """Reference-free detector of name errors: the contract of the `checker` kind.

    A checker is `Loadable` and needs no training. If `load` is never called, it checks against the
    glossary only. `isinstance` verifies that the methods exist, but not their signatures.
    """

    def check(
        self,
        source: Sequence[str],
        translation: Sequence[str],
        documents: Sequence[str] | None = None,
        glossary: "Glossary | None" = None,
    ) -> list[Finding]:
        """Return the findings, sorted by line number.

        Args:
            source: Raw source lines.
            translation: One raw target line per source line.
            documents: One document id per line. If None, all lines form one document.
            glossary: Required translations, which override the model's candidates.

        Raises:
            NamtError: If the line counts differ or a line is too long to check.
        """

    def check_unaligned(
        self, source: Sequence[str], translation: Sequence[str], glossary: "Glossary | None" = None
    ) -> list[Finding]:
        """Check one document whose lines need not correspond, aligning its sentences if necessary.

        The line numbers and spans of the findings refer to `source` and `translation`.
        """


def list_repairs(findings: Iterable[Finding]) -> list[tuple[int, Span, str]]:
    """Return (line index, span, replacement) for the fixable findings, the last span first."""
    repairs = [
        (f.line - 1, f.target_span, f.suggestion) for f in findings if f.fixable and f.target_span
    ]
    return sorted(repairs, reverse=True)


def apply_repairs(translation: Sequence[str], findings: Iterable[Finding]) -> list[str]:
    """Return `translation` with the span of each fixable finding replaced by its suggestion."""
    lines = list(translation)
    for index, (start, end), text in list_repairs(findings):
        lines[index] = lines[index][:start] + text + lines[index][end:]
    return lines
