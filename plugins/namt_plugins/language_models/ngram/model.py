"""The `ngram` language model."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from namt_core.corpus import CorpusPart
from namt_core.memory import BYTES_PER_TYPE
from namt_core.model import Model
from namt_core.ragged import Ragged, count_ids, iter_row_chunks, slice_rows
from namt_core.search.ngram_table import Mixture, NgramTable
from namt_core.text import Document
from namt_core.training_data import TrainingData
from namt_core.vocabulary import Vocabulary
from namt_plugins.language_models.ngram import NgramSettings
from namt_plugins.language_models.ngram.kneser_ney import KneserNey
from namt_plugins.language_models.ngram.ngram_words import WORDS_FILE, iter_levels
from namt_plugins.language_models.ngram.selection import iter_selected_sentences
from namt_plugins.language_models.ngram.sharded import estimate_shard_bytes, estimate_table_on_disk
from namt_plugins.language_models.ngram.shards import count_words
from namt_toolkit.kernels.array_writers import RaggedWriter
from namt_toolkit.lm.levels import build_table
from namt_toolkit.lm.name_classes import replace_rare_names, select_proposed_names


class NgramModel:
    """An interpolated modified Kneser-Ney model."""

    adaptive = False

    def __init__(self, settings: NgramSettings) -> None:
        self.settings = settings
        self._smoothing = KneserNey(settings.order, settings.prune)

    def estimate(self, sentences: Ragged, vocabulary: Vocabulary) -> NgramTable:
        """Estimate a table in memory from `sentences`, rows of word ids in `vocabulary`."""
        return build_table(self._smoothing.estimate_levels(sentences, vocabulary), vocabulary)

    def least_memory(self, data: TrainingData) -> float:
        """Return the minimum memory that training needs, in bytes."""
        texts = [data.text.target, *data.monolingual.values()]
        words, types = (
            sum(len(text.words.values) for text in texts),
            sum(len(text.vocabulary) for text in texts),
        )
        shards = sum(
            estimate_shard_bytes(count_words(text.words, len(text.vocabulary))) for text in texts
        )
        classes = 12 * len(data.text.target.words.values) if self.settings.name_classes else 0
        return max(shards, classes, 2 * words) + 2 * BYTES_PER_TYPE * types

    def train(self, data: TrainingData, output_directory: Path) -> None:
        """Estimate the table shard by shard, directly into `output_directory`."""
        # The text stays out of `output_directory`, which becomes part of the model.
        with data.executor.scratch() as scratch:
            sentences, vocabulary = self.prepare_sentences(data, scratch)
            vocabulary.save(output_directory, "vocabulary")
            keys = vocabulary.keys
            del vocabulary
            estimate_table_on_disk(
                output_directory,
                self._smoothing,
                sentences,
                keys,
                data.executor,
                data.memory,
                self.settings.quantize,
            )

    def load(self, model_directory: Path, model: Model) -> None:
        """Memory-map the table."""
        self._directory = model_directory
        self._mixture = ((NgramTable.load(model_directory), 1.0),)

    def mixture(self, document: Document | None) -> Mixture:
        """Return the table, for any document."""
        return self._mixture

    def write_arpa(self, path: Path) -> None:
        """Write the model to `path` in ARPA format."""
        from namt_toolkit.lm.arpa.writing import write_arpa

        vocabulary = Vocabulary.load(self._directory, "vocabulary")
        if (self._directory / WORDS_FILE).exists():
            levels = iter_levels(self._mixture[0][0], self._directory, vocabulary.keys)
        else:  # A model from namt 0.2.0 or earlier has its training text instead.
            sentences = Ragged.load(self._directory, "sentences")
            levels = self._smoothing.estimate_levels(sentences, vocabulary)
        write_arpa(list(levels), vocabulary, path)

    def prepare_sentences(self, data: TrainingData, directory: Path) -> tuple[Ragged, Vocabulary]:
        """Return the selected training text, memory-mapped from files in `directory`."""
        vocabulary = self._write_sentences(data, directory)
        sentences, fraction = (
            Ragged.load(directory, "sentences"),
            self.settings.monolingual_fraction,
        )
        if fraction == 1:
            return sentences, vocabulary
        parallel_count = sum(part.end - part.start for part in self._select_parts(data))
        with RaggedWriter(directory, "selected", np.int32) as writer:
            for rows in iter_selected_sentences(
                sentences, parallel_count, vocabulary, fraction, data.seed
            ):
                writer.add(rows)
        return Ragged.load(directory, "selected"), vocabulary

    def _select_parts(self, data: TrainingData) -> list[CorpusPart]:
        names, parts = self.settings.corpora, data.text.parts
        return [part for part in parts if (part.name in names if names else not part.lexicon)]

    def _write_sentences(self, data: TrainingData, directory: Path) -> Vocabulary:
        """Write all corpora in one vocabulary of only the words that occur, and return it."""
        shared = Vocabulary()
        with RaggedWriter(directory, "sentences", np.int32) as writer:
            for parts, corpus_vocabulary in self._iter_corpora(data):
                used = np.flatnonzero(
                    sum(count_ids(part.values, len(corpus_vocabulary)) for part in parts)
                )
                ids = np.zeros(len(corpus_vocabulary), np.int32)
                ids[used] = [shared.add(word) for word in corpus_vocabulary.decode(used)]
                for words, offsets in (
                    slice_rows(part, row_range)
                    for part in parts
                    for row_range in iter_row_chunks(part)
                ):
                    writer.add(Ragged(ids[words], offsets))
        return shared

    def _iter_corpora(self, data: TrainingData) -> Iterator[tuple[list[Ragged], Vocabulary]]:
        text, names, min_count = data.text, self.settings.corpora, self.settings.name_classes
        target = replace_rare_names(
            text, select_proposed_names(data) if min_count else None, min_count
        )
        yield (
            [slice_rows(target, range(part.start, part.end)) for part in self._select_parts(data)],
            text.target.vocabulary,
        )
        for name, corpus in data.monolingual.items():
            if not names or name in names:
                yield [corpus.words], corpus.vocabulary
