"""Parses untrusted XML, without entity expansion, external files or network access."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from lxml import etree

from namt_core.errors import NamtError

Element = Any
"""An `lxml` element."""

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"

_PARSER_OPTIONS = {"resolve_entities": False, "no_network": True, "load_dtd": False}


def parse_xml(data: bytes, name: str) -> Element:
    """Return the root element of `data`, which declares its own encoding.

    Raises:
        NamtError: The XML is malformed or declares entities. The message names `name`.
    """
    with _report_syntax_errors(name):
        root = etree.fromstring(data, etree.XMLParser(strip_cdata=False, **_PARSER_OPTIONS))
    _reject_entities(root, name)
    return root


def iter_xml_elements(stream: IO[bytes], local_name: str, name: str) -> Iterator[Element]:
    """Yield each element called `local_name` in constant memory. Raise as `parse_xml` does.

    An element is valid only until the next one is requested.
    """
    with _report_syntax_errors(name):
        for _, element in etree.iterparse(stream, tag=f"{{*}}{local_name}", **_PARSER_OPTIONS):
            _reject_entities(element, name)
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def serialize_xml(root: Element) -> bytes:
    """Return the document of `root` in UTF-8, with its doctype and top-level comments."""
    tree = root.getroottree()
    standalone = tree.docinfo.standalone or None
    return etree.tostring(tree, encoding="UTF-8", xml_declaration=True, standalone=standalone)


def get_local_name(element: Element) -> str:
    """Return the tag of `element` without its namespace, or "" for a comment or an instruction."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _reject_entities(element: Element, name: str) -> None:
    dtd = element.getroottree().docinfo.internalDTD
    if dtd is not None and (entity := next(dtd.iterentities(), None)) is not None:
        raise NamtError(
            f"{name} declares the XML entity '{entity.name}', and namt expands no entities. "
            "Replace each use with its text, and remove the declarations."
        )


@contextmanager
def _report_syntax_errors(name: str) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        raise NamtError(
            f"{name}, line {error.lineno or 1}: the XML is malformed or exceeds a limit: "
            f"{error.msg}. Correct the file, or export it again."
        ) from error
