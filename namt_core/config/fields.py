"""Field types with custom validation: input files and component selections."""

import os
import re
import zlib
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationInfo

from namt_core.config.yaml_tree import Located
from namt_core.errors import NamtError, redact_urls
from namt_core.file_guard import register_input
from namt_core.plugin import Component, Kind, Settings, TrainingInput

if TYPE_CHECKING:
    from pydantic_core import CoreSchema

_VARIABLE_PATTERN = re.compile(r"\$(?:(\w+)|\{(\w+)\})")


class InputFile(str):
    """A file or URL that training reads. Cache keys contain its content hash, not its name.

    In YAML, `~` and `$VARIABLES` are expanded, and a path is relative to the YAML file. A URL is
    formatted and serialized without its credentials.
    """

    def __str__(self) -> str:
        return redact_urls(self.replace(" ", "%20")) if self.is_url else self[:]

    def __repr__(self) -> str:
        return repr(str(self))

    @property
    def is_url(self) -> bool:
        """Whether this is an HTTP or HTTPS URL."""
        return self.startswith(("http://", "https://"))

    @property
    def path(self) -> Path:
        """The local path. A URL is downloaded on first use."""
        if self.is_url:
            from namt_core.downloads import download_file

            return download_file(self[:])
        return Path(self)

    @property
    def stored_name(self) -> str:
        """The name of its copy in a saved model, which keeps its suffix."""
        return f"{zlib.crc32(str(self).encode())}-" + re.sub(r"[^\w.]", "_", str(self))[-40:]

    @classmethod
    def _validate_value(cls, value: Any, info: ValidationInfo) -> "InputFile":
        stored_paths = (info.context or {}).get("stored")
        if stored_paths is not None and not isinstance(value, Located):
            return cls(stored_paths.get(cls(value).stored_name, value))
        if isinstance(value, cls):
            return value
        if not isinstance(value, str | Path):
            raise ValueError("expected a file path or a URL")
        if cls(value).is_url:
            return cls(value)
        expanded = cls(_VARIABLE_PATTERN.sub(_expand_variable, str(value)))
        if expanded.is_url:
            return expanded
        if not (path := resolve_config_path(value)).is_file():
            raise ValueError(f"there is no file {path}. Check the path")
        return cls(path)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> "CoreSchema":
        from pydantic_core import core_schema

        return core_schema.with_info_plain_validator_function(
            cls._validate_value,
            json_schema_input_schema=core_schema.str_schema(),
            serialization=core_schema.plain_serializer_function_ser_schema(
                _dump_file, info_arg=True
            ),
        )


def resolve_config_path(text: str | Path) -> Path:
    """Return the absolute path for `text`, relative to the YAML file that contains it, if any.

    Raises:
        ValueError: If `text` references an unset environment variable.
    """
    yaml_path = text.file if isinstance(text, Located) else None
    expanded = os.path.expanduser(_VARIABLE_PATTERN.sub(_expand_variable, str(text)))  # noqa: PTH111
    return register_input(((yaml_path.parent if yaml_path else Path()) / expanded).resolve())


def _expand_variable(match: re.Match[str]) -> str:
    name = match[1] or match[2]
    if name not in os.environ:
        raise ValueError(f"the environment variable {name} is not set. Set it, or use a path")
    value = os.environ[name]
    # A path in a variable is relative to the working directory, not to the YAML file.
    return str(Path(value).resolve()) if match.start() == 0 and Path(value).exists() else value


def _dump_file(file: InputFile, info: Any) -> str:
    (info.context or {}).get("files", []).append(file)
    fingerprint = (info.context or {}).get("fingerprint")
    return str(fingerprint(file.path) if fingerprint else file)


@dataclass(frozen=True)
class Use:
    """A component that a config enables, with its settings.

    Declare a setting as `Annotated[Use, Of("kind")]` to let users nest one component in another.
    """

    component: Component
    settings: Any

    @property
    def name(self) -> str:
        """The name of the component."""
        return self.component.name

    @property
    def trains_on(self) -> tuple[TrainingInput, ...] | None:
        """The training inputs under these settings, or None if the component is not trained."""
        inputs = self.component.trains_on
        if inputs is None:
            return None
        return tuple(inputs(self.settings) if callable(inputs) else inputs)

    def create(self) -> Any:
        """Return a new instance of the component."""
        factory = self.component.resolve()
        has_no_parameters = isinstance(factory, type) and not signature(factory).parameters
        return factory() if has_no_parameters else factory(self.settings)

    def dump(self, context: dict[str, Any] | None = None) -> dict[str, Any]:
        """Return `use` and the settings as JSON values.

        Args:
            context: With "fingerprint", a function of a path, files are dumped as its result and
                the component's version and code hash are added. With "training", `runtime_only`
                settings are omitted.
        """
        settings: Settings = self.settings
        context = context or {}
        excluded = set(settings.runtime_only) if context.get("training") else None
        content = settings.model_dump(mode="json", context=context, exclude=excluded)
        if "fingerprint" in context:
            content["version!"] = [self.component.version, self.component.code_hash]
        return {"use": self.name, **content}


@dataclass(frozen=True)
class Of:
    """The kind of component that a `Use` field takes."""

    kind: Kind

    def _validate_value(self, value: Any, info: ValidationInfo) -> Use:
        from namt_core.registry import load_installed_registry

        if isinstance(value, Use):
            return value
        raw_value = {"use": value} if isinstance(value, str) else value
        if not isinstance(raw_value, dict) or not isinstance(raw_value.get("use"), str):
            raise ValueError(f"expected the name of a {self.kind}, as in {{use: NAME}}")
        registry = (info.context or {}).get("registry") or load_installed_registry()
        try:
            component = registry.get(self.kind, str(raw_value["use"]))
        except NamtError as error:
            raise ValueError(str(error)) from error
        settings = {key: setting for key, setting in raw_value.items() if key != "use"}
        return Use(component, component.settings.model_validate(settings, context=info.context))

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> "CoreSchema":
        from pydantic_core import core_schema

        return core_schema.with_info_plain_validator_function(
            self._validate_value,
            serialization=core_schema.plain_serializer_function_ser_schema(
                lambda use, info: use.dump(info.context), info_arg=True
            ),
        )

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        return {"x-namt-kind": self.kind}
