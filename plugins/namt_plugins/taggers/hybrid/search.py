"""Beam search for the classes that maximize P(W|WC) P(WC) [P(T|TC) P(TC)]^lambda.

A class is a name type, or else the word itself (in WC) and its part of speech (in TC).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import internal_kernel, kernel
from namt_core.ragged import Ragged
from namt_core.search.hashing import EMPTY_HASH, extend_hash
from namt_core.text import NAME_TYPES
from namt_core.vocabulary import END_WORD, START_WORD, TYPE_WORDS, UNKNOWN_WORD, hash_word
from namt_toolkit.lm.tables import ABSENT, lookup_ngram

WORD_CONTEXT, TAG_CONTEXT, RARE_SPELLING, SPELLING = range(4)
TAG_SEQUENCE = SPELLING + len(NAME_TYPES)
TABLE_COUNT = TAG_SEQUENCE + len(NAME_TYPES)
"""Table indices. `SPELLING` and `TAG_SEQUENCE` each start a block of one table per name type."""

RARE_WORD = " <rare>"
_RARE, _START, _END, _UNKNOWN = map(hash_word, (RARE_WORD, START_WORD, END_WORD, UNKNOWN_WORD))
_TYPE_KEYS = np.array([hash_word(TYPE_WORDS[name_type]) for name_type in NAME_TYPES])
_NO_NAME = -1
_BEAM_SIZE = 5

_STATE = np.dtype(
    [
        ("score", np.float64),
        *((name, np.int64) for name in ("word", "earlier_word", "tag", "earlier_tag")),
        *((name, np.int64) for name in ("type", "start", "parent")),
    ]
)


class HashedLine(NamedTuple):
    """A line's symbols as int64 `hash_word` values."""

    words: NDArray
    tags: NDArray
    characters: Ragged
    """A row for each word."""


def find_best_names(
    tables: NDArray, line: HashedLine, max_lengths: NDArray, pos_weight: float
) -> list[list[int]]:
    """Return the best path's names as [first word, end word, type index] rows.

    Args:
        tables: `TABLE_COUNT` n-gram table descriptors.
        max_lengths: The maximum word count of a name, for each type.
        pos_weight: Lambda.
    """
    beams = np.zeros((len(line.words) + 1, _BEAM_SIZE), _STATE)
    beams["score"] = -np.inf
    beams[0, 0] = (0, _START, 0, _START, 0, _NO_NAME, 0, 0)
    end, rank = len(line.words), _fill_beams(beams, tables, line, max_lengths, pos_weight)
    names = []
    while end:
        *_, type_index, start, rank = beams[end, rank].item()
        if type_index != _NO_NAME:
            names.append([start, end, type_index])
        end = start
    return names[::-1]


@kernel
def _fill_beams(
    beams: NDArray, tables: NDArray, line: HashedLine, max_lengths: NDArray, pos_weight: float
) -> int:
    """Fill `beams` [word count + 1, beam size] and return the index of the best final state."""
    entity_scores = np.empty(max_lengths.max() + 1)
    for start in range(len(line.words)):
        word, tag = line.words[start], line.tags[start]
        entity_scores[0] = 0
        if word == _RARE:
            spelling, second_last, last = _score_spelling(
                tables[RARE_SPELLING], line, start, 0, _START
            )
            entity_scores[0] = spelling + _score_trigram(
                tables[RARE_SPELLING], second_last, last, _END
            )
        _extend_states(beams, tables, pos_weight, start, entity_scores[:1], word, tag, _NO_NAME)
        for type_index in range(len(max_lengths)):
            scores = entity_scores[: min(max_lengths[type_index], len(line.words) - start)]
            _score_entities(scores, tables, line, start, type_index, pos_weight)
            _extend_states(
                beams,
                tables,
                pos_weight,
                start,
                scores,
                _TYPE_KEYS[type_index],
                _TYPE_KEYS[type_index],
                type_index,
            )
    best, best_score = 0, -np.inf
    for rank in range(_BEAM_SIZE):
        score = _score_transition(beams[len(line.words), rank], tables, pos_weight, _END, _END)
        if score > best_score:
            best, best_score = rank, score
    return best


@internal_kernel
def _score_entities(
    scores: NDArray,
    tables: NDArray,
    line: HashedLine,
    start: int,
    type_index: int,
    pos_weight: float,
) -> None:
    """Set `scores[i]` to log P(W|WC) P(T|TC)^lambda for the name of i + 1 words at `start`."""
    spelling, sequence = tables[SPELLING + type_index], tables[TAG_SEQUENCE + type_index]
    total, second_last, last, earlier_tag, tag = 0.0, 0, _START, 0, _START
    for extra_words in range(len(scores)):
        score, second_last, last = _score_spelling(
            spelling, line, start + extra_words, second_last, last
        )
        total += score + pos_weight * _score_trigram(
            sequence, earlier_tag, tag, line.tags[start + extra_words]
        )
        earlier_tag, tag = tag, line.tags[start + extra_words]
        ending = _score_trigram(spelling, second_last, last, _END)
        scores[extra_words] = (
            total + ending + pos_weight * _score_trigram(sequence, earlier_tag, tag, _END)
        )


@internal_kernel
def _score_spelling(
    table: Any, line: HashedLine, word: int, second_last: int, last: int
) -> tuple[float, int, int]:
    score = 0.0
    for position in range(line.characters.offsets[word], line.characters.offsets[word + 1]):
        score += _score_trigram(table, second_last, last, line.characters.values[position])
        second_last, last = last, line.characters.values[position]
    return score, second_last, last


@internal_kernel
def _extend_states(
    beams: NDArray,
    tables: NDArray,
    pos_weight: float,
    start: int,
    entity_scores: NDArray,
    word: int,
    tag: int,
    type_index: int,
) -> None:
    """Extend each state at `start` by one class, for each length in `entity_scores`."""
    for parent in range(_BEAM_SIZE):
        state = beams[start, parent]
        score = _score_transition(state, tables, pos_weight, word, tag)
        for extra_words in range(len(entity_scores)):
            successor = _find_recombination_target(beams[start + 1 + extra_words], state, word)
            if score + entity_scores[extra_words] > successor.score:
                successor.score, successor.type = score + entity_scores[extra_words], type_index
                successor.word, successor.earlier_word = word, state.word
                successor.tag, successor.earlier_tag = tag, state.tag
                successor.start, successor.parent = start, parent


@internal_kernel
def _find_recombination_target(beam: NDArray, parent: Any, word: int) -> Any:
    """Return the state with the same last two classes, or else the lowest-scoring state."""
    worst = 0
    for rank in range(_BEAM_SIZE):
        state = beam[rank]
        if state.word == word and state.earlier_word == parent.word:
            return state
        if state.score < beam[worst].score:
            worst = rank
    return beam[worst]


@internal_kernel
def _score_transition(state: Any, tables: NDArray, pos_weight: float, word: int, tag: int) -> float:
    words = _score_trigram(tables[WORD_CONTEXT], state.earlier_word, state.word, word)
    tags = _score_trigram(tables[TAG_CONTEXT], state.earlier_tag, state.tag, tag)
    return float(state.score + words + pos_weight * tags)


@internal_kernel
def _score_trigram(table: Any, second_last: int, last: int, key: int) -> float:
    short, long = (
        extend_hash(EMPTY_HASH, last),
        extend_hash(extend_hash(EMPTY_HASH, second_last), last),
    )
    total = 0.0
    for context in (long, short, EMPTY_HASH):
        flags, probability, _ = lookup_ngram(table, extend_hash(context, key))
        if flags != ABSENT:
            return total + probability
        total += lookup_ngram(table, context)[2]
    return total + lookup_ngram(table, extend_hash(EMPTY_HASH, _UNKNOWN))[1]
