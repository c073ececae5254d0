"""A language model. It biases the output toward the wording of one domain."""

from pathlib import Path

import numpy as np

from namt_core.errors import NamtError
from namt_core.model import Model
from namt_core.search.ngram_table import Mixture, NgramTable
from namt_core.text import Document
from namt_core.training_data import TrainingData
from namt_examples import FocusedSettings


class FocusedModel:
    adaptive = False

    def __init__(self, settings: FocusedSettings) -> None:
        self.settings = settings

    def train(self, data: TrainingData, output_directory: Path) -> None:
        text = data.text.target
        is_keyword = np.isin(text.words.values, text.vocabulary.encode(self.settings.words))
        selected_rows = np.unique(text.words.row_of_value[is_keyword])
        selected_rows = selected_rows[data.text.is_sentence[selected_rows]]
        if not len(selected_rows):
            raise NamtError(f"No training sentence has any of {self.settings.words}. Give others.")
        self.settings.lm.create().estimate(text.words.take(selected_rows), text.vocabulary).save(
            output_directory
        )

    def load(self, model_directory: Path, model: Model) -> None:
        self.table = NgramTable.load(model_directory)

    def mixture(self, document: Document | None) -> Mixture:
        return ((self.table, 1.0),)
