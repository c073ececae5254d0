"""Links each n-gram of an ARPA file to its prefix and suffix, which are one word shorter.

Search needs both, but pruning often removes one. A missing n-gram is restored with its backed-off
probability, so no score changes.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.progress import log
from namt_core.search.hashing import EMPTY_HASH
from namt_core.vocabulary import Vocabulary
from namt_toolkit.lm.levels import Level, extend_hashes


class Section(NamedTuple):
    """The n-grams of one order, as the file lists them."""

    words: NDArray
    """int32[n, order]: word ids."""
    probabilities: NDArray
    backoffs: NDArray

    def append_ngrams(self, words: NDArray, probability: float) -> "Section":
        """Return a copy with the n-grams `words` added, with log `probability` and no backoff."""
        added = (
            words,
            np.full(len(words), probability, np.float32),
            np.zeros(len(words), np.float32),
        )
        return Section(*map(np.concatenate, zip(self, added, strict=True)))


def link_sections(sections: list[Section], vocabulary: Vocabulary) -> list[Level]:
    """Convert `sections`, lowest order first, to levels."""
    keys = vocabulary.keys
    section, _ = _add_required_ngrams(sections[-1], np.empty((0, len(sections)), np.int32), keys)
    section.backoffs[:] = 0
    levels = []
    for shorter in reversed(sections[:-1]):
        required = np.concatenate([section.words[:, :-1], section.words[:, 1:]])
        shorter, indices = _add_required_ngrams(shorter, required, keys)
        levels.append(_build_level(section, indices))
        section = shorter
    levels.append(_build_level(section, np.zeros(2 * len(section.words), np.int32)))
    levels.reverse()
    for lower, level in pairwise(levels):
        added = np.flatnonzero(np.isnan(level.probabilities))
        level.probabilities[added] = (
            lower.backoffs[level.prefixes[added]] + lower.probabilities[level.suffixes[added]]
        )
    return levels


def _build_level(section: Section, shorter: NDArray) -> Level:
    prefixes, suffixes = shorter.reshape(2, -1)
    last_words = np.ascontiguousarray(section.words[:, -1])
    return Level(last_words, prefixes, suffixes, section.probabilities, section.backoffs)


def _add_required_ngrams(
    section: Section, required: NDArray, keys: NDArray
) -> tuple[Section, NDArray]:
    """Add the `required` n-grams and deduplicate. Also return the indices of `required`."""
    original_count = len(section.words)
    section = section.append_ngrams(required, np.nan)
    _, indices = np.unique(_hash_ngrams(section.words, keys), return_inverse=True)
    first_indices = np.full(indices.max(initial=-1) + 1, len(indices))
    np.minimum.at(first_indices, indices, np.arange(len(indices)))
    if duplicate_count := original_count - np.count_nonzero(first_indices < original_count):
        log.warning("The ARPA file repeats %d n-grams. The first entry is used.", duplicate_count)
    return Section(*(column[first_indices] for column in section)), indices[original_count:].astype(
        np.int32
    )


def _hash_ngrams(words: NDArray, keys: NDArray) -> NDArray:
    hashes = np.full(len(words), EMPTY_HASH, np.int64)
    same_row = np.arange(len(words), dtype=np.int32)
    for column in words.T:
        hashes = extend_hashes(hashes, same_row, np.ascontiguousarray(column), keys)
    return hashes
