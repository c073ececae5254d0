"""Matches glossary entries at the boundaries of words and names."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "glossary_matcher",
            "words",
            "namt_plugins.glossary_matchers.words.matcher:WordMatcher",
            "Applies entries to whole words and names, and before generic suffixes.",
        )
    ]
