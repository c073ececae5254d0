"""Spells Tibetan, Uyghur and Mongolian names, which are made of a few common elements."""

from namt_toolkit.formats.package_tables import read_table
from namt_toolkit.names.ranking import Origin

ELEMENT_ORIGINS: tuple[Origin, ...] = ("tibetan", "uyghur", "mongolian")
_STYLE_PROBABILITIES = (0.65, 0.25)
_MAX_NAME_LENGTH = 16


class ElementSpeller:
    """Segments a name into the elements of the packaged table."""

    def __init__(self) -> None:
        self._elements: dict[str, dict[str, list[str]]] = {o: {} for o in ELEMENT_ORIGINS}
        for origin, row in read_table(__package__, "name_elements.tsv"):
            entries = (entry.split("=") for entry in row.split())
            self._elements[origin] |= {source: texts.split(",") for source, texts in entries}

    def spell_person(self, name: str, origin: Origin) -> list[tuple[str, float]]:
        """Return (spelling, probability), or `[]` unless `name` consists of `origin`'s elements."""
        if not 1 < len(name) <= _MAX_NAME_LENGTH:
            return []
        parts = [self._segment(part, self._elements[origin]) for part in name.split("·")]
        if not all(parts):
            return []
        # Tibetan elements are separate words. The others join into one word for each part.
        separator = " " if origin == "tibetan" else ""
        return [
            (
                " ".join(
                    separator.join(e[: style + 1][-1] for e in part).title() for part in parts
                ),
                probability,
            )
            for style, probability in enumerate(_STYLE_PROBABILITIES)
        ]

    def _segment(self, text: str, elements: dict[str, list[str]]) -> list[list[str]]:
        """Return the spellings of each element, longest first, or `[]` if a part is unknown."""
        if text in elements:
            return [elements[text]]
        for length in range(len(text) - 1, 0, -1):
            if text[:length] in elements and (rest := self._segment(text[length:], elements)):
                return [elements[text[:length]], *rest]
        return []
