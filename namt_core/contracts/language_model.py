"""The `language_model` kind."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from namt_core.ragged import Ragged
    from namt_core.search.ngram_table import Mixture, NgramTable
    from namt_core.text import (
        Document,
    )
    from namt_core.vocabulary import Vocabulary


@runtime_checkable
class LanguageModel(Protocol):
    """A provider that search can query."""

    adaptive: bool
    """Whether the model depends on the document. If so, its weight is tuned in a separate step."""

    def mixture(self, document: Document | None) -> Mixture:
        """Return the weighted tables for `document`. Empty selects the non-adaptive models."""


@runtime_checkable
class LmEstimator(Protocol):
    """A provider that other components can use to estimate a model from their own text."""

    def estimate(self, sentences: Ragged, vocabulary: Vocabulary) -> NgramTable:
        """Estimate a table from `sentences`, rows of int32 word ids in `vocabulary`."""


@runtime_checkable
class ArpaWriter(Protocol):
    """A language model that `namt export` can write as an ARPA file."""

    def write_arpa(self, path: Path) -> None:
        """Write the whole model to `path`."""


@runtime_checkable
class SentenceScorer(Protocol):
    """A provider with unbounded history. It scores complete sentences, outside search.

    Enable it under `models` of the `language_models` reranker.
    """

    def score_sentences(self, sentences: Sequence[Sequence[str]]) -> NDArray:
        """Return float[len(sentences)]: finite natural log-probabilities, including sentence end.

        Args:
            sentences: Lists of lowercase target tokens without sentence markers. A list may be
                empty, and a name may appear as the word of its type (see `Word.lm_token`).
        """


LmProvider = LanguageModel | SentenceScorer
"""What `namt_register_lm_providers` registers."""
