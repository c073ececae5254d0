"""TMX translation memories."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "document_format",
            "tmx",
            "namt_plugins.document_formats.tmx.document:TmxDocument",
            "A TMX translation memory.",
        )
    ]
