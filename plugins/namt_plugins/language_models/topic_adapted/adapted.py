"""The base classes of the adaptive language models."""

from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from weakref import finalize

from namt_core.model import Model
from namt_core.progress import log
from namt_core.search.ngram_table import Mixture
from namt_core.text import Document
from namt_plugins.language_models.topic_adapted import AdaptedSettings
from namt_toolkit.topics.tables import create_estimator, interpolate_mixtures

MAX_CACHED_DOCUMENTS = 32
"""A table takes several MB, and tuning keeps all of its documents alive."""


class AdaptedModel(ABC):
    """Interpolates document-specific tables with a background model."""

    adaptive = True

    def __init__(self, settings: AdaptedSettings) -> None:
        self.settings = settings

    @abstractmethod
    def adapt(self, document: Document) -> Mixture:
        """Return the tables for `document`, or () if there is no evidence to adapt to."""

    def load(self, model_directory: Path, model: Model) -> None:
        """Store `model`, which provides the background language model."""
        self._model = model

    def mixture(self, document: Document | None) -> Mixture:
        """Return the adapted tables interpolated with the background, or () if there are none."""
        if document is None:
            return ()
        adapted, weight = self.adapt(document), self.settings.background
        return interpolate_mixtures(adapted, self._background, weight) if weight else adapted

    @cached_property
    def _background(self) -> Mixture:
        # Lazy, because during `load` the model's language models are not all loaded yet.
        models = self._model.get_components("language_model").values()
        return next(model.mixture(None) for model in models if not model.adaptive)


class RetrievalModel(AdaptedModel):
    """Estimates a table for each document, from stored text."""

    reads_topics = False

    def __init__(self, settings: AdaptedSettings) -> None:
        super().__init__(settings)
        self._estimator = create_estimator(settings.lm)
        self._mixture_cache: dict[int, Mixture] = {}

    @abstractmethod
    def estimate_mixture(self, document: Document) -> Mixture:
        """Return new tables for `document`, or () if no stored text is relevant."""

    def adapt(self, document: Document) -> Mixture:
        """Return the table for `document`, cached while the document is alive and recent."""
        # Search calls this for each sentence, and its query cache is valid only for the same table
        # object.
        key = id(document)
        if (mixture := self._mixture_cache.get(key)) is None:
            mixture = self._mixture_cache.setdefault(key, self.estimate_mixture(document))
            finalize(document, self._mixture_cache.pop, key, None)
            for oldest_key in list(self._mixture_cache)[:-MAX_CACHED_DOCUMENTS]:
                self._mixture_cache.pop(oldest_key, None)
        return mixture


def warn_of_stored_text(component_name: str) -> None:
    """Log that the language model `component_name` stores training sentences."""
    log.warning(
        "The '%s' language model stores the target sentences of its training corpora. "
        "Share the model only with those who may read them.",
        component_name,
    )
