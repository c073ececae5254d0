"""Settings of the pretrained taggers. Listing plugins imports this, so it must not import NumPy."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from namt_core.config.fields import Of, Use
from namt_core.plugin import Settings, TrainingInput
from namt_core.text import NameType

_DEFAULT_TYPES: dict[str, NameType] = {
    **{"PER": "PER", "PERSON": "PER", "ORG": "ORG"},
    **{"LOC": "LOC", "GPE": "LOC", "FAC": "LOC"},
}


def _resolve_model_name(value: Any) -> Any:
    if not isinstance(value, str) or not value:
        return value
    config_file = getattr(value, "file", None)
    directory = (config_file.parent if config_file else Path()) / Path(value).expanduser()
    return str(directory.resolve()) if directory.is_dir() else value


ModelName = Annotated[str, BeforeValidator(_resolve_model_name), Field(min_length=1)]


class PretrainedSettings(Settings):
    """Settings of the `spacy` and `huggingface` taggers."""

    source: ModelName | None = None
    """The name or directory of the source-language model."""
    target: ModelName | None = None
    """The name or directory of the target-language model."""
    otherwise: Annotated[Use, Of("tagger")] | None = None
    """The fallback tagger for a language without a model."""
    types: dict[str, NameType] = Field(default_factory=_DEFAULT_TYPES.copy)
    """Maps the model's labels to name types. Other labels are ignored."""

    @model_validator(mode="after")
    def _require_model(self) -> Self:
        if not (self.source or self.target):
            raise ValueError("specify a model under source, target or both")
        return self


def get_fallback_inputs(settings: PretrainedSettings) -> Sequence[TrainingInput]:
    """Return the training inputs of the fallback tagger, for `Component.trains_on`."""
    return (settings.otherwise and settings.otherwise.trains_on) or ()
