"""Writes TBX-Basic in version 2 of TBX, which CAT tools import most widely."""

import re
from collections.abc import Sequence

from lxml import etree

from namt_core.glossary_entries import Entry, LanguagePair
from namt_toolkit.formats.safe_xml import XML_LANG, Element

_DOCTYPE = '<!DOCTYPE martif SYSTEM "TBXBasiccoreStructV02.dtd">'
_NON_XML_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def serialize_tbx(entries: Sequence[Entry], languages: LanguagePair) -> bytes:
    """Return a document with one concept for each of `entries`."""
    root = etree.Element("martif", {"type": "TBX-Basic", XML_LANG: languages[0]})
    description = _add_child(_add_child(root, "martifHeader"), "fileDesc")
    _add_child(_add_child(description, "sourceDesc"), "p", "Exported by namt")
    body = _add_child(_add_child(root, "text"), "body")
    for number, entry in enumerate(entries, 1):
        concept = _add_child(body, "termEntry", id=f"c{number}")
        if entry.type:
            _add_child(concept, "descrip", entry.type, type="subjectField")
        if entry.note:
            _add_child(concept, "note", entry.note)
        source, target = (_add_child(concept, "langSet", **{XML_LANG: code}) for code in languages)
        _add_term(source, entry.source, "preferred")
        _add_term(target, entry.target or entry.source, "preferred")
        if entry.short_form:
            group = _add_term(target, entry.short_form, "admitted")
            _add_child(group, "termNote", "shortForm", type="termType")
        for status, forms in (("admitted", entry.variants), ("deprecated", entry.forbidden)):
            for form in forms:
                _add_term(target, form, status)
    return etree.tostring(
        root, encoding="UTF-8", xml_declaration=True, doctype=_DOCTYPE, pretty_print=True
    )


def _add_child(parent: Element, tag: str, text: str = "", /, **attributes: str) -> Element:
    child = etree.SubElement(parent, tag, attributes)
    child.text = _NON_XML_CHARACTERS.sub("", text) or None
    return child


def _add_term(section: Element, text: str, status: str) -> Element:
    group = _add_child(section, "tig")
    _add_child(group, "term", text)
    _add_child(group, "termNote", f"{status}Term-admn-sts", type="administrativeStatus")
    return group
