"""Vocabulary membership tests for language models."""

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import kernel
from namt_core.search.hashing import EMPTY_HASH, extend_hash
from namt_core.search.ngram_table import Mixture
from namt_toolkit.lm.tables import ABSENT, build_table_descriptors, lookup_ngram


def has_words(mixture: Mixture, keys: NDArray) -> NDArray:
    """Return bool[len(keys)]: whether any member has the word. A `CompiledLm` has every word."""
    return _has_words(build_table_descriptors([(mixture, 1.0)]), keys)


@kernel
def _has_words(tables: NDArray, keys: NDArray) -> NDArray:
    is_known = np.zeros(len(keys), np.bool_)
    for index, key in enumerate(keys):
        for table in tables:
            if table.function or lookup_ngram(table, extend_hash(EMPTY_HASH, key))[0] != ABSENT:
                is_known[index] = True
    return is_known
