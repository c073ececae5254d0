"""A component in a small trained model, with test input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from namt_core.config.fields import Use
from namt_core.config.schema import Config
from namt_core.contracts import Searcher
from namt_core.executor import create_executor
from namt_core.hypotheses import Hypotheses
from namt_core.model import Model
from namt_core.preprocessing import prepare_document
from namt_core.text import Document, LanguageSide
from namt_core.training import build_training_data
from namt_core.training.stage_cache import StageCache
from namt_core.training_data import TrainingData
from namt_core.weights import Weights

SAMPLE_LINE_COUNT = 8
NBEST_SIZE = 20
EDGE_CASE_LINES = ("", " \u3000", "[X] ||| <s> &amp; %s", "a\u2028b\tＡ１\u200b 🙂", "0")
"""Appended to the test input of every component."""

Check = Callable[["ComponentFixture"], Any]
"""Raises `AssertionError` on a contract violation, and returns all outputs of the component."""


def require(condition: object, message: str) -> None:
    """Raise `AssertionError(message)` if `condition` is false, even under `python -O`."""
    if not condition:
        raise AssertionError(message)


def require_feature_matrix(values: Any, row_count: int, weights: Any, method: str) -> None:
    """Require that `values`, the result of `method`, is finite [row_count, len(weights)]."""
    shape = (row_count, len(weights))
    require(
        isinstance(values, np.ndarray) and values.shape == shape,
        f"{method} must return an array of shape {shape}, with a column for each of weights, "
        f"not {type(values).__name__} of shape {np.shape(values)}.",
    )
    require(np.isfinite(values).all(), f"{method} returned a value that is not finite.")


def get_checkable_uses(config: Config) -> dict[str, Use]:
    """Return the components of `config` by id, including its tuners and tuning metrics."""
    tuners = {"tuner": config.tuning.tuner, "sparse_tuner": config.tuning.sparse.tuner}
    metrics = {f"metric.{use.name}": use for use in config.tuning.metrics}
    return config.get_all_uses() | {slot: use for slot, use in tuners.items() if use} | metrics


@cache
def _get_cache_directory() -> TemporaryDirectory[str]:
    """Return a temporary stage cache. The user's cache would hide edits to the component."""
    return TemporaryDirectory(prefix="namt-checks-")


def train_inputs(config: Config, inputs: Sequence[str]) -> TrainingData:
    """Run the training stages that `inputs` need, on one thread."""
    return build_training_data(
        config, inputs, StageCache(Path(_get_cache_directory().name)), create_executor(threads=1)
    )


@dataclass(frozen=True)
class ComponentFixture:
    """The component `slot` of a trained model, with the input to check it on."""

    slot: str
    data: TrainingData
    """The outputs of all stages before tuning."""
    source_lines: Sequence[str] | None

    @classmethod
    def from_config(
        cls, config: Config, slot: str, lines: Sequence[str] | None
    ) -> "ComponentFixture":
        """Train `config` without tuning. `lines` replaces the default source input."""
        inputs = [
            "text",
            *config.engine.create().required_stages,
            "names",
            "tagger",
            "topics",
            *config.get_model_uses(),
        ]
        return cls(slot, train_inputs(config, inputs), lines)

    @property
    def model(self) -> Model:
        return self.data.model

    @property
    def use(self) -> Use:
        return get_checkable_uses(self.data.config)[self.slot]

    @cached_property
    def component(self) -> Any:
        in_model = self.slot in self.data.config.get_model_uses()
        return self.model.get_component(self.slot) if in_model else self.use.create()

    def require_protocol(self, *contracts: type) -> Any:
        """Return the component, requiring that it implements one of the protocols `contracts`."""
        names = " or ".join(contract.__name__ for contract in contracts)
        require(isinstance(self.component, contracts), f"{self.slot} lacks a member of {names}.")
        return self.component

    def get_lines(self, side: LanguageSide = "source") -> list[str]:
        """Return the test lines for `side`, followed by `EDGE_CASE_LINES`."""
        if side == "source" and self.source_lines is not None:
            return [*self.source_lines, *EDGE_CASE_LINES]
        text = getattr(self.data.text, side)
        sentences = np.flatnonzero(self.data.text.is_sentence)[:SAMPLE_LINE_COUNT]
        return [*map(text.line, sentences), *EDGE_CASE_LINES]

    def build_documents(self) -> list[Document]:
        """Return three new documents: all test lines, the first line only, and a blank line."""
        lines = self.get_lines()
        return [
            prepare_document(self.model, document_lines)
            for document_lines in (lines, lines[:1], [""])
        ]

    @cached_property
    def searcher(self) -> Searcher:
        return self.model.engine.create_searcher(Weights())

    def search(self, document: Document) -> list[Hypotheses]:
        """Return the n-best list of each sentence of `document`, under the initial weights."""
        return [
            self.searcher.search(document, sentence, NBEST_SIZE) for sentence in document.sentences
        ]
