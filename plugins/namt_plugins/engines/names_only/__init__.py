"""The engine of a model that tags, translates and checks names, and has no grammar."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "engine",
            "names_only",
            "namt_plugins.engines.names_only.engine:NamesOnlyEngine",
            "Translates no sentences. For a model that only tags, translates and checks names.",
        )
    ]
