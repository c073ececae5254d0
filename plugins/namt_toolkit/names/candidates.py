"""Queries name translators and merges their candidates."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import exp, log
from typing import TYPE_CHECKING, NamedTuple

from namt_core.contracts import NameList
from namt_core.errors import NamtError
from namt_core.text import (
    Candidate,
    NameType,
    TokenKind,
    Word,
)
from namt_core.vocabulary import TYPE_WORDS

if TYPE_CHECKING:
    from namt_core.contracts import NameTranslator
    from namt_core.model import Model

NAME_TABLE = "name_table"
"""The translator name of a frequent name's translations, which are mined from the training text."""


class NamesOnlyError(NamtError):
    """A sentence was passed to a model that only translates names."""


def get_name_lists(model: Model) -> dict[str, NameList]:
    """Return the translators that are `NameList`s, by name.

    Call this after loading: a name translator cannot load other translators during its own `load`.
    """
    translators = model.get_components("name_translator")
    return {
        translator_name: translator
        for translator_name, translator in translators.items()
        if isinstance(translator, NameList)
    }


class MergedCandidate(NamedTuple):
    """A name translation with the probabilities of the translators that proposed it."""

    text: str
    probabilities: Mapping[str, float]
    """Probability by translator name."""

    @property
    def translator(self) -> str:
        """The translator that assigns the highest probability."""
        return max(self.probabilities, key=self.probabilities.__getitem__)

    @property
    def support(self) -> float:
        """The sum of the translators' probabilities."""
        return sum(self.probabilities.values())

    @property
    def features(self) -> dict[str, float]:
        """The decoder features: each translator's probability, and the log of their sum."""
        probabilities = {
            f"name.{translator_name}": probability
            for translator_name, probability in self.probabilities.items()
        }
        return probabilities | {"name.support": log(self.support)}


def merge_candidates(
    candidates_by_translator: Mapping[str, Sequence[Candidate]],
) -> list[MergedCandidate]:
    """Merge candidates that differ only in case or apostrophes, by descending `support`."""
    probabilities: dict[str, dict[str, float]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    entries = [
        (c, translator_name)
        for translator_name, candidates in candidates_by_translator.items()
        for c in candidates
    ]
    for (text, score), translator_name in sorted(entries, key=lambda entry: -entry[0].score):
        if (probability := exp(score)) > 0 and text.strip():
            normalized = text.replace("’", "'")
            probabilities[spellings.setdefault(normalized.lower(), normalized)].setdefault(
                translator_name, probability
            )
    return sorted(
        (MergedCandidate(*item) for item in probabilities.items()), key=lambda r: -r.support
    )


def query_name_translators(
    translators: Mapping[str, NameTranslator], name: str, name_type: NameType, limit: int
) -> list[MergedCandidate]:
    """Return at most `limit` merged candidates for the normalized `name`."""
    candidates_by_translator = {
        translator_name: t.translate(name, name_type, limit)
        for translator_name, t in translators.items()
    }
    return merge_candidates(candidates_by_translator)[:limit]


def normalize_counts(
    counts: Sequence[tuple[str, float]], unseen_pseudocount: float = 0.0
) -> list[Candidate]:
    """Convert (translation, count) pairs to candidates, by descending log-probability.

    `unseen_pseudocount` is added to the total, reserving probability mass for unseen translations.
    """
    total = sum(count for _, count in counts) + unseen_pseudocount
    ranked = sorted(counts, key=lambda item: -item[1])
    return [Candidate(text, log(count / total)) for text, count in ranked if count > 0]


def make_name_word(text: str, name_type: NameType) -> Word:
    """Return a whole name as a single word, which language models score as its type."""
    return Word(text, TokenKind.VERBATIM, TYPE_WORDS[name_type])
