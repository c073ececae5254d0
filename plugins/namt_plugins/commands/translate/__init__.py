"""`namt translate`."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "command",
            "translate",
            "namt_plugins.commands.translate.command:translate",
            "Translate raw text, line by line.",
        ),
    ]
