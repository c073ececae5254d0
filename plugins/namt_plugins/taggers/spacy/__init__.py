"""Name tagging with spaCy pipelines."""

from namt_core.plugin import Component, hookimpl
from namt_toolkit.names.pretrained_settings import PretrainedSettings, get_fallback_inputs


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            kind="tagger",
            name="spacy",
            factory="namt_plugins.taggers.spacy.tagger:SpacyTagger",
            summary="spaCy pipelines, for one language or both",
            settings=PretrainedSettings,
            trains_on=get_fallback_inputs,
            extra="namt[spacy]",
        )
    ]
