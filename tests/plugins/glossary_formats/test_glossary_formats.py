import csv
import datetime
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from namt_core import Glossary, NamtError
from namt_core.glossary_entries import Entry
from namt_toolkit.formats import safe_zip
from namt_toolkit.glossaries.files import write_glossary

ZH_EN = ("zh", "en")
ENTRIES = [
    Entry("北京大学", "Peking University", "ORG", 0, ("a; b", "c"), ("Beida",), "PKU", 'a, "b"'),
    Entry("等号", "=SUM(A1)", None, note="@home"),
    Entry("+86区号", "'-x <b>&amp;", "LOC"),
]
TBX_2 = """<?xml version="1.0"?>
<!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">
<martif type="TBX"><text><body>
<termEntry>
  <descripGrp><descrip type="definition">A university</descrip></descripGrp>
  <langSet xml:lang="de"><tig><term>Peking-Universität</term></tig></langSet>
  <langSet xml:lang="en-US">
    <tig><term>Beijing University</term>
      <termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
    <ntig><termGrp><term>PKU</term><termNote type="termType">acronym</termNote></termGrp></ntig>
    <tig><term>Peking <hi>University</hi></term></tig>
  </langSet>
  <langSet xml:lang="ZH-CN">
    <tig><term>北京大学</term></tig>
    <tig><term>北大</term><termNote type="termType">shortForm</termNote></tig>
  </langSet>
</termEntry>
<termEntry><langSet xml:lang="zh"><tig><term>未译</term></tig></langSet></termEntry>
</body></text></martif>"""
TBX_3 = (
    TBX_2.replace("<martif", '<tbx xmlns="urn:iso:std:iso:30042:ed-2"')
    .replace("martif", "tbx")
    .replace("termEntry", "conceptEntry")
    .replace("langSet", "langSec")
    .replace("ntig>", "tig>")
    .replace("tig>", "termSec>")
)


def read_entries(path, languages=ZH_EN):
    entries = Glossary.read(path, languages=languages).entries
    return [entry._replace(row=0, origin="") for entry in entries]


def save_workbook(path, **rows_by_title):
    workbook = openpyxl.Workbook()
    for title, rows in rows_by_title.items():
        sheet = workbook.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


@pytest.mark.parametrize("extension", ["csv", "tsv", "csv.gz", "xlsx", "tbx"])
def test_write_glossary_reads_back_to_same_entries(tmp_path, extension):
    path = tmp_path / f"terms.{extension}"
    write_glossary(path, ENTRIES, ZH_EN, extra_columns={"count": [3, 2, 1], "alternatives": "xyz"})
    assert read_entries(path) == ENTRIES


TERMS = st.text("=+-@'\",;|\\ a华#", min_size=1, max_size=6).map(str.strip).filter(bool)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(source=TERMS, target=TERMS, forms=st.lists(TERMS, max_size=3, unique=True).map(tuple))
def test_write_csv_with_any_text_has_no_formula_and_reads_back(
    tmp_path_factory, source, target, forms
):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    source, target = source + "名", target.replace("华", "é") + "a"  # Scripts set the direction.
    entries = [Entry(source, target, None, 0, forms, forms, "".join(forms[:1]), target)]
    write_glossary(path, entries, ZH_EN)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    assert read_entries(path) == entries


def test_write_xlsx_stores_formula_as_text(tmp_path):
    write_glossary(tmp_path / "terms.xlsx", ENTRIES, ZH_EN)
    cell = openpyxl.load_workbook(tmp_path / "terms.xlsx").active["B3"]
    assert (cell.value, cell.data_type) == ("=SUM(A1)", "s")


def test_write_deepl_has_language_codes_and_no_formula(tmp_path):
    write_glossary(tmp_path / "terms.csv", [*ENTRIES, Entry("微信", "")], ("zh-TW", "en"), "deepl")
    assert (tmp_path / "terms.csv").read_text("utf-8") == (
        '"北京大学","Peking University","ZH","EN"\n"微信","微信","ZH","EN"\n'
    )


def test_read_xlsx_uses_visible_sheets_with_terms_in_order(tmp_path):
    path = save_workbook(
        tmp_path / "terms.XLSX",
        readme=[["Ask Ann before editing"], ["Version", 2]],
        hidden=[["中文", "英文"], ["华为", "Wahway"]],
        firms=[["Client terms"], [], [None, "No.", "English", "中文"], [None, 1, "Huawei", "华为"]],
        other=[["中文", "英文"], ["华为", "HW"], ["三六零", 360]],
    )
    assert [entry[:2] for entry in read_entries(path)] == [("华为", "Huawei"), ("三六零", "360")]


def test_read_xlsx_with_uncalculated_formula_raises(tmp_path):
    with pytest.raises(NamtError, match="formula in cell B1"):
        read_entries(save_workbook(tmp_path / "terms.xlsx", terms=[["华为", "=C1"]]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', "entity 'e'"),
        ("x" * 2000, "expands to"),
        ("<a/>", "not a valid XLSX"),
    ],
)
def test_read_xlsx_with_bad_archive_raises(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(safe_zip, "MAX_UNCOMPRESSED_BYTES", 1000)
    with ZipFile(tmp_path / "terms.xlsx", "w", ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", content)
    with pytest.raises(NamtError, match=rf"terms\.xlsx.*{message}"):
        read_entries(tmp_path / "terms.xlsx")


@pytest.mark.parametrize("text", [TBX_2, TBX_3], ids=["version 2", "version 3"])
def test_read_tbx_classifies_terms_in_each_direction(tmp_path, text):
    path = tmp_path / "terms.tbx"
    path.write_text(text, "utf-16")
    entry, short = read_entries(path)
    assert entry == Entry(
        "北京大学", "Peking University", None, 0, (), ("Beijing University",), "PKU", "A university"
    )
    assert short[:2] == ("北大", "PKU")
    assert read_entries(path, None) == [entry, short]
    assert {entry.source: entry.target for entry in read_entries(path, ("en", "zh"))} == {
        "Peking University": "北京大学",
        "Beijing University": "北京大学",
        "PKU": "北大",
    }
    with pytest.raises(NamtError, match=r"has terms in de, en, zh.*'sw'"):
        read_entries(path, ("sw", "en"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tbx", '<!DOCTYPE martif [<!ENTITY e "x">]><martif>&e;</martif>', "entity 'e'"),
        ("a.tbx", "<martif>\n<text>", "line 2.*malformed"),
        ("a.tbx", "<tmx/>", "not TBX"),
        ("a.xml", TBX_2, "extension .tbx"),
        ("a.xlsx", "华为,Huawei", "not in the format of its extension"),
        ("a.xls", "", "XLS format"),
    ],
)
def test_read_file_in_wrong_format_raises(tmp_path, name, text, message):
    (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(NamtError, match=rf"{name}.*{message}"):
        read_entries(tmp_path / name)


def test_tbx_with_capitalized_status_field_reads_the_forbidden_term(tmp_path):
    path = tmp_path / "terms.tbx"
    path.write_text(TBX_2.replace("administrativeStatus", "Status"), "utf-8")
    assert read_entries(path)[0].forbidden == ("Beijing University",)


def test_xlsx_with_term_converted_to_date_is_rejected(tmp_path):
    rows = [["华为", "Huawei"], ["九一一", datetime.date(2020, 9, 11)]]
    with pytest.raises(NamtError, match=r"line 2: .* date"):
        read_entries(save_workbook(tmp_path / "terms.xlsx", terms=rows))


@pytest.mark.parametrize("languages", [ZH_EN, ("en", "zh")])
def test_csv_with_placeholder_targets_skips_their_rows(tmp_path, languages):
    path = tmp_path / "terms.csv"
    rows = "中文,英文\n华为,Huawei\n无,none\n不适用,N/A\n阿里,TBD\n百度,待定\n小米,-\n"
    path.write_text(rows, "utf-8")
    terms = [entry[languages.index("zh")] for entry in read_entries(path, languages)]
    assert terms == ["华为", "无", "不适用"]
