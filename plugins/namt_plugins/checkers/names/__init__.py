"""Reference-free detection and repair of name errors in any system's translation."""

from pydantic import Field

from namt_core.contracts import Reranker
from namt_core.plugin import Component, Registrar, Settings, hookimpl

MIN_CONFIDENCE = 0.45


class CheckSettings(Settings):
    """Settings of the `names` checker."""

    min_confidence: float = Field(MIN_CONFIDENCE, ge=0, le=1)
    """Findings with a lower confidence are omitted."""


@hookimpl
def namt_register_rerankers(register: Registrar[Reranker]) -> None:
    register(
        "names",
        "namt_plugins.checkers.names.reranker:NameReranker",
        "Prefers the hypotheses that render the source's names",
    )


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            kind="checker",
            name="names",
            factory="namt_plugins.checkers.names.checker:NameChecker",
            summary="Finds names that are missing, wrong, added, inconsistent or off the glossary",
            settings=CheckSettings,
        ),
        Component(
            kind="command",
            name="check",
            factory="namt_plugins.checkers.names.check_command:check",
            summary="Check and repair the names in any system's translation.",
        ),
        Component(
            kind="command",
            name="names extract",
            factory="namt_plugins.checkers.names.extract_command:extract",
            summary="Draft a glossary from the names in a text.",
        ),
    ]
