"""Spells a surname and given name in the traditions that write names in Chinese characters."""

from collections.abc import Iterator, Sequence

from namt_core.sorted_rows import SortedRows
from namt_plugins.name_translators.pinyin import syllables
from namt_plugins.name_translators.pinyin.spelling import Person, Romanizer
from namt_toolkit.names.ranking import Origin
from namt_toolkit.names.surnames import get_surname_spellings

SINITIC_ORIGINS: tuple[Origin, ...] = (
    "cantonese",
    "taiwanese",
    "singaporean",
    "korean",
    "vietnamese",
)
_SURNAME_RANK_DECAY = 0.25
_KOREAN_STYLE_WEIGHTS = {False: (0.62, 0.3, 0.08), True: (0.1, 0.05, 0.85)}
"""Weights of the customary, revised and North Korean styles, by whether the context is North."""
_NORTH_KOREAN_SURNAMES = {"Ri", "Pak", "Choe", "Jong", "Rim", "Ryang", "Jo", "Mun", "Yun", "O"}


class SiniticSpeller:
    """`readings` has rows of character, origin and reading."""

    def __init__(self, romanizer: Romanizer, readings: SortedRows) -> None:
        self._romanizer, self._readings = romanizer, readings

    def spell_person(
        self, person: Person, origin: Origin, is_north_korean: bool = False
    ) -> Iterator[tuple[str, float]]:
        """Yield (spelling, unnormalized weight), surname first."""
        *husband, own = (self.spell_surname(surname, origin) for surname in person.surnames)
        given_name = person.given_name.strip("某")
        if not own or not all(husband):
            return
        if origin == "korean":
            yield from self._spell_korean(own, given_name, is_north_korean)
        elif (given := self._spell_given_name(given_name, origin)) is not None:
            for rank, surname in enumerate(own):
                words = [*(spellings[0] for spellings in husband), surname, given]
                yield " ".join(words).strip(), _SURNAME_RANK_DECAY**rank

    def spell_surname(self, surname: str, origin: Origin) -> list[str]:
        """Return the spellings of `surname`, or `[]` if `origin` does not have it."""
        if listed := get_surname_spellings(origin).get(surname):
            return listed
        if origin in ("cantonese", "taiwanese") and (parts := self._spell(surname, origin)):
            return ["".join(parts).capitalize()]
        return []

    def spell_location(self, name: str, origin: Origin) -> str | None:
        """Return the spelling of a Hong Kong, Taiwanese, Korean or Vietnamese place, or None."""
        if origin == "singaporean" or not (parts := self._spell(name, origin)):
            return None
        if origin == "korean":
            parts = [styles[1] for styles in map(syllables.spell_hangul, parts) if styles]
        is_one_word = origin in ("korean", "taiwanese")
        return ("" if is_one_word else " ").join(parts).title()

    def _spell(self, text: str, origin: Origin) -> list[str] | None:
        """Return a syllable for each character, in hangul if Korean, or None if one is unknown."""
        if origin in ("taiwanese", "singaporean"):
            pinyin = [self._romanizer.romanize_word(character).lower() for character in text]
            return (
                list(map(syllables.spell_wade_giles, pinyin)) if origin == "taiwanese" else pinyin
            )
        parts = [dict(self._readings.get(character)).get(origin, "") for character in text]
        return parts if all(parts) else None

    def _spell_given_name(self, given_name: str, origin: Origin) -> str | None:
        if (parts := self._spell(given_name, origin)) is None:
            return None
        if origin in ("vietnamese", "singaporean"):
            return " ".join(parts).title()
        return "-".join(parts).capitalize()

    def _spell_korean(
        self, surnames: Sequence[str], given_name: str, is_north_korean: bool
    ) -> Iterator[tuple[str, float]]:
        if (hangul := self._spell(given_name, "korean")) is None:
            return
        styles = [spellings for spellings in map(syllables.spell_hangul, hangul) if spellings]
        northern = next((s for s in surnames if s in _NORTH_KOREAN_SURNAMES), surnames[0])
        for style, weight in enumerate(_KOREAN_STYLE_WEIGHTS[is_north_korean]):
            parts = [spellings[style] for spellings in styles]
            if style == 2:
                yield " ".join([northern, *parts]).title(), weight
            else:
                for rank, surname in enumerate(
                    s for s in surnames if s != northern or s == surnames[0]
                ):
                    text = f"{surname} {'-'.join(parts).capitalize()}".strip()
                    yield text, weight * _SURNAME_RANK_DECAY**rank
