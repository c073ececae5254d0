"""The `bloom` language model."""

from pathlib import Path
from tempfile import TemporaryDirectory

from namt_core.errors import NamtError
from namt_core.model import Loadable, Model
from namt_core.search.ngram_table import ENTRY, Mixture, NgramTable
from namt_core.text import Document
from namt_core.training_data import TrainingData, estimate_min_memory
from namt_plugins.language_models.ngram import BloomSettings
from namt_plugins.language_models.ngram.model import NgramModel
from namt_plugins.language_models.ngram.packing import PACKING_BYTES_PER_SLOT, pack_table
from namt_toolkit.lm.ngram_filter import NgramFilter


class BloomModel:
    """Another language model, compressed into an `NgramFilter`."""

    adaptive = False

    def __init__(self, settings: BloomSettings) -> None:
        self._use = settings.lm
        if self._use.name == "bloom" or getattr(self._use.create(), "adaptive", True):
            raise NamtError(
                f"bloom cannot pack '{self._use.name}'. "
                "Set lm to an exact, non-adaptive n-gram model."
            )

    def least_memory(self, data: TrainingData) -> float:
        """Return the minimum memory for training the exact model, in bytes."""
        return estimate_min_memory(self._use.create(), data)

    def train(self, data: TrainingData, output_directory: Path) -> None:
        """Train the exact model in a temporary directory and save its packed form."""
        exact = self._use.create()
        if isinstance(exact, NgramModel):
            exact = NgramModel(exact.settings.model_copy(update={"quantize": False}))
        with TemporaryDirectory(dir=output_directory) as scratch:
            if self._use.trains_on is not None:
                exact.train(data, Path(scratch))
            if isinstance(exact, Loadable):
                exact.load(Path(scratch), data.model)
            mixture = exact.mixture(None)
            if len(mixture) != 1:
                raise NamtError(
                    f"bloom cannot pack the mixture '{self._use.name}'. Use it without bloom."
                )
            table = mixture[0][0]
            if not isinstance(table, NgramTable) or table.entries.dtype != ENTRY:
                raise NamtError(
                    f"bloom cannot pack '{self._use.name}', which is not an exact n-gram table."
                )
            needed = PACKING_BYTES_PER_SLOT * len(table.entries)
            data.memory.get_remaining_bytes(needed, "Packing a language model", "prune the model")
            pack_table(table).save(output_directory)

    def load(self, model_directory: Path, model: Model) -> None:
        """Load the filter."""
        self._mixture = ((NgramFilter.load(model_directory), 1.0),)

    def mixture(self, document: Document | None) -> Mixture:
        """Return the filter, for any document."""
        return self._mixture
