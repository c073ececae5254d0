"""`namt train`."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "command",
            "train",
            "namt_plugins.commands.train.command:train",
            "Train and tune a model from raw parallel text.",
        ),
    ]
