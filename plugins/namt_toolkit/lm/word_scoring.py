"""Scores one word after a context, under all active language models at once."""

import math

from numpy.typing import NDArray

from namt_core.jit import inline, internal_kernel, no_allocation_kernel
from namt_core.ragged import Ragged
from namt_core.search.hashing import EMPTY_HASH, extend_hash
from namt_core.search.ngram_table import EXTENDS_LEFT, EXTENDS_RIGHT
from namt_core.vocabulary import END_WORD, START_WORD, UNKNOWN_WORD, hash_word
from namt_toolkit.kernels.intrinsics import prefetch_item
from namt_toolkit.lm.compiled_call import call_score_word
from namt_toolkit.lm.query_cache import (
    LmQueryCache,
    find_index_slot,
    pack_index_entry,
    unpack_node_id,
)
from namt_toolkit.lm.tables import ABSENT, lookup_ngram, prefetch_ngram

UNKNOWN_KEY, START_KEY, END_KEY = map(hash_word, (UNKNOWN_WORD, START_WORD, END_WORD))
NO_CONTEXT = 0


@inline
def score_word(lm: LmQueryCache, context: int, word: int) -> tuple[float, int, bool]:
    """Score the word key `word` after the context id `context`.

    Returns:
        The weighted score, the id of the next context, and whether the n-gram extends left, that
        is, whether a longer context could change more than the backoff.
    """
    full_context = lm.contexts[context]
    # Most words form no n-gram with their context. The context's last word then determines the
    # result, and that query is far more likely to be cached. Mixtures and compiled models cannot
    # use this shortcut.
    suffix = context if lm.status[0].mixed else full_context.last
    while True:
        key = extend_hash(suffix, word)
        cached = lm.word_scores[key & (len(lm.word_scores) - 1)]
        if cached.key != key:
            cached.score, cached.packed_state = _query_uncached(lm, suffix, word)
            cached.key = key
        extends_left = cached.packed_state & 1 == 1
        if suffix == context:
            return float(cached.score), cached.packed_state >> 1, extends_left
        if not extends_left:
            backoff_sum = full_context.backoff - lm.contexts[suffix].backoff
            return cached.score + backoff_sum, cached.packed_state >> 1, False
        suffix = _get_suffix(lm, context, lm.contexts[suffix].length + 1)


@inline
def prefetch_word_score(lm: LmQueryCache, context: int, word: int) -> None:
    """Prefetch the table entries that `score_word` will read, unless the query is cached."""
    last = lm.contexts[context].last
    key = extend_hash(last, word)
    if lm.word_scores[key & (len(lm.word_scores) - 1)].key != key:
        _prefetch_tables(lm, last, word)


@inline
def _prefetch_tables(lm: LmQueryCache, context: int, word: int) -> None:
    for table in range(len(lm.tables)):
        table_context = lm.contexts_in_tables[context, table]
        if table_context.present or context == NO_CONTEXT:
            prefetch_ngram(lm.tables[table], extend_hash(table_context.hash, word))


@inline
def _is_unseen(lm: LmQueryCache, context: int, word: int) -> bool:
    """Return whether every table backs off from `context` for `word`."""
    for index in range(len(lm.tables)):
        table, table_context = lm.tables[index], lm.contexts_in_tables[context, index]
        if table.unknown_in_ngrams or not table.is_standalone:
            return False
        if (
            table_context.present
            and lookup_ngram(table, extend_hash(table_context.hash, word))[0] != ABSENT
        ):
            return False
    return True


@internal_kernel
def _query_uncached(lm: LmQueryCache, context: int, word: int) -> tuple[float, int]:
    """Return the `score` and `packed_state` of a `WORD_SCORE` record."""
    _prefetch_tables(lm, context, word)
    full_context = lm.contexts[context]
    prefetch_item(
        lm.context_index, extend_hash(full_context.hash, word) & (len(lm.context_index) - 1)
    )
    key = extend_hash(full_context.backoff_context, word)
    cached = lm.word_scores[key & (len(lm.word_scores) - 1)]
    if cached.key != key:
        _prefetch_tables(lm, full_context.backoff_context, word)
    if context == NO_CONTEXT or not _is_unseen(lm, context, word):
        return _query_all_tables(lm, context, word)
    if cached.key != key:
        cached.score, cached.packed_state = _query_all_tables(
            lm, full_context.backoff_context, word
        )
        cached.key = key
    return cached.score + full_context.backoff - lm.contexts[
        full_context.backoff_context
    ].backoff, cached.packed_state & ~1


@internal_kernel
def _query_all_tables(lm: LmQueryCache, context: int, word: int) -> tuple[float, int]:
    # Two specializations keep the indirect call, and its register spills, out of the common case.
    if lm.status[0].mixed:
        return _query_mixed_tables(lm, context, word)
    return _sum_table_scores(lm, context, word, False)


@internal_kernel
def _query_mixed_tables(lm: LmQueryCache, context: int, word: int) -> tuple[float, int]:
    return _sum_table_scores(lm, context, word, True)


@inline
def _sum_table_scores(
    lm: LmQueryCache, context: int, word: int, is_mixed: bool
) -> tuple[float, int]:
    _prefetch_tables(lm, lm.contexts[context].backoff_context, word)

    total, mixture_probability, context_length, extends_left = 0.0, 0.0, 0, False
    for index in range(len(lm.tables)):
        table = lm.tables[index]
        if is_mixed and table.function:
            score, length, flags = _query_compiled_model(lm, index, context, word)
        else:
            score, length, flags = _query_table(lm, index, context, word)
        if flags == ABSENT:
            score, length, flags = _query_table(lm, index, context, UNKNOWN_KEY)
        context_length = max(context_length, length)
        extends_left |= flags & EXTENDS_LEFT != 0
        if not is_mixed or table.is_standalone:
            total += table.weight * score
        else:
            mixture_probability += table.interpolation_weight * math.exp(score)
            if table.ends_mixture:
                total += table.weight * math.log(mixture_probability)
                mixture_probability = 0.0
    return total, 2 * _intern_context(lm, context, word, context_length) + extends_left


@inline
def _query_table(lm: LmQueryCache, table: int, context: int, word: int) -> tuple[float, int, int]:
    """Return the log-probability, the next context's length, and the full n-gram's flags.

    The flags are `ABSENT` if `word` is out of the table's vocabulary.
    """
    score, full_flags, has_match = 0.0, 0, False
    suffix = context
    while True:
        table_context = lm.contexts_in_tables[suffix, table]
        if table_context.present or suffix == NO_CONTEXT:
            flags, probability, _ = lookup_ngram(
                lm.tables[table], extend_hash(table_context.hash, word)
            )
            if flags != ABSENT:
                if not has_match:
                    score, has_match = score + probability, True
                    full_flags = flags if suffix == context else 0
                if flags & EXTENDS_RIGHT:
                    return score, lm.contexts[suffix].length + 1, full_flags
            elif not has_match:
                score += table_context.backoff
        if suffix == NO_CONTEXT:
            return score, 0, full_flags if has_match else ABSENT
        suffix = lm.contexts[suffix].backoff_context


@internal_kernel
def _query_compiled_model(
    lm: LmQueryCache, table_index: int, context: int, word: int
) -> tuple[float, int, int]:
    """Like `_query_table`, for a `CompiledLm`. Every context word within its order matters."""
    table = lm.tables[table_index]
    suffix = _get_suffix(lm, context, table.order - 1)
    length = lm.contexts[suffix].length
    keys = lm.status[0].context_keys[:length]
    for position in range(length):
        keys[position] = lm.contexts_in_tables[suffix, table_index].hash
        suffix = lm.contexts[suffix].backoff_context
    score = call_score_word(
        table.function, table.address, table.slot_count, table.item_size, keys, length, word
    )
    return score, min(length + 1, table.order - 1), EXTENDS_LEFT if length + 1 < table.order else 0


@inline
def _get_suffix(lm: LmQueryCache, context: int, length: int) -> int:
    while lm.contexts[context].length > length:
        context = lm.contexts[context].backoff_context
    return context


@inline
def _intern_context(lm: LmQueryCache, context: int, word: int, length: int) -> int:
    """Return the id of the last `length` words of `context` followed by `word`."""
    interned, interned_length = NO_CONTEXT, length
    while interned_length > 0:
        hash_value = extend_hash(
            lm.contexts[_get_suffix(lm, context, interned_length - 1)].hash, word
        )
        interned = unpack_node_id(lm.context_index[find_index_slot(lm.context_index, hash_value)])
        if interned != NO_CONTEXT:
            break
        interned_length -= 1
    for prefix_length in range(interned_length, length):
        interned = _add_context(lm, _get_suffix(lm, context, prefix_length), word, interned)
    return interned


@inline
def _add_context(lm: LmQueryCache, prefix: int, word: int, backoff_context: int) -> int:
    status = lm.status[0]
    if status.contexts == len(lm.contexts):
        status.overflowed = True
        return NO_CONTEXT
    context_id = status.contexts
    status.contexts += 1
    node = lm.contexts[context_id]
    node.hash = extend_hash(lm.contexts[prefix].hash, word)
    node.backoff_context, node.length = backoff_context, lm.contexts[prefix].length + 1
    node.last = context_id if backoff_context == NO_CONTEXT else lm.contexts[backoff_context].last
    node.backoff = lm.contexts[backoff_context].backoff
    lm.context_index[find_index_slot(lm.context_index, node.hash)] = pack_index_entry(
        node.hash, context_id
    )
    for index in range(len(lm.tables)):
        table, table_prefix = lm.tables[index], lm.contexts_in_tables[prefix, index]
        table_context = lm.contexts_in_tables[context_id, index]
        if table.function:
            table_context.hash = word if prefix == NO_CONTEXT else table_prefix.hash
            table_context.present, table_context.backoff = False, 0.0
            continue
        is_unknown = (
            table.unknown_in_ngrams
            and lookup_ngram(table, extend_hash(EMPTY_HASH, word))[0] == ABSENT
        )
        table_context.hash = extend_hash(table_prefix.hash, UNKNOWN_KEY if is_unknown else word)
        flags, backoff = ABSENT, 0.0
        if table_prefix.present or prefix == NO_CONTEXT:
            flags, _, backoff = lookup_ngram(table, table_context.hash)
        table_context.present, table_context.backoff = (
            flags != ABSENT and flags & EXTENDS_RIGHT != 0,
            backoff,
        )
        node.backoff += table.weight * backoff
    return context_id


@inline
def get_start_context(lm: LmQueryCache) -> int:
    """Return the id of the context that consists of `START_WORD`."""
    return score_word(lm, NO_CONTEXT, START_KEY)[1]


@no_allocation_kernel
def score_sentence_words(
    lm: LmQueryCache, sentences: Ragged, first_sentence: int, scores: NDArray
) -> int:
    """Score sentences until the cache is half full. Return the index of the next sentence.

    Args:
        lm: The query cache.
        sentences: Rows of int64 word keys.
        first_sentence: The index of the first sentence to score.
        scores: float64 output. The scores of sentence i, including `END_WORD`, start at
            `sentences.offsets[i] + i`.
    """
    start = get_start_context(lm)
    for sentence in range(first_sentence, len(sentences.offsets) - 1):
        context, end = start, sentences.offsets[sentence + 1]
        for position in range(sentences.offsets[sentence], end + 1):
            word = sentences.values[position] if position < end else END_KEY
            scores[position + sentence], context, _ = score_word(lm, context, word)
        if 2 * lm.status[0].contexts > len(lm.contexts):
            return sentence + 1
    return len(sentences.offsets) - 1
