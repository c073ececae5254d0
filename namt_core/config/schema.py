"""The config of a system. It lists the enabled components, so omitting one is an ablation."""

from collections import Counter
from typing import Annotated, Any, Self

from pydantic import ByteSize, Field, field_validator, model_validator

from namt_core.config.data import DataConfig, Label
from namt_core.config.fields import Of, Use
from namt_core.config.names import NamesConfig
from namt_core.config.tuning import TuningConfig
from namt_core.errors import NamtError
from namt_core.plugin import Settings

DEFAULT_ENGINE = "statistical"


def _is_default_engine(use: Use) -> bool:
    """The default is omitted from manifests, so that format 1 has no new key."""
    return use.name == DEFAULT_ENGINE and not use.settings.model_dump(exclude_defaults=True)


class SourceConfig(Settings):
    """The source language and its tokenizer."""

    language: str = Field(pattern=r"^[a-z]{2,3}(-\w+)*$")
    """A code such as zh."""
    tokenizer: Annotated[Use, Of("tokenizer")]


class TargetConfig(SourceConfig):
    """The target language, its tokenizer and its writer."""

    writer: Annotated[Use, Of("writer")]
    """Restores case and spacing."""


class Config(Settings):
    """A validated config."""

    plugins: list[str] = Field(default_factory=list)
    """Local .py files to load as plugins."""
    source: SourceConfig
    target: TargetConfig
    data: DataConfig
    engine: Annotated[Use, Of("engine")] = Field(DEFAULT_ENGINE, exclude_if=_is_default_engine)  # type: ignore[assignment]
    """Turns prepared sentences into n-best lists. The default needs the next four keys."""
    aligner: Annotated[Use, Of("aligner")] | None = None
    decoder: Annotated[Use, Of("decoder")] | None = None
    grammar: Annotated[Use, Of("grammar")] | None = None
    """Without `use`, the grammar with the same name as the decoder."""
    language_models: dict[Label, Annotated[Use, Of("language_model")]] = Field(default_factory=dict)
    proposers: list[Annotated[Use, Of("proposer")]] = Field(default_factory=list)
    features: list[Annotated[Use, Of("feature")]] = Field(default_factory=list)
    names: NamesConfig | None = None
    topics: Annotated[Use, Of("topic_analyzer")] | None = None
    rerankers: list[Annotated[Use, Of("reranker")]] = Field(default_factory=list)
    rerank_size: int = Field(100, ge=1, le=10_000)
    """The size of the n-best lists that rerankers receive."""
    tuning: TuningConfig = Field(default_factory=TuningConfig)
    weights: dict[str, float] = Field(default_factory=dict)
    """Initial weights by feature name, which override the components' defaults."""
    seed: int = Field(1, ge=0)
    """Seeds every stage before tuning."""
    memory: ByteSize = Field("8GB", exclude=True)  # type: ignore[assignment]
    """The memory limit of training, over all its processes. Not stored in cache keys or models."""

    @field_validator("memory")
    @classmethod
    def _validate_memory(cls, size: ByteSize) -> ByteSize:
        if size < 10**9:
            raise ValueError("expected at least 1GB, with a unit")
        return size

    @field_validator("weights", mode="before")
    @classmethod
    def _join_dotted_names(cls, raw_value: Any) -> Any:
        """Flatten the nested keys that `--set weights.lm.main=1` produces."""
        flattened: dict[str, Any] = {}
        for name, value in raw_value.items() if isinstance(raw_value, dict) else ():
            nested = cls._join_dotted_names(value) if isinstance(value, dict) else None
            flattened |= {f"{name}.{k}": v for k, v in nested.items()} if nested else {name: value}
        return flattened or raw_value

    @field_validator("engine", mode="before")
    @classmethod
    def _set_default_engine(cls, raw_value: Any) -> Any:
        return {"use": DEFAULT_ENGINE, **raw_value} if isinstance(raw_value, dict) else raw_value

    @model_validator(mode="before")
    @classmethod
    def _set_default_grammar(cls, raw_value: Any) -> Any:
        if not isinstance(raw_value, dict):
            return raw_value
        decoder, grammar = raw_value.get("decoder"), raw_value.get("grammar", {})
        name = decoder.get("use") if isinstance(decoder, dict) else decoder
        if isinstance(grammar, dict) and isinstance(name, str):
            return {**raw_value, "grammar": {"use": name, **grammar}}
        return raw_value

    @model_validator(mode="after")
    def _reject_duplicate_components(self) -> Self:
        translators = self.names.translators if self.names else []
        for uses in (self.proposers, self.features, self.rerankers, translators):
            for name, count in Counter(use.name for use in uses).items():
                if count > 1:
                    raise ValueError(f"'{name}' is listed {count} times. Remove the duplicates")
        return self

    @property
    def languages(self) -> tuple[str, str]:
        """The codes of the source language and the target language."""
        return self.source.language, self.target.language

    def get_model_uses(self) -> dict[str, Use]:
        """Return the components of a saved model by slot, which is their directory name."""
        uses_by_slot = {
            "source_tokenizer": self.source.tokenizer,
            "target_tokenizer": self.target.tokenizer,
            "writer": self.target.writer,
            "engine": self.engine,
        }
        if self.decoder:
            uses_by_slot["decoder"] = self.decoder
        if self.names:
            uses_by_slot["tagger"] = self.names.tagger
            uses_by_slot |= {f"name_translator.{use.name}": use for use in self.names.translators}
        if self.topics:
            uses_by_slot["topics"] = self.topics
        uses_by_slot |= {f"language_model.{name}": lm for name, lm in self.language_models.items()}
        for uses in (self.proposers, self.features, self.rerankers):
            uses_by_slot |= {f"{use.component.kind}.{use.name}": use for use in uses}
        return uses_by_slot

    def get_all_uses(self) -> dict[str, Use]:
        """Return `get_model_uses()` and the components that only training runs."""
        pairer = self.names.pairer if self.names else None
        training_only = {"aligner": self.aligner, "grammar": self.grammar, "pairer": pairer}
        return {slot: use for slot, use in training_only.items() if use} | self.get_model_uses()

    def require_use(self, slot: str) -> Use:
        """Return the component in `slot`, or raise `NamtError` if the config has none."""
        if use := self.get_all_uses().get(slot):
            return use
        raise NamtError(f"The config has no '{slot}'. Add that key.")
