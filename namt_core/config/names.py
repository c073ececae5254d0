"""The `names` section of a config."""

from typing import Annotated

from pydantic import Field

from namt_core.config.fields import Of, Use
from namt_core.plugin import Settings
from namt_core.text import NAME_TYPES, NameType


class NamesConfig(Settings):
    """The components that tag, pair and translate names."""

    tagger: Annotated[Use, Of("tagger")]
    pairer: Annotated[Use, Of("name_pairer")] | None = None
    """Extracts source-target name pairs from the training text."""
    translators: list[Annotated[Use, Of("name_translator")]] = Field(default_factory=list)
    types: list[NameType] = Field(list(NAME_TYPES), min_length=1)
    """The name types that get translation candidates."""
    rare_below: int = Field(5, ge=0)
    """Names with a lower training count are passed to the translators."""
    candidates: int = Field(4, ge=1, le=100)
    """The maximum number of candidates per name in search."""
