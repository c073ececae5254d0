"""The `demo` command: a full system trained on a small model-written corpus and CC-CEDICT."""

from namt_core.plugin import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            kind="command",
            name="demo",
            factory="namt_plugins.commands.demo.command:run_demo",
            summary="Train a small system and translate with it, with and without names.",
        )
    ]
