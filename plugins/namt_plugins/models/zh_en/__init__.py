"""The built-in name models for Chinese and English."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "model",
            "zh-en",
            "namt_plugins.models.zh_en.builder:get_model_directory",
            "Tags, translates and checks Chinese names in English. It needs no corpus.",
        ),
        Component(
            "model",
            "en-zh",
            "namt_plugins.models.zh_en.builder:get_reversed_model_directory",
            "Tags, translates and checks English names in Chinese. It needs no corpus.",
        ),
    ]
