"""A finite-context language model that search calls as a compiled function."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numba.extending import is_jitted
from numpy.typing import NDArray

from namt_core.errors import NamtError

MAX_ORDER = 6
"""The highest order of any language model in search."""


@dataclass(frozen=True, eq=False)
class CompiledLm:
    """An alternative to `NgramTable` in a `Mixture`, alone or interpolated with other members.

    Search caches the scores, and starts a new cache when the mixture's members change. Create the
    instance once, in `load`, and do not modify `parameters` afterwards.

    Attributes:
        score_word: A `namt_core.jit.no_allocation_kernel` that returns the natural log-probability
            of a word: `score_word(parameters, context_keys, context_length, word_key)`. Keys come
            from `namt_core.vocabulary.hash_word`. `context_keys` is int64[context_length], oldest
            first. It is shorter than `order - 1` after `START_WORD`, and where search does not
            know the left context yet. The function must be pure, and return a finite value for
            every key, including `START_WORD`, `END_WORD` and out-of-vocabulary words.
        parameters: A one-dimensional contiguous array of any numeric or structured dtype.
        order: The maximum context length plus 1.
    """

    score_word: Callable[[NDArray, NDArray, int, int], float]
    parameters: NDArray
    order: int

    def __post_init__(self) -> None:
        if not is_jitted(self.score_word):
            raise NamtError("Decorate CompiledLm.score_word with jit.no_allocation_kernel.")
        array = self.parameters
        if not (isinstance(array, np.ndarray) and array.ndim == 1 and array.flags.c_contiguous):
            raise NamtError("CompiledLm.parameters must be a one-dimensional contiguous array.")
        if not 1 <= self.order <= MAX_ORDER:
            raise NamtError(f"CompiledLm.order must be from 1 to {MAX_ORDER}, got {self.order}.")
