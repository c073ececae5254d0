"""The command that reranks any system's n-best lists."""

from namt_core.plugin import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    summary = "Rerank a Moses-format n-best list from any system."
    return [Component("command", "rerank", "namt_plugins.commands.rerank.command:rerank", summary)]
