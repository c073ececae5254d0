"""The spellings of Chinese-character surnames outside pinyin."""

from functools import cache

from namt_toolkit.formats.package_tables import read_table


@cache
def get_surname_spellings(origin: str) -> dict[str, list[str]]:
    """Return the spellings of each simplified surname in `origin`, the most common first."""
    rows = read_table("namt_toolkit.names", "surname_spellings.tsv")
    entries = (entry.split("=") for key, row in rows if key == origin for entry in row.split())
    return {surname: spellings.split(",") for surname, spellings in entries}


def list_surname_spellings(surname: str) -> set[str]:
    """Return the spellings of the simplified `surname` in every origin but Mandarin."""
    origins = ("cantonese", "taiwanese", "singaporean", "korean", "vietnamese")
    return {text for origin in origins for text in get_surname_spellings(origin).get(surname, ())}
