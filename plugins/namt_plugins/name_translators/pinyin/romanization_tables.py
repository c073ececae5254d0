"""Builds the tables of the `romanization` name translator."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

from opencc import OpenCC

from namt_core.errors import NamtError
from namt_core.lines import iter_lines
from namt_core.sorted_rows import SortedRows
from namt_core.training_data import TrainingData
from namt_plugins.name_translators.pinyin import RomanizationSettings, syllables
from namt_plugins.name_translators.pinyin.japanese_names import build_japanese_table
from namt_plugins.name_translators.pinyin.spelling import iter_default_readings
from namt_toolkit.formats.cedict import read_entries
from namt_toolkit.formats.package_tables import read_table
from namt_toolkit.garbage_collection import defer_garbage_collection
from namt_toolkit.names import packages
from namt_toolkit.names.list_files import read_noted_names

_READING_COLUMNS = {"cantonese": 3, "korean": 4, "vietnamese": 8}
_SPELLERS: dict[str, Callable[[str], str]] = {
    "cantonese": syllables.spell_jyutping,
    "korean": lambda hangul: hangul[0],
    "vietnamese": lambda reading: syllables.strip_diacritics(reading).lower(),
}
_MIN_PHONETIC_COUNT = 2


@defer_garbage_collection()
def build_tables(settings: RomanizationSettings, data: TrainingData, directory: Path) -> None:
    """Write the character readings, the Japanese names and the transliteration characters."""
    normalize = data.model.source_tokenizer.normalize
    pinyin = dict(iter_default_readings())
    SortedRows(pinyin.items()).save(directory / "pinyin.tsv")

    readings: dict[tuple[str, str], str] = {}
    # A simplified character is read as the traditional one that it replaces, unless it is one too.
    for character, origin, reading in sorted(
        _iter_readings(settings, pinyin), key=lambda row: normalize(row[0]) != row[0]
    ):
        readings.setdefault((normalize(character), origin), _SPELLERS[origin](reading))
    SortedRows((*key, text) for key, text in readings.items()).save(directory / "readings.tsv")

    to_traditional, to_japanese = OpenCC("jp2t").convert, OpenCC("t2jp").convert

    @cache
    def simplify(character: str) -> str:
        """Return the Chinese form. OpenCC converts 郎 to the variant 郞, which Chinese lacks."""
        forms = [normalize(convert(character)) for convert in (to_traditional, to_japanese)]
        return next((form for form in forms if form.encode("gb2312", "ignore")), forms[0])

    names = [read_noted_names(file.path) for file in settings.japanese_names]
    if "jamdict-data" in settings.packages:
        names.append(packages.iter_jmnedict_names())
    simplify_name = lru_cache(maxsize=1)(lambda text: "".join(map(simplify, text)))
    table = build_japanese_table(chain.from_iterable(names), simplify_name)
    SortedRows(table).save(directory / "japanese.tsv")

    phonetic = Counter("".join(entry.source for entry in read_entries() if "·" in entry.source))
    SortedRows(row for row in phonetic.items() if row[1] >= _MIN_PHONETIC_COUNT).save(
        directory / "phonetic.tsv"
    )


def _iter_readings(
    settings: RomanizationSettings, pinyin: dict[str, str]
) -> Iterator[tuple[str, ...]]:
    """Yield (character, origin, reading), the most common reading first."""
    for origin, row in read_table(__package__, "name_readings.tsv"):
        yield from ((entry[0], origin, entry[2:]) for entry in row.split())
    if "jamdict-data" in settings.packages:
        yield from packages.iter_character_readings()
    if "ToJyutping" in settings.packages:
        packages.require_package("ToJyutping")
        for character in pinyin:
            if reading := packages.get_jyutping(character):
                yield character, "cantonese", reading
    for file in settings.readings:
        for number, line in enumerate(iter_lines(file.path), 1):
            cells = line.split("\t")
            if line.strip() and len(cells) <= max(_READING_COLUMNS.values()):
                raise NamtError(f"{file}, line {number}: expected 9 tab-separated columns.")
            for origin, column in _READING_COLUMNS.items() if line.strip() else ():
                yield from ((cells[0], origin, reading) for reading in cells[column].split()[:1])
