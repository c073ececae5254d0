"""Language models that follow the topic analyzer (Wang, Li and Ji, section 4.1)."""

from pathlib import Path

from namt_core.model import Model
from namt_core.search.ngram_table import Mixture
from namt_core.text import Document
from namt_core.training_data import TrainingData
from namt_plugins.language_models.topic_adapted import MixtureSettings
from namt_plugins.language_models.topic_adapted.adapted import AdaptedModel
from namt_toolkit.lm.name_classes import replace_rare_names, select_proposed_names
from namt_toolkit.topics.tables import (
    create_estimator,
    load_topic_tables,
    mix_topics,
    save_topic_tables,
)


class SelectedTopic(AdaptedModel):
    """The `topic_selected` language model."""

    def train(self, data: TrainingData, output_directory: Path) -> None:
        """Estimate one table per topic."""
        assert data.topics is not None
        save_topic_tables(
            create_estimator(self.settings.lm),
            replace_rare_names(data.text, select_proposed_names(data), self.settings.name_classes),
            data.text.target.vocabulary,
            data.topics.training_topics(),
            output_directory,
        )

    def load(self, model_directory: Path, model: Model) -> None:
        """Load the topic tables."""
        super().load(model_directory, model)
        self._tables = load_topic_tables(model_directory)

    def adapt(self, document: Document) -> Mixture:
        """Return the table of the document's top-weighted topic."""
        return mix_topics(self._tables, document.topics, keep=1)


class TopicMixture(SelectedTopic):
    """The `topic_mixture` language model."""

    settings: MixtureSettings

    def adapt(self, document: Document) -> Mixture:
        """Return the tables of the document's `keep` top-weighted topics."""
        return mix_topics(self._tables, document.topics, self.settings.keep)
