"""A per-document language model, estimated from the training pairs with a similar source."""

import zlib
from pathlib import Path

import numpy as np

from namt_core.model import Model
from namt_core.ragged import Ragged
from namt_core.search.ngram_table import Mixture
from namt_core.text import Document
from namt_core.training_data import TrainingData
from namt_core.vocabulary import Vocabulary
from namt_plugins.language_models.topic_adapted import SimilarSettings
from namt_plugins.language_models.topic_adapted.adapted import RetrievalModel, warn_of_stored_text
from namt_plugins.language_models.topic_adapted.retrieval import SentenceIndex
from namt_toolkit.lm.name_classes import replace_rare_names, select_proposed_names
from namt_toolkit.topics.terms import get_source_words


class SimilarPairs(RetrievalModel):
    """The `similar` language model."""

    settings: SimilarSettings

    def train(self, data: TrainingData, output_directory: Path) -> None:
        """Index the source sentences and store the target sentences."""
        warn_of_stored_text("similar")
        text, pairs = data.text, np.flatnonzero(data.text.is_sentence)
        # The order of their checksums does not reveal which sentences formed a document.
        checksums = [zlib.crc32(text.target.raw.row(pair).tobytes()) for pair in pairs.tolist()]
        pairs = pairs[np.argsort(checksums, kind="stable")]
        SentenceIndex.build(text.source.words.take(pairs), len(text.source.vocabulary)).save(
            output_directory
        )
        target = replace_rare_names(text, select_proposed_names(data), self.settings.name_classes)
        target.take(pairs).save(output_directory, "targets")
        text.source.vocabulary.save(output_directory, "source")
        text.target.vocabulary.save(output_directory, "target")

    def load(self, model_directory: Path, model: Model) -> None:
        """Load the index, the target sentences and both vocabularies."""
        super().load(model_directory, model)
        self._index = SentenceIndex.load(model_directory)
        self._targets = Ragged.load(model_directory, "targets")
        self._source_vocabulary = Vocabulary.load(model_directory, "source")
        self._target_vocabulary = Vocabulary.load(model_directory, "target")

    def estimate_mixture(self, document: Document) -> Mixture:
        """Return the model of the nearest pairs of each sentence, or () if there are none."""
        neighbors = [
            self._index.find_nearest(
                self._source_vocabulary.encode(words), self.settings.neighbours
            )
            for words in get_source_words(document)
        ]
        if not any(map(len, neighbors)):
            return ()
        sentences = self._targets.take(np.unique(np.concatenate(neighbors)))
        return ((self._estimator.estimate(sentences, self._target_vocabulary), 1.0),)
