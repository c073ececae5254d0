"""The `kenlm` language model."""

import shutil
from pathlib import Path

import numpy as np

from namt_core.errors import NamtError
from namt_core.model import Model
from namt_core.search.ngram_table import Mixture, NgramTable
from namt_core.text import Document
from namt_core.training_data import TrainingData
from namt_core.vocabulary import Vocabulary
from namt_plugins.language_models.kenlm import FileSettings, format_binary_error, is_binary
from namt_plugins.language_models.kenlm.binary import BinaryModel
from namt_toolkit.lm.arpa.reading import read_arpa
from namt_toolkit.lm.arpa.writing import write_arpa
from namt_toolkit.lm.levels import Level, build_table

_BINARY = "model.binary"


class FileModel:
    """A language model imported from an ARPA file or a KenLM binary."""

    adaptive = False

    def __init__(self, settings: FileSettings) -> None:
        self.settings = settings
        self.binary: BinaryModel | None = None

    def train(self, data: TrainingData, output_directory: Path) -> None:
        """Convert an ARPA file to a search table, or copy a KenLM binary."""
        path = self.settings.file.path
        if is_binary(path):
            # Open it before copying, so that an error names the user's path.
            BinaryModel(path)
            shutil.copyfile(path, output_directory / _BINARY)
            return
        levels, vocabulary = read_arpa(path, self.settings.encoding)
        build_table(levels, vocabulary).save(output_directory)
        # The table holds only hashes, so an export needs the n-grams themselves.
        vocabulary.save(output_directory, "vocabulary")
        for order, level in enumerate(levels, 1):
            np.savez(output_directory / f"level{order}.npz", **level._asdict())

    def load(self, model_directory: Path, model: Model) -> None:
        """Load the table or the binary."""
        self._directory = model_directory
        if (model_directory / _BINARY).exists():
            self.binary = BinaryModel(model_directory / _BINARY)
        else:
            self._mixture = ((NgramTable.load(model_directory), 1.0),)

    def mixture(self, document: Document | None) -> Mixture:
        """Return the table. Raise `NamtError` for a KenLM binary, which has none."""
        if self.binary:
            raise NamtError(f"{format_binary_error(self.settings.file)}.")
        return self._mixture

    def write_arpa(self, path: Path) -> None:
        """Write the imported n-grams to `path` in ARPA format."""
        [(table, _)] = self.mixture(None)
        levels = []
        for order in range(1, table.order + 1):
            with np.load(self._directory / f"level{order}.npz") as arrays:
                levels.append(Level(**arrays))
        write_arpa(levels, Vocabulary.load(self._directory, "vocabulary"), path)
