"""`namt cache`."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "command",
            "cache",
            "namt_plugins.commands.cache.command:show_cache",
            "Show or prune the cache of finished stages.",
        ),
    ]
