"""Name tagging with Hugging Face token classifiers."""

from namt_core.plugin import Component, hookimpl
from namt_toolkit.names.pretrained_settings import PretrainedSettings, get_fallback_inputs


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            kind="tagger",
            name="huggingface",
            factory="namt_plugins.taggers.huggingface.tagger:HuggingFaceTagger",
            summary="Hugging Face token classifiers, for one language or both",
            settings=PretrainedSettings,
            trains_on=get_fallback_inputs,
            version=2,
            extra="namt[huggingface]",
        )
    ]
