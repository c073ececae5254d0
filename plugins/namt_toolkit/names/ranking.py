"""The ranked candidate list of a name mention, which search, `check` and `extract` share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol, get_args, runtime_checkable

from namt_core.text import Name, NameType

Evidence = Literal["glossary", "document", "corpus", "list", "rule", "guess"]
"""What supports a candidate, from the strongest to the weakest.

- glossary: the user's glossary.
- document: the source spells the name in parentheses, or has a longer form of it.
- corpus: the name pairs mined from the training text.
- list: a bilingual name list.
- rule: a romanization that follows from the origin, such as pinyin for a mainland name.
- guess: a transliteration, a composed translation or an uncertain romanization.
"""

EVIDENCE_ORDER: tuple[Evidence, ...] = get_args(Evidence)

Origin = Literal[
    "mandarin",
    "cantonese",
    "taiwanese",
    "singaporean",
    "japanese",
    "korean",
    "vietnamese",
    "tibetan",
    "uyghur",
    "mongolian",
    "western",
    "unknown",
]
"""The naming tradition that determines a spelling. `western` is any other foreign name."""


class RankedCandidate(NamedTuple):
    """A translation of a mention."""

    text: str
    evidence: Evidence
    probability: float
    """Its share among the mention's candidates. The remainder is for unlisted translations."""
    translator: str
    """The name translator that supports it most, or "glossary", "document" or "name_table"."""


class RankedMention(NamedTuple):
    """The origin and the candidates of one mention."""

    origin: Origin
    origin_probability: float
    candidates: list[RankedCandidate]
    """By descending probability. It may be empty."""


class DocumentRanker(Protocol):
    """Ranks the candidates of the mentions in one document."""

    def rank_mention(
        self,
        line_index: int,
        name: Name,
        limit: int = 8,
        glossary_target: str | None = None,
        *,
        include_guessers: bool = True,
    ) -> RankedMention:
        """Return at most `limit` candidates for the span `name`, which need not be tagged.

        `glossary_target`, if set, is the first candidate. Without `include_guessers`, the slow
        translators whose evidence is `guess` are skipped. That does not change the origin.
        """


class NameRanker(Protocol):
    """The ranking interface of `Model.name_proposer`."""

    def open_document(
        self, lines: Sequence[str], names_by_line: Sequence[Sequence[Name]]
    ) -> DocumentRanker:
        """Return the ranker for the raw source `lines` and their tagged names."""

    def rank_name(self, name: str, name_type: NameType, limit: int = 8) -> RankedMention:
        """Return at most `limit` candidates for the normalized `name`, out of context."""


LIST_RANKING_WEIGHT = 3.0
"""The default `ranking_weight` of a name list. That of any other translator is 1."""


@runtime_checkable
class EvidenceSource(Protocol):
    """A name translator that declares its evidence. The default is `list` or `guess`."""

    evidence: Evidence
    ranking_weight: float
    """Multiplies its probabilities in the ranked list."""
