"""Romanization of names in Chinese characters: pinyin, and the spellings of other origins."""

from typing import Literal

from pydantic import Field

from namt_core.config.fields import InputFile
from namt_core.contracts import NameTranslator
from namt_core.plugin import Registrar, Settings, hookimpl


class PinyinSettings(Settings):
    """Settings of the `pinyin` name translator."""

    runtime_only = frozenset({"umlaut"})

    umlaut: Literal["ü", "yu", "u", "v"] = "ü"
    """How ü is written: Lü by the standard, and Lyu in passports."""


class RomanizationSettings(Settings):
    """Settings of the `romanization` name translator."""

    packages: list[Literal["jamdict-data", "ToJyutping"]] = Field(default_factory=list)
    """Installed data: JMnedict with Korean and Vietnamese readings, and Cantonese readings."""
    japanese_names: list[InputFile] = Field(default_factory=list)
    """TSV files of source, reading, type and JMnedict's kind: s, g, m, f, h or p."""
    readings: list[InputFile] = Field(default_factory=list)
    """TSV files with a character in column 1, Jyutping in 4, hangul in 5 and Vietnamese in 9."""


@hookimpl
def namt_register_name_translators(register: Registrar[NameTranslator]) -> None:
    register(
        "pinyin",
        "namt_plugins.name_translators.pinyin.translator:PinyinTranslator",
        "Pinyin for the names that a classifier identifies as Chinese.",
        PinyinSettings,
        trains_on=["text", "names"],
    )
    register(
        "romanization",
        "namt_plugins.name_translators.pinyin.romanization:OriginRomanizer",
        "Classifies a name's origin in its document, and spells Japanese, Korean and other names.",
        RomanizationSettings,
        trains_on=[],
        version=2,
    )
