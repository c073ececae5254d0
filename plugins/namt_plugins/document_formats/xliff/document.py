"""The `DocumentFormat` of XLIFF 1.2 and 2.0."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import NamedTuple

from namt_core.contracts.document_format import Content, DocumentOptions, Segment
from namt_core.errors import NamtError
from namt_toolkit.documents.content import to_plain_text
from namt_toolkit.documents.languages import require_language
from namt_toolkit.documents.xml_content import (
    insert_after,
    read_content,
    read_translation,
    write_content,
)
from namt_toolkit.formats.safe_xml import (
    XML_SPACE,
    Element,
    get_local_name,
    parse_xml,
    serialize_xml,
)

_UNTRANSLATED_STATES = {None, "new", "needs-translation", "initial"}
# The values of Trados, memoQ and Phrase.
_CONFIRMED_STATUSES = {"Translated", "ApprovedTranslation", "ApprovedSignOff", "1"}
_CONFIRMED_STATUSES |= {"ManuallyConfirmed", "Reviewer1Confirmed", "Proofread"}
_SENTENCES = ".//{*}mrk[@mtype='seg']"


class _Location(NamedTuple):
    """`parent` is a `trans-unit` or a `segment`. `sentence` is a `mrk` of its `seg-source`."""

    parent: Element
    sentence: Element | None = None
    target_sentences: dict[str, Element] | None = None
    """The `mrk` elements of the target by `mid`. The sentences of a unit share it."""
    definition: Element | None = None
    """The `sdl:seg` in which Trados records the status of `sentence`."""


class XliffDocument:
    """A bilingual file. Locked units and those with translate="no" have no segment."""

    is_bilingual = True

    def __init__(self, data: bytes, options: DocumentOptions) -> None:
        self._root, self._language = parse_xml(data, options.name), options.target_language
        if get_local_name(self._root) != "xliff":
            raise NamtError(f"{options.name} has no <xliff> root element. Check its format.")
        self._is_version_2 = self._root.get("version", "").startswith("2")
        source_key, self._target_key = (
            ("srcLang", "trgLang") if self._is_version_2 else ("source-language", "target-language")
        )
        self._headers = [self._root] if self._is_version_2 else self._root.findall("{*}file")
        languages = {source_key: options.source_language, self._target_key: self._language}
        for header in self._headers:
            for key, language in languages.items():
                require_language(header.get(key), language, key, options.name)
        self.segments: list[Segment] = []
        self._locations: list[_Location] = []
        for segment_id, location in self._iter_locations():
            source, line = location.parent.find("{*}source"), location.parent.sourceline
            if source is None:
                raise NamtError(
                    f"{options.name}, line {line}: the unit '{segment_id}' has no <source>. Add it."
                )
            content = read_content(source if location.sentence is None else location.sentence)
            target = self._read_target(location, content)
            self.segments.append(Segment(segment_id, content, target, line))
            self._locations.append(location)

    def serialize(self, targets: Mapping[int, Content], is_translation: bool) -> bytes:
        for index, content in targets.items():
            location = self._locations[index]
            write_content(_create_target(location), content)
            if is_translation:
                self._mark_for_review(location.parent)
        for header in self._headers if targets and is_translation else ():
            header.set(self._target_key, header.get(self._target_key) or self._language)
        return serialize_xml(self._root)

    def _iter_locations(self) -> Iterator[tuple[str, _Location]]:
        for unit in self._root.iter("{*}unit" if self._is_version_2 else "{*}trans-unit"):
            modes = (element.get("translate") for element in (unit, *unit.iterancestors()))
            if next(filter(None, modes), None) == "no" or _is_locked(unit):
                continue
            if self._is_version_2:
                parts = [
                    (child.get("id"), _Location(child)) for child in unit.findall("{*}segment")
                ]
            else:
                parts = _list_sentences(unit) or [(None, _Location(unit))]
            definitions = {seg.get("id"): seg for seg in unit.iterfind("{*}seg-defs/{*}seg")}
            for number, (part_id, location) in enumerate(parts, 1):
                suffix = f"/{part_id or number}" if len(parts) > 1 else ""
                if not _is_locked(definitions.get(part_id)):
                    yield (
                        unit.get("id", "") + suffix,
                        location._replace(definition=definitions.get(part_id)),
                    )

    def _read_target(self, location: _Location, source: Content) -> Content | None:
        """Return the existing translation. An unconfirmed copy of the source is none."""
        if (content := read_translation(_find_target(location))) is None:
            return None
        state_element = location.parent if self._is_version_2 else location.parent.find("{*}target")
        is_unconfirmed = (
            state_element.get("state") in _UNTRANSLATED_STATES
            and location.parent.get("approved") != "yes"
            and _CONFIRMED_STATUSES.isdisjoint(
                _get_tool_attribute(element, "conf", "status", "confirmed")
                for element in (location.parent, location.definition)
            )
        )
        is_copy = to_plain_text(content) == to_plain_text(source)
        return None if is_unconfirmed and is_copy else content

    def _mark_for_review(self, parent: Element) -> None:
        if self._is_version_2:
            parent.attrib.update({"state": "translated", "subState": "namt:mt-suggestion"})
            return
        state = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
        parent.find("{*}target").attrib.update(state)
        if parent.get("approved"):
            parent.set("approved", "no")


def _get_tool_attribute(element: Element | None, *names: str) -> str | None:
    """Return the first attribute that has one of `names` in any namespace."""
    attributes = () if element is None else element.items()
    return next((value for key, value in attributes if key.rpartition("}")[2] in names), None)


def _is_locked(element: Element | None) -> bool:
    return _get_tool_attribute(element, "locked") in ("true", "locked")


def _list_sentences(unit: Element) -> list[tuple[str | None, _Location]]:
    """Return the sentences of a segmented XLIFF 1.2 unit, unless its target is unsegmented."""
    target = unit.find("{*}target")
    if target is not None and target.find(_SENTENCES) is None and read_translation(target):
        return []
    marks = unit.findall("{*}seg-source/" + _SENTENCES)
    target_marks = [] if target is None else target.findall(_SENTENCES)
    target_sentences = {mark.get("mid"): mark for mark in target_marks}
    return [(mark.get("mid"), _Location(unit, mark, target_sentences)) for mark in marks]


def _find_target(location: _Location) -> Element | None:
    parent, sentence, target_sentences, _ = location
    if sentence is None or target_sentences is None:
        return parent.find("{*}target")
    return target_sentences.get(sentence.get("mid"))


def _create_target(location: _Location) -> Element:
    """Return the element for the translation at `location`, adding it if it is missing."""
    parent, sentence, target_sentences, _ = location
    source = list(parent.iterchildren("{*}source", "{*}seg-source"))[-1]
    if (target := parent.find("{*}target")) is None:
        attributes = {XML_SPACE: source.get(XML_SPACE)} if source.get(XML_SPACE) else {}
        target = parent.makeelement(
            parent.find("{*}source").tag.removesuffix("source") + "target", attributes
        )
        insert_after(source, target)
    if sentence is None or target_sentences is None:
        return target
    if not target_sentences:
        target.text, target[:] = source.text, map(deepcopy, source)
        for mark in target.findall(_SENTENCES):
            write_content(mark, ())
            target_sentences[mark.get("mid")] = mark
    if (mark := _find_target(location)) is None:
        mark = parent.makeelement(sentence.tag, sentence.attrib)
        target.append(mark)
    return mark
