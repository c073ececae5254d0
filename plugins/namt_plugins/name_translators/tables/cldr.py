"""Countries and cities from Unicode CLDR, as Babel ships it."""

from collections.abc import Iterator

from babel import Locale, UnknownLocaleError

from namt_core.name_table import strip_qualifier
from namt_toolkit.names.list_files import ListedName

_UNKNOWN_CODES = ("ZZ", "Etc/Unknown")
_COUNT = 2.0
"""CLDR names are standardized, so each outweighs a row of a dictionary."""
_VARIANTS = {"zh": ("zh_Hant_TW", "zh_Hant_HK")}
"""Locales whose forms of foreign names also occur in text of the language."""
_VARIANT_COUNT = 1.0


def extract_locations(source: str, target: str) -> Iterator[tuple[ListedName, float]]:
    """Yield (location name, count) for two language codes; nothing if CLDR lacks either."""
    try:
        source_locale, target_locale = (Locale.parse(c.replace("-", "_")) for c in (source, target))
    except (UnknownLocaleError, ValueError):
        return
    targets = _get_location_names(target_locale)
    variants = [(Locale.parse(code), _VARIANT_COUNT) for code in _VARIANTS.get(source, ())]
    for locale, count in [(source_locale, _COUNT), *variants]:
        for code, name in _get_location_names(locale).items():
            # CLDR omits a city whose name equals that in its time zone identifier.
            default = code.rpartition("/")[2].replace("_", " ") if "/" in code else None
            if code not in _UNKNOWN_CODES and (translation := targets.get(code, default)):
                text = strip_qualifier(translation).replace(" & ", " and ")
                yield ListedName(strip_qualifier(name), text, "LOC"), count


def _get_location_names(locale: Locale) -> dict[str, str]:
    cities = {zone: names["city"] for zone, names in locale.time_zones.items() if "city" in names}
    return {**locale.territories, **cities}
