"""Detokenizes a whole n-best list, whose hypotheses share most of their punctuation."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from namt_core.ragged import Ragged
from namt_core.text import TokenKind, Word
from namt_core.verbatim import OPENING_QUOTE


def detokenize_rows(
    word_list: Sequence[Word],
    word_ids: Ragged,
    forms: list[str],
    detokenize: Callable[[list[Word], list[str]], list[str]],
) -> list[str]:
    """Return the results of `detokenize` for all rows, concatenated.

    An alphanumeric word that follows another only gains a leading space. So `detokenize` is called
    only for each distinct run of other words, together with the word before it.

    Args:
        word_ids: Rows of indices into `word_list`.
        forms: The cased form of each of `word_ids.values`.
    """
    ids, rows = word_ids.values, word_ids.row_of_value
    is_special = np.array([w.kind != TokenKind.WORD or not w.text.isalnum() for w in word_list])
    is_quote = np.array([word.text == OPENING_QUOTE for word in word_list])
    is_first = np.diff(rows, prepend=-1) != 0
    in_run = is_first | is_special[ids] | np.roll(is_special[ids], 1)
    # Nested quotation marks depend on the whole row.
    in_run |= (np.bincount(rows, is_quote[ids]) > 1)[rows]
    starts = np.flatnonzero(in_run & (is_first | ~np.roll(in_run, 1)))
    ends = np.flatnonzero(in_run & np.roll(is_first | ~in_run, -1)) + 1

    @cache
    def detokenize_run(run_ids: tuple[int, ...], run_forms: tuple[str, ...]) -> list[str]:
        return detokenize([word_list[index] for index in run_ids], list(run_forms))

    chunks, all_ids, all_forms = (
        list(map(cache(" ".__add__), forms)),
        tuple(ids.tolist()),
        tuple(forms),
    )
    context_starts = (starts - ~is_first[starts]).tolist()
    for first, start, end in zip(context_starts, starts.tolist(), ends.tolist(), strict=True):
        run = detokenize_run(all_ids[first:end], all_forms[first:end])
        chunks[start:end] = run[start - first :]
    return chunks
