"""`namt oracle` and `namt sweep`."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "command",
            "oracle",
            "namt_plugins.commands.evaluate.commands:show_oracle",
            "Show the best score that reranking a model's n-best lists could reach.",
        ),
        Component(
            "command",
            "sweep",
            "namt_plugins.commands.evaluate.commands:sweep",
            "Score a model with several values of a search setting, without tuning.",
        ),
    ]
