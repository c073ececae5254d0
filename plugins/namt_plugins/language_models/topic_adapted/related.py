"""A per-document language model, estimated from the target documents that share its names."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.errors import NamtError
from namt_core.model import Model
from namt_core.ragged import Ragged, slice_rows
from namt_core.search.ngram_table import Mixture
from namt_core.text import Document
from namt_core.training_data import TrainingData
from namt_core.vocabulary import Vocabulary, hash_word
from namt_plugins.language_models.topic_adapted import RelatedSettings
from namt_plugins.language_models.topic_adapted.adapted import RetrievalModel, warn_of_stored_text
from namt_plugins.language_models.topic_adapted.collection import DocumentCollection
from namt_plugins.language_models.topic_adapted.queries import translate_names, translate_words
from namt_toolkit.corpora.monolingual_documents import load_documents
from namt_toolkit.lm.name_classes import replace_rare_names, select_proposed_names


class RelatedDocuments(RetrievalModel):
    """The `related` language model."""

    settings: RelatedSettings

    def train(self, data: TrainingData, output_directory: Path) -> None:
        """Store and index the target documents of the selected corpora."""
        warn_of_stored_text("related")
        vocabulary = Vocabulary()
        corpora = []
        for sentences, corpus_vocabulary, documents in self._iter_corpora(data):
            # Add only the words that occur, so that other corpora's words are not stored.
            used = np.flatnonzero(np.bincount(sentences.values))
            ids = np.zeros(len(corpus_vocabulary), np.int32)
            ids[used] = [vocabulary.add(word) for word in corpus_vocabulary.decode(used)]
            segments = -1 - np.arange(len(documents)) // self.settings.segment
            documents = np.where(documents < 0, segments, documents)
            corpora.append((Ragged(ids[sentences.values], sentences.offsets), documents))
        if not corpora:
            raise NamtError("The 'related' language model has only lexicons. Add running text.")
        DocumentCollection.build(corpora, vocabulary, data.seed).save(output_directory)

    def load(self, model_directory: Path, model: Model) -> None:
        """Load the collection."""
        super().load(model_directory, model)
        self.collection = DocumentCollection.load(model_directory)

    def estimate_mixture(self, document: Document) -> Mixture:
        """Return the model of the documents that best match `document`."""
        scores = self._score_documents(document)
        return self.estimate_from_scores(scores) if scores.any() else self._sample_mixture

    def estimate_from_scores(self, scores: NDArray) -> Mixture:
        """Return the model of the stored documents with the highest `scores`."""
        sentences = self.collection.select_sentences(scores, self.settings.words)
        return ((self._estimator.estimate(sentences, self.collection.vocabulary), 1.0),)

    @cached_property
    def _sample_mixture(self) -> Mixture:
        # A sample of the same size keeps the scale of the scores that the weights were tuned for.
        return self.estimate_from_scores(np.zeros(len(self.collection)))

    def _score_documents(self, document: Document) -> NDArray:
        if self.settings.terms == "random":
            seed = abs(hash_word("\n".join(document.lines)))
            return np.random.default_rng(seed).random(len(self.collection))
        return self.collection.score_documents(
            translate_names(document, self._model.target_tokenizer)
            if self.settings.terms == "names"
            else translate_words(document, self._model.lexicon)
        )

    def _iter_corpora(self, data: TrainingData) -> Iterator[tuple[Ragged, Vocabulary, NDArray]]:
        text, names = data.text, self.settings.corpora
        target = replace_rare_names(text, select_proposed_names(data), self.settings.name_classes)
        for part in text.parts:
            if part.name in names if names else not part.lexicon:
                sentences = slice_rows(target, range(part.start, part.end))
                yield sentences, text.target.vocabulary, text.documents[part.start : part.end]
        for name, corpus in data.monolingual.items():
            if not names or name in names:
                yield corpus.words, corpus.vocabulary, load_documents(data, name)
