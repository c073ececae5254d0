"""The default name tagger: one CRF per language, trained on annotated and projected labels."""

from pydantic import Field

from namt_core.config.fields import InputFile
from namt_core.plugin import Component, Settings, hookimpl
from namt_toolkit.names.annotations import TaggedCorpus


class BilingualSettings(Settings):
    """Settings of the `bilingual` tagger."""

    runtime_only = frozenset({"min_confidence"})

    source_labels: list[InputFile] = Field(default_factory=list)
    """JSONL files of source-language text with annotated names."""
    target_labels: list[InputFile] = Field(default_factory=list)
    """JSONL files of target-language text with annotated names."""
    source_tagged: TaggedCorpus | None = None
    """A source-language corpus whose parts of speech mark the words of names."""
    cues: InputFile | None = None
    """YAML file of target-language words that indicate a name's type. Used only without labels."""
    projected_pairs: int = Field(50_000, ge=0)
    """Maximum number of sentence pairs for label projection, divided equally among corpora."""
    epochs: int = Field(4, ge=1)
    """Training epochs over the labeled examples. Increased for very small training sets."""
    min_confidence: float = Field(0.25, ge=0.05, le=1)
    """Minimum joint probability of span and type for a name to be reported."""


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            kind="tagger",
            name="bilingual",
            factory="namt_plugins.taggers.crf.tagger:BilingualTagger",
            summary="CRFs that learn from labeled files and from labels projected across links",
            settings=BilingualSettings,
            trains_on=("text", "links"),
        ),
        Component(
            kind="command",
            name="names tag",
            factory="namt_plugins.taggers.crf.command:tag_names",
            summary="Mark the names in lines of text, as JSONL.",
        ),
    ]
