"""The `name_translator` kind."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from namt_core.text import (
        Candidate,
        NameType,
    )


@runtime_checkable
class NameTranslator(Protocol):
    """Translates a name without its sentence context."""

    def translate(self, name: str, name_type: NameType, limit: int) -> list[Candidate]:
        """Return at most `limit` candidates for `name`, by descending log-probability, or `[]`.

        `name` is normalized by the source tokenizer. Candidates are cased, distinct and not blank.
        """


@runtime_checkable
class NameList(Protocol):
    """A name translator that only looks names up. Other components can use its entries."""

    def translate(self, name: str, name_type: NameType, limit: int) -> list[Candidate]:
        """See `NameTranslator.translate`."""

    def get_types(self, name: str) -> set[NameType]:
        """Return the types that the list records for the normalized `name`."""
