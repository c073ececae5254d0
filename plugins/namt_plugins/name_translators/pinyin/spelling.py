"""Pinyin orthography for names: no tones, one word per given name, and apostrophes as in Xi'an."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from namt_toolkit.formats.package_tables import read_table

_ANONYMOUS = "某"
_TITLES = {"先生": "Mr.", "女士": "Ms.", "小姐": "Miss", "太太": "Mrs.", "医生": "Dr."}
_TITLES |= {"博士": "Dr.", "教授": "Professor", "师傅": "Mr.", "阿姨": "Aunt", "警官": "Officer"}
MAX_NAME_LENGTH = 40
"""A longer span is not romanized as a name."""
_FAMILIAR = {"老": "Lao", "小": "Xiao", "阿": "A"}


class Person(NamedTuple):
    """A parsed Chinese person name."""

    surnames: tuple[str, ...]
    """Two if a married woman's surname is preceded by her husband's."""
    given_name: str


def iter_default_readings() -> Iterator[tuple[str, str]]:
    """Yield each character's most common reading. This takes seconds, so models store it."""
    from pypinyin.contrib.tone_convert import to_normal
    from pypinyin.pinyin_dict import pinyin_dict

    remove_tone = cache(partial(to_normal, v_to_u=True))
    for code, readings in pinyin_dict.items():
        yield chr(code), remove_tone(readings.partition(",")[0])


def load_readings(path: Path) -> dict[str, str]:
    """Read a `SortedRows` file of `iter_default_readings`, without creating a list for each row."""
    fields = path.read_bytes().decode().replace("\n", "\t").split("\t")
    return dict(zip(fields[:-1:2], fields[1::2], strict=True))


class Romanizer:
    """Romanizes names with `default_readings` and packaged exceptions. ü is written `umlaut`."""

    def __init__(self, default_readings: Mapping[str, str], umlaut: str = "ü") -> None:
        exceptions: dict[str, dict[str, str]] = {"surname": {}, "name": {}, "word": {}}
        for context, entries in read_table("namt_plugins.name_translators.pinyin", "readings.tsv"):
            exceptions[context] |= dict(entry.split("=") for entry in entries.split())
        self._readings = {**default_readings, **exceptions["name"]}
        self._surname_readings = exceptions["surname"]
        self._word_readings = exceptions["word"]
        self._umlaut = umlaut
        self.surnames = {
            surname: rank
            for rank, row in read_table("namt_plugins.name_translators.pinyin", "surnames.tsv")
            for surname in row.split()
        }

    def can_read(self, text: str) -> bool:
        """Return whether `text` is non-empty and every character has a reading."""
        return bool(text) and all(character in self._readings for character in text)

    def romanize_word(self, text: str, following: str = "") -> str:
        """Romanize `text` as one word. `following` can determine its reading, as 县 does for 单."""
        exceptions = self._word_readings.get(text) or self._word_readings.get(text + following)
        syllables = exceptions.split("-") if exceptions else [self._readings[c] for c in text]
        return self._join_syllables(syllables[: len(text)])

    def parse_person(self, name: str) -> Person | None:
        """Parse `name` as a surname and at most two more characters, or return None."""
        for length in (4, 2, 1):
            if name[:length] in self.surnames and length <= len(name) <= length + 2:
                return Person((name[:length],), name[length:])
        if len(name) == 4 and all(self.surnames.get(c) == "common" for c in name[:2]):
            return Person((name[0], name[1]), name[2:])
        return None

    def romanize_person(self, person: Person) -> str:
        """Romanize a person name, surname first."""
        words = [self._romanize_surname(surname) for surname in person.surnames]
        # News reports anonymize a person as 王某 or 王某某, "a certain Wang".
        if given_name := "" if _ANONYMOUS in person.given_name else person.given_name:
            words.append(
                self._join_syllables([self._readings[character] for character in given_name])
            )
        return " ".join(words)

    def romanize_titled_name(self, name: str) -> str | None:
        """Romanize a form such as 老王 (Lao Wang) or 王先生 (Mr. Wang), or return None."""
        if name[-2:] in _TITLES and (person := self.parse_person(name[:-2])):
            return f"{_TITLES[name[-2:]]} {self.romanize_person(person)}"
        if name[0] in _FAMILIAR and self.surnames.get(name[1:]) == "common":
            return f"{_FAMILIAR[name[0]]} {self._romanize_surname(name[1:])}"
        return None

    def _romanize_surname(self, surname: str) -> str:
        exceptions = self._surname_readings.get(surname)
        return (
            self._join_syllables(exceptions.split("-"))
            if exceptions
            else self.romanize_word(surname)
        )

    def _join_syllables(self, syllables: Sequence[str]) -> str:
        first, *rest = syllables
        word = first + "".join(f"'{s}" if s[0] in "aeo" else s for s in rest)
        return word.replace("ü", self._umlaut).capitalize()
