"""The `DocumentFormat` of TMX."""

from collections.abc import Mapping

from namt_core.contracts.document_format import Content, DocumentOptions, Segment
from namt_core.errors import NamtError
from namt_toolkit.documents.tmx import MACHINE_TRANSLATION_ID, find_segment
from namt_toolkit.documents.xml_content import (
    insert_after,
    read_content,
    read_translation,
    write_content,
)
from namt_toolkit.formats.safe_xml import (
    XML_LANG,
    Element,
    get_local_name,
    parse_xml,
    serialize_xml,
)


class TmxDocument:
    """A translation memory, with a segment for each unit that has the source language."""

    is_bilingual = True

    def __init__(self, data: bytes, options: DocumentOptions) -> None:
        self._root, self._language = parse_xml(data, options.name), options.target_language
        if get_local_name(self._root) != "tmx":
            raise NamtError(f"{options.name} has no <tmx> root element. Check its format.")
        self.segments: list[Segment] = []
        self._elements: list[tuple[Element, Element | None]] = []
        units = list(self._root.iter("{*}tu"))
        for number, unit in enumerate(units, 1):
            if (source := find_segment(unit, options.source_language)) is not None:
                target = find_segment(unit, self._language)
                contents = read_content(source), read_translation(target)
                unit_id = unit.get("tuid") or str(number)
                self.segments.append(Segment(unit_id, *contents, unit.sourceline))
                self._elements.append((source, target))
        if units and not self.segments:
            raise NamtError(
                f"{options.name} has no unit in '{options.source_language}', the source language "
                "of the model. Use a model for the file's languages."
            )

    def serialize(self, targets: Mapping[int, Content], is_translation: bool) -> bytes:
        for index, content in targets.items():
            source, target = self._elements[index]
            if target is None:
                target = self._add_variant(source)
            write_content(target, content)
            if is_translation:
                target.getparent().set("changeid", MACHINE_TRANSLATION_ID)
        return serialize_xml(self._root)

    def _add_variant(self, source: Element) -> Element:
        """Add a target variant to the unit of the `seg` element `source`, and return its `seg`."""
        source_variant = source.getparent()
        attribute = XML_LANG if source_variant.get(XML_LANG) else "lang"
        variant = source.makeelement(source_variant.tag, {attribute: self._language})
        variant.append(source.makeelement(source.tag))
        insert_after(source_variant.getparent().findall("{*}tuv")[-1], variant)
        return variant[0]
