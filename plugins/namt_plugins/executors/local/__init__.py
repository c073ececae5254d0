"""Runs work on this machine's cores."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "executor",
            "local",
            "namt_plugins.executors.local.factory:create_local_executor",
            "Threads and processes on this machine.",
        ),
    ]
