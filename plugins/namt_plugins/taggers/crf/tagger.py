"""The `bilingual` tagger."""

from collections.abc import Sequence
from pathlib import Path

from namt_core.memory import BYTES_PER_TYPE
from namt_core.model import Model
from namt_core.text import LanguageSide, Name
from namt_core.training_data import TrainingData
from namt_plugins.taggers.crf import BilingualSettings
from namt_plugins.taggers.crf.language import LanguageTagger
from namt_toolkit.alignment.projection import SIDES

_BYTES_PER_SAMPLED_PAIR = 20_000


class BilingualTagger:
    """Tags each language with its own CRF."""

    def __init__(self, settings: BilingualSettings) -> None:
        self._settings = settings

    def least_memory(self, data: TrainingData) -> float:
        """Return the estimated minimum memory for training, in bytes."""
        text = data.text
        token_count = len(text.source.words.values) + len(text.target.words.values)
        vocabulary_size = len(text.source.vocabulary) + len(text.target.vocabulary)
        sample_size = min(self._settings.projected_pairs, int(text.is_sentence.sum()))
        return (
            _BYTES_PER_SAMPLED_PAIR * sample_size
            + 2 * token_count
            + 2 * BYTES_PER_TYPE * vocabulary_size
        )

    def train(self, data: TrainingData, directory: Path) -> None:
        """Train both CRFs and save each in a subdirectory named after its side."""
        from namt_plugins.taggers.crf.training import Trainer

        for side, tagger in Trainer(self._settings, data).train().items():
            tagger.save(directory / side)

    def load(self, directory: Path, model: Model) -> None:
        """Load the CRFs of both sides."""
        self._taggers = {
            side: LanguageTagger.load(directory / side, getattr(model, f"{side}_tokenizer"))
            for side in SIDES
        }

    def tag(self, lines: Sequence[str], side: LanguageSide) -> list[list[Name]]:
        """Return each line's names that reach `min_confidence`."""
        return self._taggers[side].tag(lines, self._settings.min_confidence)
