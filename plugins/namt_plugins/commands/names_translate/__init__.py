"""The `names translate` command, which translates isolated names."""

from namt_core.plugin import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "command",
            "names translate",
            "namt_plugins.commands.names_translate.translate:translate",
            "Translate one name on each line.",
        )
    ]
