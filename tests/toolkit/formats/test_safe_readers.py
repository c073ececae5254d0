from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from namt_core import NamtError
from namt_toolkit.formats import safe_zip
from namt_toolkit.formats.safe_xml import iter_xml_elements, parse_xml


def read_streaming(data, name):
    return list(iter_xml_elements(BytesIO(data), "a", name))


@pytest.mark.parametrize("read", [parse_xml, read_streaming])
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'<!DOCTYPE a [<!ENTITY e "x"><!ENTITY f "&e;&e;">]><a>&f;</a>', "the XML entity 'e'"),
        (b"<a>\n<b></a>", "input, line 2"),
        (b"", "input, line 1"),
    ],
)
def test_xml_readers_with_invalid_xml_name_the_cause(read, data, message):
    with pytest.raises(NamtError, match=message):
        read(data, "input")


def test_parse_xml_with_external_doctype_does_not_need_it():
    assert parse_xml(b'<!DOCTYPE a SYSTEM "absent.dtd"><a>x</a>', "input").text == "x"


def test_read_zip_members_over_the_limit_raises(monkeypatch):
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        archive.writestr("a", b"x" * 2000)
    assert safe_zip.read_zip_members(buffer.getvalue(), "input") == {"a": b"x" * 2000}
    with pytest.raises(NamtError, match="input is damaged"):
        safe_zip.read_zip_members(buffer.getvalue()[:-30], "input")
    monkeypatch.setattr(safe_zip, "MAX_UNCOMPRESSED_BYTES", 1000)
    with pytest.raises(NamtError, match="expands to 2,000 bytes"):
        safe_zip.read_zip_members(buffer.getvalue(), "input")
