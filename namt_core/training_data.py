"""The inputs of a component's training."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from namt_core.config.schema import Config
from namt_core.contracts.tagger import Tagger
from namt_core.contracts.topic_analyzer import TopicAnalyzer
from namt_core.corpus import EvaluationSet, Links, ParallelText, Text
from namt_core.errors import NamtError
from namt_core.executor import Executor, create_executor
from namt_core.memory import MemoryBudget
from namt_core.model import Model
from namt_core.ragged import Ragged, map_array

if TYPE_CHECKING:
    from namt_core.lexicon import Lexicon
    from namt_core.search.rule_table import RuleTable

TUNE_SET_FILE = "training/tune.json"


@dataclass(frozen=True)
class TrainingData:
    """The inputs that a component lists in `trains_on`, each loaded on first use.

    The component's cache key covers only those inputs, so reading another raises `NamtError`. Tests
    may fill `vars(data)` directly.
    """

    config: Config
    directories: Mapping[str, Path | None] = field(default_factory=dict)
    executor: Executor = field(default_factory=create_executor)
    checkpoints: Path | None = None
    """A directory that persists if this stage is killed, for a long job to resume from."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Worker processes memory-map the inputs themselves.
        return TrainingData, (self.config, self.directories, self.executor, self.checkpoints)

    @property
    def seed(self) -> int:
        """The seed for all randomness in training."""
        return self.config.seed

    @property
    def memory(self) -> MemoryBudget:
        """The memory budget of this stage."""
        return MemoryBudget(self.config.memory)

    @cached_property
    def model(self) -> Model:
        """A partial model: the tokenizers and the inputs of this stage."""
        return Model(self.config, {slot: path for slot, path in self.directories.items() if path})

    @cached_property
    def text(self) -> ParallelText:
        """The tokenized and filtered parallel corpus."""
        return ParallelText.load(self._require_input_directory("text") / "training")

    @cached_property
    def pair_weights(self) -> NDArray:
        """Corpus weight of each pair, (pair_count,) float32. Only in a grammar's cache key."""
        corpora = self.config.data.train
        weights = [corpora[part.name].weight for part in self.text.parts]
        return self.text.expand_per_pair(weights).astype(np.float32)

    @cached_property
    def monolingual(self) -> dict[str, Text]:
        """Target-language text, by its name in the config."""
        directory = self._require_input_directory("monolingual") / "training"
        names = self.config.data.monolingual
        return {name: Text.load(directory / name) for name in names}

    @cached_property
    def links(self) -> Links:
        """The word alignment: (source index, target index) rows for each sentence pair."""
        return Ragged.load(self._require_input_directory("links") / "training", "links")

    @cached_property
    def lexicon(self) -> "Lexicon":
        """The word translation probabilities."""
        self._require_input_directory("lexicon")
        return self.model.lexicon

    @cached_property
    def tagger(self) -> Tagger | None:
        """The name tagger, or None if the config has none."""
        self._get_input_directory("tagger")
        return self.model.tagger

    @cached_property
    def names(self) -> NDArray | None:
        """`NAME_PAIR` records, or None without a pairer. `model.name_table` has their counts."""
        directory = self._get_input_directory("names")
        return map_array(directory / "training" / "pairs.npy") if directory else None

    @cached_property
    def topics(self) -> TopicAnalyzer | None:
        """The topic analyzer, or None if the config has none."""
        self._get_input_directory("topics")
        return self.model.topics

    @cached_property
    def rules(self) -> "RuleTable":
        """The rule table."""
        self._require_input_directory("rules")
        return self.model.rules

    @cached_property
    def tune(self) -> EvaluationSet:
        """The tune set. Raises `NamtError` if the config has none."""
        if (directory := self._get_input_directory("tune")) is None:
            raise NamtError("A component needs a tune set. Set data.tune.")
        return TypeAdapter(EvaluationSet).validate_json((directory / TUNE_SET_FILE).read_bytes())

    def _get_input_directory(self, name: str) -> Path | None:
        if name not in self.directories:
            raise NamtError(f"A component reads '{name}' in training. Add it to its trains_on.")
        return self.directories[name]

    def _require_input_directory(self, name: str) -> Path:
        directory = self._get_input_directory(name)
        assert directory is not None
        return directory


@runtime_checkable
class MemoryBound(Protocol):
    """A component that estimates its training memory before any long stage runs."""

    def least_memory(self, data: "TrainingData") -> float:
        """Return the peak bytes with one job at a time. Only the text of `data` is available."""


def estimate_min_memory(component: object, data: "TrainingData") -> float:
    """Return the peak training bytes of `component`, or 0 if it is not `MemoryBound`."""
    return component.least_memory(data) if isinstance(component, MemoryBound) else 0
