"""Ablation experiments: rows of systems, trained, scored and compared."""

from namt_core.plugin import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    """Register `namt ablate`."""
    return [
        Component(
            "command",
            "ablate",
            "namt_plugins.commands.ablate.command:ablate",
            "Train, score and compare the rows of an experiment.",
        )
    ]
