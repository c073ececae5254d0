"""Base class of the taggers that wrap a third-party model for each language."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from namt_core.errors import NamtError
from namt_core.model import Loadable
from namt_core.text import LanguageSide, Name
from namt_toolkit.names.pretrained_settings import PretrainedSettings

if TYPE_CHECKING:
    from namt_core.model import Model
    from namt_core.training_data import TrainingData

Entity = tuple[int, int, str, float]
"""(start offset, end offset, model label, confidence)."""
EntityRecognizer = Callable[[list[str]], Iterable[Iterable[Entity]]]


class PretrainedTagger(ABC):
    """Loads models lazily, and uses the `otherwise` tagger for a side without a model."""

    def __init__(self, settings: PretrainedSettings) -> None:
        self._settings = settings
        self._fallback = settings.otherwise.create() if settings.otherwise else None
        self._get_recognizer = cache(self.load_recognizer)
        self._lock = Lock()

    @abstractmethod
    def load_recognizer(self, name: str) -> EntityRecognizer:
        """Load the model `name` without executing any code distributed with it."""

    def train(self, data: TrainingData, directory: Path) -> None:
        """Train the fallback tagger, if it is trainable."""
        if self._settings.otherwise and self._settings.otherwise.trains_on is not None:
            self._fallback.train(data, directory)  # type: ignore[union-attr]

    def load(self, directory: Path, model: Model) -> None:
        """Get the tokenizers from `model` and load the fallback tagger."""
        self._tokenizers = {"source": model.source_tokenizer, "target": model.target_tokenizer}
        if isinstance(self._fallback, Loadable):
            self._fallback.load(directory, model)

    def tag(self, lines: Sequence[str], side: LanguageSide) -> list[list[Name]]:
        """Return each line's names. Raise `NamtError` if `side` has no model and no fallback."""
        name = getattr(self._settings, side)
        if name is None:
            if self._fallback is None:
                raise NamtError(
                    f"The tagger has no model for the {side} language. "
                    f"Set names.tagger.{side} or names.tagger.otherwise."
                )
            names: list[list[Name]] = self._fallback.tag(lines, side)
            return names
        texts = [self._tokenizers[side].normalize(line) for line in lines]
        # Neither spaCy nor transformers guarantees that a model is thread-safe.
        with self._lock:
            entities_by_line = iter(
                self._get_recognizer(name)([text for text in texts if text.strip()])
            )
            return [
                self._convert_entities(next(entities_by_line)) if text.strip() else []
                for text in texts
            ]

    def _convert_entities(self, entities: Iterable[Entity]) -> list[Name]:
        types = self._settings.types
        return [
            Name(start, end, types[label], confidence)
            for start, end, label, confidence in entities
            if label in types
        ]
