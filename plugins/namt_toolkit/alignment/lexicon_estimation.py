"""Estimates word translation probabilities from word links."""

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Links, Text
from namt_core.lexicon import Lexicon, pack_pair_keys
from namt_core.ragged import Ragged, iter_row_chunks, slice_rows
from namt_core.vocabulary import UNKNOWN
from namt_toolkit.alignment.projection import compute_link_indices


def _count_pairs(source: Ragged, target: Ragged, links: Links) -> tuple[NDArray, NDArray]:
    source_indices, target_indices = compute_link_indices(source, target, links)
    null_word = np.array(UNKNOWN)
    pair_keys = [
        pack_pair_keys(source.values[source_indices], target.values[target_indices]),
        pack_pair_keys(np.delete(source.values, source_indices), null_word),
        pack_pair_keys(null_word, np.delete(target.values, target_indices)),
    ]
    return np.unique(np.concatenate(pair_keys), return_counts=True)


def estimate_lexicon(source: Text, target: Text, links: Links) -> Lexicon:
    """Estimate both directions by relative frequency. Unlinked words pair with `UNKNOWN`."""
    chunk_results = [
        _count_pairs(
            slice_rows(source.words, rows), slice_rows(target.words, rows), slice_rows(links, rows)
        )
        for rows in iter_row_chunks(source.words)
    ]
    keys, chunk_counts = map(np.concatenate, zip(*chunk_results, strict=True))
    del chunk_results
    pairs = np.unique(keys)
    counts = np.bincount(np.searchsorted(pairs, keys), chunk_counts)
    forward, backward = (
        (counts / np.bincount(conditioning_words, counts)[conditioning_words]).astype(np.float32)
        for conditioning_words in (pairs >> 32, pairs & 0xFFFFFFFF)
    )
    return Lexicon(source.vocabulary, target.vocabulary, pairs, forward, backward)
