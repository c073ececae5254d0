"""HTTP API and web page for translation and name checking."""

from namt_core.plugin import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            kind="command",
            name="serve",
            factory="namt_plugins.commands.serve.command:serve",
            summary="Serve a model over HTTP, with a web page and LibreTranslate's API.",
            extra="namt[serve]",
        )
    ]
