"""The protocols of name translators that classify a name's origin, or spell one origin by rule."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from namt_core.text import Candidate, NameType
from namt_toolkit.names.ranking import Evidence, Origin


class DocumentCues(NamedTuple):
    """What a whole document suggests about the origins of its names."""

    origin_shares: Mapping[Origin, float] = {}
    is_traditional: bool = False
    """Whether it is in traditional Chinese characters."""


class MentionContext(NamedTuple):
    """Everything besides its characters that bears on the origin of a name."""

    surroundings: Sequence[tuple[str, str]] = ()
    """The normalized text before and after some of its mentions."""
    document: DocumentCues = DocumentCues()
    listed: Sequence[tuple[str, float]] = ()
    """(translation, probability) from the name lists, best first."""
    rule_probabilities: Mapping[Origin, float] = {}
    """The probability that each `RuleTranslator` assigns to its origin."""


class OriginAnalysis(NamedTuple):
    """The origins of a mention, and the translations that follow from them."""

    origins: Mapping[Origin, float]
    """Probabilities. Empty if the name cannot be classified."""
    candidates: list[Candidate]
    evidence: Mapping[str, Evidence]
    """By candidate text, where it is stronger than `guess`."""


@runtime_checkable
class OriginClassifier(Protocol):
    """A name translator that reads the document. Its candidates displace generated ones."""

    def read_document(self, lines: Sequence[str]) -> DocumentCues:
        """Return the cues of the raw `lines` of one document."""

    def analyze_mention(
        self, name: str, name_type: NameType, context: MentionContext
    ) -> OriginAnalysis:
        """Return the origins and candidates of the normalized `name`."""


@runtime_checkable
class RuleTranslator(Protocol):
    """A name translator whose candidates have the evidence `rule` for names of one origin."""

    rule_origin: Origin
