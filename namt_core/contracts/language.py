"""The `language` kind."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Protocol, runtime_checkable


@runtime_checkable
class Language(Protocol):
    """Static data about one language. The component's name is the language code."""

    glossary_patterns: Mapping[str, str]
    """Case-insensitive regular expressions for this language's words in glossaries, by key.

    `language.CODE` is the name of a language, `heading.ROLE` a word of a column heading,
    `label.NAME` a whole cell such as a name type, `suffix.CLASS` a generic word that may follow a
    name, and `text.NAME` a phrase that limits matching. Every key is optional.
    """
