"""The types that plugins use to register components.

Importing this module is fast, and importing a plugin's `__init__` should be fast too.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, ClassVar, Generic, Literal, TypeVar, get_args

import pluggy
from pydantic import BaseModel, ConfigDict, model_validator

from namt_core.errors import NamtError, format_suggestion

hookimpl = pluggy.HookimplMarker("namt")

# Each kind has a protocol in `namt_core.contracts`.
Kind = Literal[
    "tokenizer",
    "writer",
    "aligner",
    "grammar",
    "decoder",
    "language_model",
    "feature",
    "proposer",
    "tagger",
    "name_pairer",
    "name_translator",
    "topic_analyzer",
    "reranker",
    "tuner",
    "metric",
    "checker",
    "engine",
    "language",
    "glossary_format",
    "glossary_matcher",
    "document_format",
    "model",
    "stage",
    "executor",
    "command",
]

TrainingInput = str
"""An attribute of `namt_core.training_data.TrainingData`, or another component's slot."""
TrainsOn = Sequence[TrainingInput] | Callable[[Any], Sequence[TrainingInput]] | None
"""The inputs of a component's training, a function from its settings to those, or None."""

TRAINING_INPUTS = (
    "text",
    "monolingual",
    "links",
    "lexicon",
    "tagger",
    "names",
    "topics",
    "rules",
    "tune",
)


class UnknownKeyError(ValueError):
    """A key that a `Settings` class does not define."""

    def __init__(self, key: str, suggestion: str) -> None:
        super().__init__(f"unknown key. {suggestion}")
        self.key = key


class Settings(BaseModel):
    """A component's YAML settings. A docstring under a field is its description."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        validate_default=True,
        allow_inf_nan=False,
    )

    runtime_only: ClassVar[frozenset[str]] = frozenset()
    """Settings that `train` does not read. Changing them invalidates no cached stage."""

    def check(self, config: Any) -> None:
        """Raise `ValueError` if these settings are incompatible with the rest of `config`."""

    def model_dump(self, **options: Any) -> dict[str, Any]:
        """As in pydantic, but the `NamtError` or `OSError` of reading a file is not wrapped."""
        try:
            return super().model_dump(**options)
        except ValueError as error:
            cause = error.__cause__
            raise cause if isinstance(cause, NamtError | OSError) else error from None

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_keys(cls, raw_value: Any) -> Any:
        known_keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in raw_value if isinstance(raw_value, dict) else ():
            if key not in known_keys:
                raise UnknownKeyError(str(key), format_suggestion(str(key), known_keys))
        return raw_value


@dataclass(frozen=True)
class Component:
    """A registered component, which a config enables with `use: NAME`."""

    kind: Kind
    name: str
    factory: str | Callable[..., Any]
    """Called with the settings, unless it is a class without parameters.

    A "module:attribute" string defers heavy imports. For a command, this is the Typer function
    itself (see `namt_core.cli.HasCommandClass`), and `name` may have two words.
    """
    summary: str = ""
    settings: type[Settings] = Settings
    trains_on: TrainsOn = None
    """The inputs of `train`, or a function from the settings to those. None if not trained."""
    version: int = 1
    """Increment it to invalidate cached stages after a change that `code_hash` does not cover."""
    extra: str | None = None
    """The pip requirement that provides its dependencies, such as "namt[lda]"."""

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            hint = format_suggestion(self.kind, get_args(Kind))
            raise NamtError(
                f"The component '{self.name}' has the unknown kind '{self.kind}'. {hint}"
            )

    @cached_property
    def code_hash(self) -> str:
        """A hash of the code of the factory and the settings, and of their libraries' versions."""
        from namt_core.code_hash import hash_code

        return hash_code(self.factory) + hash_code(self.settings)

    def resolve(self) -> Callable[..., Any]:
        """Return the factory, importing it if needed. Raise `NamtError` if the import fails."""
        if not isinstance(self.factory, str):
            return self.factory
        try:
            factory: Callable[..., Any] = resolve_name(self.factory)
        except ImportError as error:
            hint = format_install_hint(self.extra) if self.extra else "Reinstall its package."
            raise NamtError(
                f"The {self.kind} '{self.name}' cannot be loaded: {error}. {hint}"
            ) from error
        return factory


def format_install_hint(requirement: str) -> str:
    """Return how to install `requirement`. namt's own extras install from its source directory."""
    if requirement.startswith("namt["):
        return f'In a clone of namt, run: pip install ".{requirement.removeprefix("namt")}"'
    return f'Run: pip install "{requirement}"'


Contract = TypeVar("Contract", covariant=True)


@dataclass(frozen=True)
class Registrar(Generic[Contract]):
    """The `register` argument of a hook. Each call registers one component of `kind`."""

    kind: Kind
    components: list[Component]

    def __call__(
        self,
        name: str,
        factory: str | Callable[..., Contract],
        summary: str = "",
        settings: type[Settings] = Settings,
        *,
        trains_on: TrainsOn = None,
        version: int = 1,
        extra: str | None = None,
    ) -> None:
        """Register a component. The parameters are the fields of `Component`."""
        self.components.append(
            Component(self.kind, name, factory, summary, settings, trains_on, version, extra)
        )
