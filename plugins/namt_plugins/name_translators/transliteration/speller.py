"""Transliterates one word: each source character becomes a chunk of letters.

The score is a log-linear combination of p(character | chunk) and several n-gram models, each over a
different view of characters and chunks.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from math import log
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.contracts import LmEstimator
from namt_core.ragged import Ragged, compute_offsets
from namt_core.search.ngram_table import NgramTable
from namt_core.sorted_rows import SortedRows
from namt_core.vocabulary import END_WORD, Vocabulary, hash_word
from namt_plugins.name_translators.transliteration.known_words import (
    WORD_END,
    KnownWords,
)
from namt_plugins.name_translators.transliteration.scoring import (
    create_start_context,
    score_continuations,
)
from namt_plugins.name_translators.transliteration.weights import ScoringWeights
from namt_toolkit.lm.quantization import quantize_table
from namt_toolkit.lm.tables import build_table_descriptors

Aligned = Sequence[tuple[str, Sequence[str]]]
"""Source words, each with a chunk for each character."""


VIEWS: dict[str, Callable[[str, str, str], Sequence[str]]] = {
    "pairs": lambda character, reading, chunk: [f"{character}:{chunk}"],
    "letters": lambda character, reading, chunk: chunk,
    "sound_first": lambda character, reading, chunk: [f":{reading}", *chunk],
    "sound_last": lambda character, reading, chunk: [*chunk, f":{reading}"],
}
"""For each n-gram model, maps a character, its reading and its chunk to symbols."""
_MAX_OPTIONS = 60
_HOMOPHONE_WEIGHT = 0.3
"""Weight of the chunk counts that a character receives from its homophones."""
_CHUNK_PSEUDOCOUNT = 5
_SHORTLIST_FACTOR = 5
"""The first view retains this multiple of the beam size for the other views to rescore."""


class _Options(NamedTuple):
    chunks: list[str]
    lengths: NDArray
    scores: NDArray
    symbols: list[Ragged]
    """For each view, each chunk's keys."""
    letters: Ragged
    """Each chunk's UTF-8 bytes."""


def train_speller(
    words: Aligned,
    readings: Mapping[str, str],
    names: Iterable[str],
    estimator: LmEstimator,
    directory: Path,
) -> None:
    """Estimate the n-gram models and the chunk table, and write them to `directory`.

    Args:
        readings: The romanization of every character to support.
        names: Additional words for the letter model.
    """
    word_units = [list(zip(*word, strict=True)) for word in words]
    unit_counts = Counter(chain.from_iterable(word_units))
    for label, view in VIEWS.items():
        symbols = {(c, chunk): view(c, readings[c], chunk) for c, chunk in unit_counts}
        rows: list[Sequence[str]] = [
            list(chain.from_iterable(map(symbols.__getitem__, units))) for units in word_units
        ]
        if label == "letters":
            rows = [*sorted({*map("".join, rows), *names})]
        vocabulary = Vocabulary(dict.fromkeys(chain.from_iterable(rows)))
        values = np.fromiter(map(vocabulary.ids.__getitem__, chain.from_iterable(rows)), np.int32)
        ids = Ragged(values, compute_offsets(list(map(len, rows))))
        quantize_table(estimator.estimate(ids, vocabulary)).save(directory, label)
    SortedRows(_generate_option_rows(unit_counts, readings)).save(directory / "chunks.tsv")


def _generate_option_rows(
    unit_counts: Counter[tuple[str, str]], readings: Mapping[str, str]
) -> Iterator[list[str]]:
    """Yield rows: character, reading, then each chunk followed by log p(character | chunk)."""
    by_character: dict[str, Counter[str]] = defaultdict(Counter)
    by_reading: dict[str, Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    for (character, chunk), count in unit_counts.items():
        totals[chunk] += count
        by_character[character][chunk] += count
        by_reading[readings[character]][chunk] += count
    for character, reading in readings.items():
        character_counts, homophone_counts = by_character[character], by_reading[reading]
        homophone_weight = (
            _HOMOPHONE_WEIGHT * (character_counts.total() + 1) / (homophone_counts.total() + 1)
        )
        counts = Counter(
            {
                chunk: character_counts[chunk] + homophone_weight * count
                for chunk, count in homophone_counts.items()
            }
        )
        row = [character, reading]
        for chunk, count in counts.most_common(_MAX_OPTIONS):
            row += [chunk, f"{log(count / (totals[chunk] + _CHUNK_PSEUDOCOUNT)):.2f}"]
        if counts:
            yield row


class Speller:
    """Beam search over the models that `train_speller` wrote to `directory`."""

    def __init__(self, directory: Path, weights: ScoringWeights) -> None:
        self._rows = SortedRows.load(directory / "chunks.tsv")
        self._tables = [NgramTable.load(directory, label) for label in VIEWS]
        self._descriptors = [
            build_table_descriptors([(((table, 1.0),), 1.0)]) for table in self._tables
        ]
        self._weights = weights
        self._options = cache(self._read_options)
        self._start = create_start_context()
        end = Ragged.from_rows([[hash_word(END_WORD)]], np.int64)
        self._end = _Options(
            [""], np.zeros(1), np.zeros(1), [end] * len(VIEWS), _encode_chunks([WORD_END])
        )

    def transliterate_word(
        self, word: str, beam: int, known: KnownWords | None = None
    ) -> dict[str, float]:
        """Return lowercase spellings with their scores, or `{}` for an unknown character.

        If `known` is set, the search is confined to its words, and scores include
        the weight `known_letter`.
        """
        if not all(map(self._rows.has_prefix, word)):
            return {}
        texts, scores, contexts = [""], np.zeros(1), [self._start] * len(VIEWS)
        nodes = known.root if known else None
        for options in [*map(self._options, word), self._end]:
            rows, choices = np.divmod(
                np.arange(len(scores) * len(options.chunks)), len(options.chunks)
            )
            if known and nodes is not None:
                extended = known.extend_nodes(nodes[rows], options.letters, choices)
                is_valid = extended[:, 0] < extended[:, 1]
                rows, choices = rows[is_valid], choices[is_valid]
            scores = scores[rows] + options.scores[choices]
            if known:
                scores += self._weights.known_letter * options.lengths[choices]
            rows, choices, scores, contexts = self._extend_beam(
                rows, choices, scores, contexts, options, beam
            )
            if known and nodes is not None:
                nodes = known.extend_nodes(nodes[rows], options.letters, choices)
            texts = [
                texts[row] + options.chunks[choice]
                for row, choice in zip(rows.tolist(), choices.tolist(), strict=True)
            ]
        spellings: dict[str, float] = {}
        for text, score in zip(texts, scores.tolist(), strict=True):
            if text:
                spellings.setdefault(text, score)
        return spellings

    def _extend_beam(
        self,
        rows: NDArray,
        choices: NDArray,
        scores: NDArray,
        contexts: Sequence[NDArray],
        options: _Options,
        beam: int,
    ) -> tuple[NDArray, NDArray, NDArray, list[NDArray]]:
        """Return the parent rows, options, scores and contexts of the top extensions, sorted."""
        next_contexts: list[NDArray] = []
        for view, context in enumerate(contexts):
            view_scores, next_context = score_continuations(
                self._descriptors[view], context[rows], options.symbols[view], choices
            )
            scores = scores + self._weights.views[view] * view_scores
            next_contexts.append(next_context)
            if view in (0, len(contexts) - 1):
                # Estimate the scores of the remaining views from that of the first.
                rest_estimate = sum(self._weights.views[view + 1 :]) * view_scores
                retained = np.argsort(-scores - rest_estimate)[
                    : beam if view else _SHORTLIST_FACTOR * beam
                ]
                rows, choices, scores = rows[retained], choices[retained], scores[retained]
                next_contexts = [next_context[retained] for next_context in next_contexts]
        return rows, choices, scores, next_contexts

    def _read_options(self, character: str) -> _Options:
        reading, *fields = self._rows.get(character)[0]
        chunks, channel = fields[::2], np.array(fields[1::2], float)
        lengths = np.array(list(map(len, chunks)))
        scores = (
            self._weights.channel * channel
            + self._weights.letter * lengths
            + self._weights.empty_chunk * (lengths == 0)
        )
        symbols = [
            Ragged.from_rows(
                [list(map(_hash_cached, view(character, reading, chunk))) for chunk in chunks],
                np.int64,
            )
            for view in VIEWS.values()
        ]
        return _Options(chunks, lengths, scores, symbols, _encode_chunks(chunks))


def _encode_chunks(chunks: Sequence[str]) -> Ragged:
    return Ragged.from_rows([list(chunk.encode()) for chunk in chunks], np.int64)


_hash_cached = cache(hash_word)
