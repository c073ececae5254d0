"""`namt plugins`."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "command",
            "plugins",
            "namt_plugins.commands.plugins.command:list_plugins",
            "List every component with its settings.",
        ),
    ]
