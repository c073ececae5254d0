"""The CRF tagger of a single language."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from namt_core.contracts import Tokenizer
from namt_core.ragged import map_array
from namt_core.text import Name
from namt_plugins.taggers.crf.common_words import remove_common_words
from namt_plugins.taggers.crf.corpus_statistics import CorpusStatistics
from namt_plugins.taggers.crf.decoding import find_names
from namt_plugins.taggers.crf.features import extract_features
from namt_plugins.taggers.crf.lattice import Crf

_BATCH_SIZE = 2000
_WEIGHT_STEP_FILE = "weight_step.npy"


@dataclass(frozen=True)
class LanguageTagger:
    """A CRF with the tokenizer and corpus statistics that its features need."""

    tokenizer: Tokenizer
    statistics: CorpusStatistics
    crf: Crf
    weight_step: float = 1.0
    """The factor of `crf.weights`, which are int8 in a saved tagger."""

    def tag(self, lines: Sequence[str], threshold: float) -> list[list[Name]]:
        """Return each line's names whose probability is at least `threshold`."""
        names = []
        for start in range(0, len(lines), _BATCH_SIZE):
            batch = lines[start : start + _BATCH_SIZE]
            units, columns = extract_features(batch, self.tokenizer, self.statistics)
            found = find_names(self.crf, batch, units, columns, threshold, self.weight_step)
            normalized = list(map(self.tokenizer.normalize, batch))
            names += remove_common_words(normalized, found, self.statistics.gazetteer)
        return names

    def save(self, directory: Path) -> None:
        """Create `directory` and write the statistics and the CRF parameters to it."""
        directory.mkdir()
        self.statistics.save(directory)
        step = float(np.abs(self.crf.weights).max()) / np.iinfo(np.int8).max or 1.0
        np.save(directory / _WEIGHT_STEP_FILE, step * self.weight_step)
        quantized = self.crf._replace(weights=np.rint(self.crf.weights / step).astype(np.int8))
        for name, array in quantized._asdict().items():
            np.save(directory / f"{name}.npy", array)

    @classmethod
    def load(cls, directory: Path, tokenizer: Tokenizer) -> "LanguageTagger":
        """Memory-map a tagger that `save` wrote."""
        crf = Crf(*(map_array(directory / f"{name}.npy") for name in Crf._fields))
        # Format 1 has float32 weights and no step.
        step = (
            float(np.load(directory / _WEIGHT_STEP_FILE)) if crf.weights.dtype == np.int8 else 1.0
        )
        return cls(tokenizer, CorpusStatistics.load(directory), crf, step)
