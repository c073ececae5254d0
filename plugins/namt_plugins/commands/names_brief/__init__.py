"""The `names brief` command, which lists an article's names for a prompt."""

from namt_core.plugin import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "command",
            "names brief",
            "namt_plugins.commands.names_brief.brief:print_brief",
            "Print an article's names and terms, to paste into a chat prompt.",
        )
    ]
