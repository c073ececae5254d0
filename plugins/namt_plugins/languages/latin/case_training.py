"""Training of the truecasing model from target-language text."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Text
from namt_core.memory import BYTES_PER_TYPE
from namt_core.ragged import iter_row_chunks
from namt_core.training_data import TrainingData
from namt_core.vocabulary import Vocabulary
from namt_plugins.languages.latin.casing import CASE_CLASSES, LOWER, UPPER, Casing
from namt_plugins.languages.latin.context_training import (
    FIELD_BITS,
    MAX_SLOT_COUNT,
    SLOT,
    ContextTrainer,
)
from namt_plugins.languages.latin.surface_case import SurfaceCase, WordProperties

_CASE_CLASS_THRESHOLDS = (0.012, 0.2, 0.6, 0.96)
_SHARD_WORDS = 50_000
"""Shards are the unit of sampling, so their size affects the model."""
_MONOLINGUAL_SHARD_COUNT, _PARALLEL_SHARD_COUNT, _PARALLEL_EPOCH_COUNT = 150, 70, 3
"""The size of the sample that trains the context model."""
_BYTES_PER_SHARD_WORD, _BYTES_PER_FORM = 400, 200
_MAX_FEATURES = 100_000
# A sentence-initial capital matters only for a word that occurs in no other position.
_INITIAL_WEIGHT = 1e-6
_FIRST_WORD_FIELD = len(CASE_CLASSES) + 2
"""The field ids are the case classes, "" for padding, one for all rare words, and then words."""


class Shard(NamedTuple):
    """A range of lines of a target-language text."""

    text: Text
    properties: WordProperties
    word_ids: NDArray
    """For each word id of `text`, its id in the vocabulary of all texts."""
    is_lexicon: bool
    lines: range

    def read_case(self) -> SurfaceCase:
        """Return the case of the shard's tokens."""
        return SurfaceCase(self.text.slice_lines(self.lines), self.properties, self.is_lexicon)


def train_casing(data: TrainingData) -> Casing:
    """Count each word's surface forms, and fit the context model for words of ambiguous case."""
    vocabulary = Vocabulary()
    corpora = list(_iter_corpus_shards(data, vocabulary))
    forms, counts = _count_forms([shard for shards in corpora for shard in shards], vocabulary)
    rng, part_count = np.random.default_rng(data.seed), len(data.text.parts)
    # The parallel text is last, because the decoder's output resembles it.
    sample = _sample_shards(corpora[part_count:], _MONOLINGUAL_SHARD_COUNT, rng)
    for _ in range(_PARALLEL_EPOCH_COUNT):
        sample += _sample_shards(corpora[:part_count], _PARALLEL_SHARD_COUNT, rng)
    return Casing(forms, _train_context_weights(sample, Casing(forms, {}), vocabulary, counts))


def estimate_min_memory(data: TrainingData) -> float:
    """Return the minimum number of bytes that `train_casing` needs."""
    texts = (data.text.target, *data.monolingual.values())
    word_count = sum(len(text.words.values) for text in texts)
    table_bytes = 2 * SLOT.itemsize * min(MAX_SLOT_COUNT, 26 * word_count)
    type_bytes = (_BYTES_PER_FORM + BYTES_PER_TYPE) * sum(len(text.vocabulary) for text in texts)
    return table_bytes + type_bytes + _BYTES_PER_SHARD_WORD * min(word_count, _SHARD_WORDS)


def _iter_corpus_shards(data: TrainingData, vocabulary: Vocabulary) -> Iterator[list[Shard]]:
    """Yield the shards of each corpus, and add its words to `vocabulary`."""
    parts = [(range(part.start, part.end), part.lexicon) for part in data.text.parts]
    monolingual = [(text, [(range(len(text)), False)]) for text in data.monolingual.values()]
    for text, corpora in [(data.text.target, parts), *monolingual]:
        word_ids = np.array(list(map(vocabulary.add, text.vocabulary.words)))
        properties = WordProperties(text.vocabulary)
        for lines, is_lexicon in corpora:
            chunks = iter_row_chunks(text.words, lines, _SHARD_WORDS)
            yield [Shard(text, properties, word_ids, is_lexicon, chunk) for chunk in chunks]


def _sample_shards(corpora: list[list[Shard]], count: int, rng: np.random.Generator) -> list[Shard]:
    """Return at most `count` shards in training order, at whose end all corpora alternate.

    The last updates matter most, so one large corpus does not dominate the model.
    """
    ranked = [
        (rank + rng.random(), shard)
        for shards in corpora
        for rank, shard in zip(rng.permutation(len(shards)), shards, strict=True)
    ]
    ranked.sort(key=lambda item: item[0], reverse=True)
    return [shard for _, shard in ranked[-count:]]


def _count_forms(shards: list[Shard], vocabulary: Vocabulary) -> tuple[dict[str, str], NDArray]:
    """Return `Casing.forms`, and the frequency of each word outside headlines."""
    words = vocabulary.words
    lower_counts, capitalized_counts = np.zeros((2, len(words)))
    other_counts: Counter[tuple[int, str]] = Counter()
    for shard in shards:
        case = shard.read_case()
        word_ids, is_counted = shard.word_ids[case.text.words.values], ~case.is_in_headline
        np.add.at(lower_counts, word_ids[is_counted & ~case.has_capital], 1.0)
        mask = is_counted & case.is_capitalized
        weights = np.where(case.is_initial[mask], _INITIAL_WEIGHT, 1.0)
        np.add.at(capitalized_counts, word_ids[mask], weights)
        mask = is_counted & case.has_capital & ~case.is_capitalized
        for (word_id, form), count in case.count_forms(mask).items():
            other_counts[int(shard.word_ids[word_id]), form.replace("’", "'")] += count
    upper_counts, best_counts, best_forms = capitalized_counts.copy(), capitalized_counts, {}
    for (word_id, form), count in other_counts.items():
        if form.lower() == words[word_id]:
            upper_counts[word_id] += count
            if count > best_counts[word_id]:
                best_counts[word_id], best_forms[word_id] = count, form
    counts = lower_counts + upper_counts
    fractions = upper_counts / np.maximum(counts, _INITIAL_WEIGHT)
    classes = np.searchsorted(_CASE_CLASS_THRESHOLDS, fractions, side="right")
    forms = {
        words[index]: CASE_CLASSES[classes[index]]
        + best_forms.get(index, words[index].capitalize())
        for index in np.flatnonzero(classes).tolist()
    }
    return forms, counts


def _train_context_weights(
    shards: list[Shard], unigram_model: Casing, vocabulary: Vocabulary, counts: NDArray
) -> dict[str, float]:
    frequent_ids = np.argsort(-counts, kind="stable")[: (1 << FIELD_BITS) - _FIRST_WORD_FIELD]
    word_fields = np.full(len(vocabulary), _FIRST_WORD_FIELD - 1)
    word_fields[frequent_ids] = np.arange(len(frequent_ids)) + _FIRST_WORD_FIELD
    values = [*CASE_CLASSES, "", " ", *vocabulary.decode(frequent_ids)]
    class_fields = np.array([int(unigram_model.get_case_class(value)) for value in values])
    class_fields[:_FIRST_WORD_FIELD] = int(LOWER)
    word_count = sum(
        int(np.ptp(s.text.words.offsets[[s.lines.start, s.lines.stop]])) for s in shards
    )
    trainer = ContextTrainer(values, word_count)
    for shard in shards:
        case = shard.read_case()
        words = case.text.words
        fields = word_fields[shard.word_ids[words.values]]
        is_example = (class_fields[fields] != int(LOWER)) & (class_fields[fields] != int(UPPER))
        is_example &= ~case.is_in_headline & ~case.is_initial & (words.lengths > 1)[case.rows]
        # Two padding fields precede each line, and follow the last.
        positions = np.arange(len(fields)) + 2 * (case.rows + 1)
        padded = np.full(len(fields) + 2 * (words.size + 1), values.index(""))
        padded[positions] = fields
        windows = padded[positions[is_example] + np.arange(-2, 3)[:, None]]
        trainer.add_examples(
            np.vstack([windows, class_fields[windows]]), case.has_capital[is_example]
        )
    return trainer.get_weights(_MAX_FEATURES)
