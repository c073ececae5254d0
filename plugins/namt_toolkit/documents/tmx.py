"""Reads the translation units of TMX files."""

from collections.abc import Iterator
from pathlib import Path

from namt_core.contracts.document_format import Content
from namt_core.errors import NamtError
from namt_toolkit.documents.content import to_plain_text
from namt_toolkit.documents.languages import get_base_language, is_same_language
from namt_toolkit.documents.reading import open_binary
from namt_toolkit.documents.xml_content import read_content
from namt_toolkit.formats.safe_xml import XML_LANG, Element, iter_xml_elements

MACHINE_TRANSLATION_ID = "MT!"
"""The `creationid` or `changeid` by which CAT tools recognize machine translation."""


def get_variant_language(variant: Element) -> str:
    """Return the language code of a `tuv` element. TMX 1.1 has `lang` for `xml:lang`."""
    return variant.get(XML_LANG) or variant.get("lang") or ""


def find_segment(unit: Element, language: str) -> Element | None:
    """Return the `seg` element of the first variant of `unit` in `language`, or None."""
    for variant in unit.iterchildren("{*}tuv"):
        if is_same_language(get_variant_language(variant), language):
            return variant.find("{*}seg")
    return None


def iter_tmx_pairs(path: Path, languages: tuple[str, str]) -> Iterator[tuple[str, str]]:
    """Yield the source and target text of each unit that has both `languages`.

    The file may be compressed, and is read in constant memory. Inline markup is removed, and units
    that are marked as unedited machine translation are skipped.

    Raises:
        NamtError: The file is malformed, or has no such unit.
    """
    found_languages: set[str] = set()
    is_empty = True
    for unit in _iter_units(path):
        source, target = (find_segment(unit, language) for language in languages)
        if source is None or target is None:
            found_languages.update(map(get_variant_language, unit.iterchildren("{*}tuv")))
        elif not _is_machine_translation(target.getparent()):
            is_empty = False
            yield _to_line(read_content(source)), _to_line(read_content(target))
    if is_empty:
        raise NamtError(
            f"{path} has no human translation from {languages[0]} to {languages[1]}. Other units "
            f"have the languages: {', '.join(sorted(found_languages)) or 'none'}. "
            "Check the file and the language codes."
        )


def infer_tmx_languages(path: Path) -> tuple[str, str] | None:
    """Return the source and target language of the first unit, if it has two and a `srclang`."""
    for unit in _iter_units(path):
        header = unit.getroottree().find("{*}header")
        declared = unit.get("srclang") or ("" if header is None else header.get("srclang", ""))
        source = get_base_language(declared)
        codes = {get_base_language(get_variant_language(v)) for v in unit.iterchildren("{*}tuv")}
        return (source, min(codes - {source})) if len(codes) == 2 and source in codes else None
    return None


def _iter_units(path: Path) -> Iterator[Element]:
    with open_binary(path) as stream:
        yield from iter_xml_elements(stream, "tu", str(path))


def _is_machine_translation(variant: Element) -> bool:
    return variant.get("changeid", variant.get("creationid")) == MACHINE_TRANSLATION_ID


def _to_line(content: Content) -> str:
    return " ".join(to_plain_text(content).split())
