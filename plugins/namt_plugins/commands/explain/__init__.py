"""`namt explain` and `namt rules`."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "command",
            "explain",
            "namt_plugins.commands.explain.command:explain",
            "Show how each line is translated, or why another translation lost.",
        ),
        Component(
            "command",
            "rules",
            "namt_plugins.commands.explain.rules_command:list_rules",
            "List the rules of a source phrase, with their scores and counts.",
        ),
    ]
