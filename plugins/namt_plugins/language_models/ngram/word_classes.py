"""The `word_classes` language model."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import inline, no_allocation_kernel
from namt_core.model import Model
from namt_core.ragged import Ragged, iter_row_chunks, slice_rows
from namt_core.search.compiled_lm import MAX_ORDER, CompiledLm
from namt_core.search.hashing import EMPTY_HASH, extend_hash
from namt_core.search.ngram_table import Mixture, NgramTable
from namt_core.text import Document
from namt_core.training_data import TrainingData
from namt_core.vocabulary import END, FIRST_WORD, START, UNKNOWN, Vocabulary
from namt_plugins.language_models.ngram import WordClassSettings
from namt_plugins.language_models.ngram.clustering import cluster_words
from namt_plugins.language_models.ngram.kneser_ney import KneserNey
from namt_plugins.language_models.ngram.model import NgramModel
from namt_plugins.language_models.ngram.ngram_words import remove_export_files
from namt_plugins.language_models.ngram.sharded import estimate_table_on_disk
from namt_toolkit.kernels.array_writers import RaggedWriter
from namt_toolkit.lm.levels import Level, build_table
from namt_toolkit.lm.tables import ABSENT, build_table_descriptors, lookup_ngram
from namt_toolkit.lm.word_scoring import UNKNOWN_KEY

_CLASS_TABLE = "classes"
"""A unigram table in which a word's probability field is its class id.

The ids are the word keys of the n-gram table. Rare words are omitted, and have the class of
`UNKNOWN_WORD`.
"""
_CLASS_BITS = 63 // (MAX_ORDER - 1)


@dataclass(frozen=True, eq=False)
class _ClassLm(CompiledLm):
    tables: tuple[NgramTable, ...]
    """Keeps the memory mapped whose addresses `parameters` contains."""


class WordClassModel:
    """An n-gram model of the sequence of word classes. All words of a class have the same score."""

    adaptive = False

    def __init__(self, settings: WordClassSettings) -> None:
        self.settings = settings
        self._word_model = NgramModel(settings)

    def least_memory(self, data: TrainingData) -> float:
        """Return the minimum memory that training needs, in bytes."""
        return self._word_model.least_memory(data)

    def train(self, data: TrainingData, output_directory: Path) -> None:
        """Cluster the words of the corpora, and estimate the n-gram model of their classes."""
        settings = self.settings
        with data.executor.scratch() as scratch:
            sentences, vocabulary = self._word_model.prepare_sentences(data, scratch)
            classes, rare_class = cluster_words(sentences, len(vocabulary), settings.classes)
            class_ids = (FIRST_WORD + classes).astype(np.int32)
            class_ids[[UNKNOWN, START, END]] = FIRST_WORD + rare_class, START, END
            _build_class_table(class_ids, vocabulary).save(output_directory, _CLASS_TABLE)
            with RaggedWriter(scratch, "classes", np.int32) as writer:
                for rows in iter_row_chunks(sentences):
                    words, offsets = slice_rows(sentences, rows)
                    writer.add(Ragged(class_ids[words], offsets))
            estimate_table_on_disk(
                output_directory,
                KneserNey(settings.order, settings.prune),
                Ragged.load(scratch, "classes"),
                np.arange(FIRST_WORD + settings.classes, dtype=np.int64),
                data.executor,
                data.memory,
                settings.quantize,
            )
        remove_export_files(output_directory)

    def load(self, model_directory: Path, model: Model) -> None:
        """Memory-map both tables."""
        tables = tuple(NgramTable.load(model_directory, name) for name in (_CLASS_TABLE, "ngrams"))
        descriptors = build_table_descriptors([(((table, 1.0),), 1.0) for table in tables])
        self._mixture = ((_ClassLm(_score_class, descriptors, tables[1].order, tables), 1.0),)

    def mixture(self, document: Document | None) -> Mixture:
        """Return the model, for any document."""
        return self._mixture


def _build_class_table(class_ids: NDArray, vocabulary: Vocabulary) -> NgramTable:
    words = np.union1d(np.flatnonzero(class_ids != class_ids[UNKNOWN]), [UNKNOWN]).astype(np.int32)
    zeros, values = np.zeros_like(words), class_ids[words].astype(np.float32)
    return build_table([Level(words, zeros, zeros, values, np.zeros_like(values))], vocabulary)


@inline
def _get_class_id(tables: NDArray, word_key: int) -> int:
    flags, class_id, _ = lookup_ngram(tables[0], extend_hash(EMPTY_HASH, word_key))
    if flags == ABSENT:
        class_id = lookup_ngram(tables[0], extend_hash(EMPTY_HASH, UNKNOWN_KEY))[1]
    return int(class_id)


@no_allocation_kernel
def _score_class(tables: NDArray, context_keys: NDArray, length: int, word_key: int) -> float:
    """Return the log-probability of the word's class after the classes of its context."""
    # The context's classes are packed into one integer, because this kernel cannot allocate.
    context, word_class, backoff_sum = 0, _get_class_id(tables, word_key), 0.0
    for position in range(length):
        context |= _get_class_id(tables, context_keys[position]) << _CLASS_BITS * position
    for start in range(length + 1):
        hash_value = EMPTY_HASH
        for position in range(start, length):
            class_id = context >> _CLASS_BITS * position & (1 << _CLASS_BITS) - 1
            hash_value = extend_hash(hash_value, class_id)
        flags, probability, _ = lookup_ngram(tables[1], extend_hash(hash_value, word_class))
        if flags != ABSENT:
            return backoff_sum + probability
        if start < length:
            backoff_sum += lookup_ngram(tables[1], hash_value)[2]
    return backoff_sum + lookup_ngram(tables[1], extend_hash(EMPTY_HASH, UNKNOWN))[1]
