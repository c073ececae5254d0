"""Builds training examples that teach the network to follow hints and to copy placeholders.

A hint follows its source phrase in the input, as in Dinu et al. (2019).
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from namt_core.ragged import Ragged
from namt_core.training_data import TrainingData
from namt_plugins.rerankers.transformer.network import Transformer
from namt_plugins.rerankers.transformer.subwords import (
    HINT_END,
    HINT_SEPARATOR,
    HINT_START,
    PLACEHOLDERS,
    expand_rows,
)
from namt_plugins.rerankers.transformer.training import Examples

_ANNOTATED_FRACTION = 0.4
"""The fraction of the sentence pairs in which terms are annotated."""
_MASKED_FRACTION = 0.2
_REPLACED_FRACTION = 0.3
"""The fraction of hints that get another term's translation, so that copying must be learnt."""
_RARE_FREQUENCY = 5e-5
"""A word with at most this relative frequency always starts a candidate term."""
_MAX_TERMS, _MAX_SOURCE_WORDS, _MAX_TARGET_WORDS = 5, 3, 7

Span = tuple[int, int]


def format_hint(source: Sequence[int], target: Sequence[int]) -> list[int]:
    """Return the input subwords for the phrase `source` with the suggested translation `target`."""
    return [HINT_START, *source, HINT_SEPARATOR, *target, HINT_END]


class TermExampleEncoder:
    """An `ExampleEncoder` that annotates random rare phrases with their aligned translations."""

    def __init__(self, network: Transformer, data: TrainingData) -> None:
        self._text, self._links = data.text, data.links
        source, target = data.text.source, data.text.target
        self._source_subwords = network.input_subwords.encode_words(source.vocabulary.words)
        self._target_subwords = network.output_subwords.encode_words(target.vocabulary.words)
        self._source_rows = [row.tolist() for row in self._source_subwords.rows()]
        self._target_rows = [row.tolist() for row in self._target_subwords.rows()]
        counts = source.count_words()
        self._start_probabilities = max(_RARE_FREQUENCY * counts.sum(), 5) / np.maximum(counts, 1)

    def __call__(self, pairs: NDArray, rng: Generator) -> Examples:
        """Encode `pairs`. The annotated ones come last."""
        is_annotated = self._text.is_sentence[pairs] & (
            rng.random(len(pairs)) < _ANNOTATED_FRACTION
        )
        inputs, outputs = [], []
        seen_targets: list[list[int]] = []
        for pair in pairs[is_annotated].tolist():
            source, target = self._annotate_pair(pair, seen_targets, rng)
            inputs.append(source)
            outputs.append(target)
        plain = pairs[~is_annotated]
        plain_inputs = expand_rows(self._text.source.words.take(plain), self._source_subwords)
        plain_outputs = expand_rows(self._text.target.words.take(plain), self._target_subwords)
        return Examples(
            Ragged.concatenate([plain_inputs, Ragged.from_rows(inputs)]),
            Ragged.concatenate([plain_outputs, Ragged.from_rows(outputs)]),
        )

    def _annotate_pair(
        self, pair: int, seen_targets: list[list[int]], rng: Generator
    ) -> tuple[list[int], list[int]]:
        source_words = self._text.source.words.row(pair)
        source = [self._source_rows[word] for word in source_words.tolist()]
        target = [self._target_rows[word] for word in self._text.target.words.row(pair).tolist()]
        placeholder_offset = int(rng.integers(len(PLACEHOLDERS)))
        for index, spans in enumerate(self._sample_terms(pair, source_words, rng)):
            (source_start, source_end), (target_start, target_end) = spans
            translation = _flatten(target[target_start:target_end])
            seen_targets.append(translation)
            mask_draw, replace_draw, choice_draw = rng.random(3).tolist()
            if mask_draw < _MASKED_FRACTION:
                term = translation = [
                    PLACEHOLDERS[(placeholder_offset + index) % len(PLACEHOLDERS)]
                ]
            else:
                if replace_draw < _REPLACED_FRACTION:
                    translation = seen_targets[int(choice_draw * len(seen_targets))]
                term = format_hint(_flatten(source[source_start:source_end]), translation)
            source[source_start:source_end] = [term] + [[]] * (source_end - source_start - 1)
            target[target_start:target_end] = [translation] + [[]] * (target_end - target_start - 1)
        return _flatten(source), _flatten(target)

    def _sample_terms(self, pair: int, words: NDArray, rng: Generator) -> list[tuple[Span, Span]]:
        """Return disjoint (source span, target span) pairs that no link leaves."""
        links = self._links.row(pair).tolist()
        start_draws, length_draws = rng.random((2, len(words)))
        terms: list[tuple[Span, Span]] = []
        end = 0
        for start in np.flatnonzero(start_draws < self._start_probabilities[words]).tolist():
            if start < end or len(terms) == _MAX_TERMS:
                continue
            stop = min(start + 1 + int(length_draws[start] ** 3 * _MAX_SOURCE_WORDS), len(words))
            targets = [t for s, t in links if start <= s < stop]
            low, high = min(targets, default=0), max(targets, default=-1) + 1
            is_consistent = all(start <= s < stop for s, t in links if low <= t < high)
            if 0 < high - low <= _MAX_TARGET_WORDS and is_consistent:
                terms.append(((start, stop), (low, high)))
                end = stop
        return terms


def _flatten(rows: Sequence[Sequence[int]]) -> list[int]:
    return [value for row in rows for value in row]
