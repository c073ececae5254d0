"""Extracts person names from CC-CEDICT entries."""

import re
from collections.abc import Iterable

from namt_toolkit.formats.cedict import CedictEntry

# A person's entry begins with a name and the year of birth.
_PERSON = re.compile(r"[A-Z]\w+ [A-Z][^/(,]* \(\d{3,4}-")


def extract_person_names(entries: Iterable[CedictEntry]) -> list[str]:
    """Return the headwords of the entries that describe a person."""
    return [
        entry.source
        for entry in entries
        if "A" <= entry.reading[:1] <= "Z" and _PERSON.match(entry.glosses)
    ]
