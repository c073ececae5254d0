"""A reference-free metric of changed facts."""

from typing import Literal

from namt_core.plugin import Component, Settings, hookimpl


class FidelitySettings(Settings):
    """Settings of the `fidelity` metric."""

    facts: Literal["all", "numbers", "currencies", "negations"] = "all"
    """The facts whose errors are scored."""
    errors: Literal["all", "lost", "added"] = "all"
    """The errors that are scored."""


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "metric",
            "fidelity",
            "namt_plugins.metrics.fidelity.metric:Fidelity",
            "Lost and added numbers, currencies and negations per 100 lines. Needs no reference.",
            FidelitySettings,
        ),
    ]
