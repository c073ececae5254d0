"""CASIA's name tagger: class-based word and part-of-speech models, weighted by lambda."""

from typing import Annotated

from pydantic import Field

from namt_core.config.fields import InputFile, Of, Use
from namt_core.plugin import Component, Settings, hookimpl
from namt_toolkit.names.annotations import TaggedCorpus


class HybridSettings(Settings):
    """Settings of the `hybrid` tagger."""

    source_labels: list[InputFile] = Field(min_length=1)
    """JSONL files of source-language text with its names marked."""
    target_labels: list[InputFile] = Field(default_factory=list)
    """JSONL files of annotated target-language text. Required by a name pairer."""
    source_tagged: TaggedCorpus | None = None
    """A source-language corpus whose parts of speech mark names, for the entity models."""
    pos_weight: float | None = Field(None, ge=0)
    """Lambda, the weight of the part-of-speech models. By default it is tuned on held-out lines."""
    language_model: Annotated[Use, Of("language_model")] = Field(  # type: ignore[assignment]
        default_factory=lambda: {"use": "ngram", "order": 3}
    )
    """Estimates the trigram models."""


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            kind="tagger",
            name="hybrid",
            factory="namt_plugins.taggers.hybrid.tagger:HybridTagger",
            summary="Word-class and part-of-speech class trigram models (Du et al., equation 4)",
            settings=HybridSettings,
            trains_on=(),
        )
    ]
