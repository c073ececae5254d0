"""Scores sentences with any language model provider, through `SentenceScorer`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from namt_core.contracts import LmProvider, SentenceScorer
from namt_core.errors import NamtError
from namt_core.text import Document
from namt_plugins.language_models.kenlm.model import FileModel
from namt_plugins.language_models.kenlm.word_scorers import MixtureScorer


def get_sentence_scorer(provider: LmProvider, document: Document | None) -> SentenceScorer | None:
    """Return a scorer for `provider`, or None if it is adaptive and cannot adapt to `document`."""
    if isinstance(provider, SentenceScorer):
        return provider
    if isinstance(provider, FileModel) and provider.binary:
        return provider.binary
    mixture = provider.mixture(document)
    return MixtureScorer(mixture) if mixture else None


def compute_sentence_scores(
    name: str, scorer: SentenceScorer, sentences: Sequence[Sequence[str]]
) -> NDArray:
    """Return float64[len(sentences)], the validated result of `scorer.score_sentences`.

    Raises:
        NamtError: If the language model `name` does not return one finite number per sentence.
    """
    result = scorer.score_sentences(sentences)
    try:
        scores = np.asarray(result, np.float64)
    except (TypeError, ValueError):
        problem = f"a {type(result).__name__} that is not an array of numbers"
    else:
        if scores.shape != (len(sentences),):
            problem = f"shape {scores.shape} instead of ({len(sentences)},)"
        elif not np.isfinite(scores).all():
            problem = "a value that is not finite"
        else:
            return scores
    raise NamtError(
        f"score_sentences of the language model '{name}' returned {problem}. "
        "It must return one finite log-probability per sentence."
    )
