"""Data selection by cross-entropy difference (Moore and Lewis 2010)."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from namt_core.ragged import Ragged, iter_row_chunks, slice_rows
from namt_core.search.ngram_table import Mixture
from namt_core.vocabulary import Vocabulary
from namt_plugins.language_models.ngram.kneser_ney import KneserNey
from namt_toolkit.lm.levels import build_table
from namt_toolkit.lm.state import SEARCH_CAPACITY, LmState

_MAX_SAMPLE_SENTENCES = 100_000
_ORDER = 2


def iter_selected_sentences(
    sentences: Ragged, in_domain_count: int, vocabulary: Vocabulary, fraction: float, seed: int
) -> Iterator[Ragged]:
    """Yield the in-domain sentences, then the `fraction` of the others that is most like them.

    Args:
        sentences: Rows of int32 word ids in `vocabulary`. Their order is retained.
        in_domain_count: The number of leading rows that define the domain.
    """
    is_selected = np.ones(sentences.size, np.bool_)
    if 0 < in_domain_count < sentences.size:
        scores = _score_candidates(sentences, in_domain_count, vocabulary, seed)
        rejected = np.argsort(-scores, kind="stable")[round(fraction * len(scores)) :]
        is_selected[in_domain_count + rejected] = False
    for rows in iter_row_chunks(sentences):
        yield sentences.take(rows.start + np.flatnonzero(is_selected[rows.start : rows.stop]))


def _score_candidates(
    sentences: Ragged, in_domain_count: int, vocabulary: Vocabulary, seed: int
) -> NDArray:
    """Return the log-likelihood ratio per word of each row from `in_domain_count` on."""
    rng, candidates = np.random.default_rng(seed), range(in_domain_count, sentences.size)
    sample_size = min(in_domain_count, len(candidates), _MAX_SAMPLE_SENTENCES)

    def estimate_on_sample(rows: range) -> Mixture:
        indices = rows.start + np.sort(rng.choice(len(rows), sample_size, replace=False))
        levels = KneserNey(_ORDER).estimate_levels(sentences.take(indices), vocabulary)
        return ((build_table(levels, vocabulary), 1.0),)

    in_domain, general = map(estimate_on_sample, (range(in_domain_count), candidates))
    state, scores = LmState([(in_domain, 1.0), (general, -1.0)], SEARCH_CAPACITY), []
    for rows in iter_row_chunks(sentences, candidates):
        words, offsets = slice_rows(sentences, rows)
        totals = state.score_sentences(Ragged(vocabulary.keys[words], offsets))
        scores.append((totals / (np.diff(offsets) + 1)).astype(np.float32))
    return np.concatenate(scores)
