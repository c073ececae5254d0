import polib
import pytest

from namt_core import NamtError
from namt_toolkit.documents.translation import translate_contents
from support.documents import correct, parse, translate, translate_to_bytes

CATALOG = r"""msgid ""
msgstr "Content-Type: text/plain; charset=CHARSET\n"

msgid "北京"
msgstr "Peking"

#. 北京
#: main.c:1
msgctxt "menu"
msgid "北京"
msgstr ""

#, c-format
msgid "文件"
msgid_plural "%d文件\n"
msgstr[0] ""

#, fuzzy
msgid "你好"
msgstr "hi"

#~ msgid "再见"
#~ msgstr ""
"""


def test_po_translation_fills_only_empty_entries_and_marks_them_fuzzy():
    catalog = polib.pofile(translate(CATALOG, "po"))
    assert [(entry.msgstr, entry.fuzzy) for entry in catalog] == [
        ("Peking", False),
        ("Beijing", True),
        ("", True),
        ("hi", True),
        ("", False),
    ]
    assert (catalog[1].msgid, catalog[1].msgctxt, catalog[1].comment) == ("北京", "menu", "北京")
    assert catalog[2].msgstr_plural == {0: "file", 1: "%dfile\n"}
    assert catalog.metadata["Language"] == "en"
    assert catalog.metadata["Plural-Forms"].startswith("nplurals=2")


def test_po_segments_have_contexts_plural_forms_and_lines():
    segments = parse(CATALOG, "po").segments
    assert [segment.id for segment in segments] == ["1", "2 (menu)", "3[0]", "3[1]", "4"]
    assert segments[0].line == 4


def test_po_with_percent_sign_in_a_format_string_doubles_it():
    translated = translate('msgid "%s五成 %%"\nmsgstr ""', "po", {"五成": " 50% of"})
    assert 'msgstr "%s 50%% of %%"' in translated


def test_po_with_swapped_positional_arguments_restores_their_order():
    document = parse('msgid "%s甲%d"\nmsgstr ""', "po")
    [target] = translate_contents(
        [document.segments[0].source],
        lambda lines: ["x" if line == "甲" else "x".join(line.split("甲")[::-1]) for line in lines],
    )
    assert 'msgstr "%s x %d"' in document.serialize({0: target}, is_translation=True).decode()


def test_po_with_numeric_escapes_keeps_them():
    translated = translate('msgid "北京\\033\\\\0\u2028"\nmsgstr ""', "po")
    assert 'msgid "北京\\033\\\\0\u2028"\nmsgstr "Beijing\\033\\\\0\u2028"' in translated


def test_po_in_declared_encoding_is_written_as_utf8():
    translated = translate_to_bytes(CATALOG.replace("CHARSET", "GBK").encode("gbk"), "po")
    assert translated.decode() == translate(CATALOG, "po")


def test_po_correction_adds_no_fuzzy_flag():
    entry = polib.pofile(correct(CATALOG, "po", "Peking", "Beijing").decode())[0]
    assert (entry.msgstr, entry.fuzzy) == ("Beijing", False)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('msgid "北京"\nmsgstr "Bei\n', "line 2: the PO syntax"),
        ('\nmsgstr ""\n', "line 2: the PO syntax"),
        (CATALOG.replace("Content-Type: text/plain; charset=CHARSET", "Language: fr"), "'fr'"),
    ],
)
def test_po_that_is_unsuitable_names_the_cause(source, message):
    with pytest.raises(NamtError, match=message):
        parse(source, "po")
