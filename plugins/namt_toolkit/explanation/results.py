"""The results of `explain_lines`."""

from dataclasses import dataclass, field
from typing import Literal

from namt_core.text import NameType
from namt_toolkit.explanation.features import FeatureValue
from namt_toolkit.explanation.tracing import RuleApplication

Verdict = Literal["same", "unreachable", "model_error", "search_error"]
"""Why a given translation is not the output.

- same: it is the output, apart from case, spacing and the form of quotes.
- unreachable: no derivation produces it.
- model_error: its best derivation does not score above the output.
- search_error: it scores above the output, and search missed it.
"""


@dataclass(frozen=True)
class Derivation:
    """A translation of one sentence, with its rules and features."""

    text: str
    score: float
    """The score after any reranking."""
    search_rank: int | None
    """Its rank, from 1, in the list of search. None if only forced decoding found it."""
    features: dict[str, FeatureValue]
    rules: list[RuleApplication]
    """The outermost rules in target order. Empty if the engine has no derivations."""


@dataclass(frozen=True)
class NameCandidate:
    """A proposed translation of a name. `score` excludes the language models."""

    text: str
    translator: str
    score: float
    is_used: bool
    """Whether the best derivation uses this proposal."""


@dataclass(frozen=True)
class NameMention:
    """A name at the source tokens [start, end), with its candidates by descending score."""

    text: str
    type: NameType
    confidence: float
    start: int
    end: int
    candidates: list[NameCandidate]


@dataclass(frozen=True)
class SentenceExplanation:
    """A sentence's tokens and names, and its best derivations in final order."""

    tokens: list[str]
    names: list[NameMention]
    derivations: list[Derivation]


@dataclass(frozen=True)
class ForcedResult:
    """The result of forced decoding for one line."""

    text: str
    verdict: Verdict
    derivations: list[Derivation] = field(default_factory=list)
    """The best derivation for each sentence. Empty if `text` is unreachable."""
    differences: dict[str, float] = field(default_factory=dict)
    """By feature, its weighted score minus the output's. The largest magnitude is first."""
    missing_words: list[str] = field(default_factory=list)
    """If unreachable, its words that no rule or proposal produces in their context."""
    untranslated_tokens: list[str] = field(default_factory=list)
    """If unreachable, the source tokens of which it contains no translation."""

    @property
    def score_difference(self) -> float:
        """Its score minus the output's."""
        return sum(self.differences.values())


@dataclass(frozen=True)
class Explanation:
    """Why a line has the translation `text`."""

    source: str
    text: str
    sentences: list[SentenceExplanation]
    forced: ForcedResult | None = None
