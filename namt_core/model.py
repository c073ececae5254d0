"""A config's components together with their trained files."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from namt_core.config.schema import Config
from namt_core.contracts.decoder import Decoder
from namt_core.contracts.engine import Engine
from namt_core.contracts.proposer import Proposer
from namt_core.contracts.tagger import Tagger
from namt_core.contracts.tokenizer import Tokenizer
from namt_core.contracts.topic_analyzer import TopicAnalyzer
from namt_core.contracts.writer import Writer
from namt_core.errors import NamtError, format_suggestion
from namt_core.plugin import Kind
from namt_core.registry import create_component
from namt_core.weights import Weights

if TYPE_CHECKING:
    from namt_core.lexicon import Lexicon
    from namt_core.name_table import NameTable
    from namt_core.search.rule_table import RuleTable


@runtime_checkable
class Loadable(Protocol):
    """A component that needs its trained files or other components of the model."""

    def load(self, model_directory: Path, model: "Model") -> None:
        """Prepare for use. `model_directory` is read-only, and does not exist if untrained."""


class Model:
    """The components of a config, each loaded on first use.

    Attributes:
        config: The config that the model was trained with.
        directories: The directory of each trained component or stage, by slot.
        weights: The tuned feature weights.
    """

    def __init__(
        self, config: Config, directories: Mapping[str, Path], weights: Weights | None = None
    ) -> None:
        self.config = config
        self.weights = weights or Weights()
        self.directories = directories
        self._uses = config.get_model_uses()
        self._components: dict[str, Any] = {}
        self._load_lock = RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        # Worker processes load their own components.
        return Model, (self.config, self.directories, self.weights)

    def get_component(self, slot: str) -> Any:
        """Return the loaded component in `slot`, a key of `Config.get_model_uses()`."""
        with self._load_lock:
            if slot not in self._components:
                component = self.config.require_use(slot).create()
                if isinstance(component, Loadable):
                    component.load(self.directories.get(slot, Path(slot, "untrained")), self)
                self._components[slot] = component
            return self._components[slot]

    def get_components(self, kind: Kind) -> dict[str, Any]:
        """Return the components of a `kind` that a config may enable several of, by name."""
        prefix = f"{kind}."
        slots = [slot for slot in self._uses if slot.startswith(prefix)]
        return {slot.removeprefix(prefix): self.get_component(slot) for slot in slots}

    @cached_property
    def source_tokenizer(self) -> Tokenizer:
        """The tokenizer of the source language."""
        return self.get_component("source_tokenizer")

    @cached_property
    def target_tokenizer(self) -> Tokenizer:
        """The tokenizer of the target language."""
        return self.get_component("target_tokenizer")

    @cached_property
    def writer(self) -> Writer:
        """The component that restores case and spacing."""
        return self.get_component("writer")

    @cached_property
    def decoder(self) -> Decoder:
        """The decoder. Raises `NamtError` if the config has none."""
        return self.get_component("decoder")

    @cached_property
    def tagger(self) -> Tagger | None:
        """The name tagger, or None if the config has no `names` section."""
        return self.get_component("tagger") if self.config.names else None

    @cached_property
    def topics(self) -> TopicAnalyzer | None:
        """The topic analyzer, or None if the config has none."""
        return self.get_component("topics") if self.config.topics else None

    @cached_property
    def engine(self) -> Engine:
        """The engine, which produces n-best lists."""
        return self.get_component("engine")

    @cached_property
    def name_proposer(self) -> Any:
        """The proposer `names`, which the config's `names` section enables, or None."""
        if not self.config.names:
            return None
        proposer = create_component("proposer", "names")
        proposer.load(Path("proposer.names", "untrained"), self)
        return proposer

    @cached_property
    def proposers(self) -> list[Proposer]:
        """The proposers in execution order: `name_proposer`, then those of the config."""
        return [*filter(None, [self.name_proposer]), *self.get_components("proposer").values()]

    @cached_property
    def rules(self) -> "RuleTable":
        """The rule table. Raises `NamtError` if the model has none."""
        from namt_core.search.rule_table import RuleTable

        return RuleTable.load(self._require_directory("rules"))

    @cached_property
    def lexicon(self) -> "Lexicon":
        """The word translation probabilities. Raises `NamtError` if the model has none."""
        from namt_core.lexicon import Lexicon

        return Lexicon.load(self._require_directory("lexicon"))

    @cached_property
    def name_table(self) -> "NameTable":
        """The name pairs mined from the training text; empty if the config has no pairer."""
        from namt_core.name_table import NameTable

        directory = self.directories.get("names")
        return NameTable.load(directory) if directory else NameTable()

    def _require_directory(self, slot: str) -> Path:
        if slot not in self.directories:
            raise NamtError(f"The model has no '{slot}'. Use a model whose engine trains it.")
        return self.directories[slot]

    def validate_weight_names(self) -> None:
        """Raise `NamtError` for a key of the config's `weights` that names no feature."""
        if not self.config.weights:
            return
        feature_names = set(self.engine.get_initial_weights())
        for reranker in self.get_components("reranker").values():
            feature_names.update(reranker.weights)
        for name in self.config.weights.keys() - feature_names:
            hint = format_suggestion(name, feature_names)
            raise NamtError(f"weights.{name}: unknown feature. {hint}")
