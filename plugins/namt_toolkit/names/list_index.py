"""Queries several name lists at once."""

from collections.abc import Iterable
from typing import Protocol, runtime_checkable

from namt_core.contracts import NameList
from namt_core.name_table import make_name_key
from namt_core.text import NameType


@runtime_checkable
class HasKeyPrefixes(Protocol):
    """A `NameList` that lets a scan of running text stop early."""

    def has_key_prefix(self, prefix: str) -> bool:
        """Return whether the `make_name_key` of some listed name starts with `prefix`."""


class ListIndex:
    """The union of `lists`."""

    def __init__(self, lists: Iterable[NameList]) -> None:
        self.lists = list(lists)
        self._prefix_tests = [
            names.has_key_prefix if isinstance(names, HasKeyPrefixes) else lambda prefix: True
            for names in self.lists
        ]

    def get_types(self, name: str) -> set[NameType]:
        """Return the types that any list records for the normalized `name`."""
        return {name_type for names in self.lists for name_type in names.get_types(name)}

    def has_prefix(self, text: str) -> bool:
        """Return false only if no listed name starts with the normalized `text`."""
        prefix = make_name_key(text)
        return any(has_key_prefix(prefix) for has_key_prefix in self._prefix_tests)
