from io import BytesIO
from zipfile import ZipFile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from namt_core import NamtError
from support.documents import correct, list_sources, parse, translate_to_bytes


def save_document(document):
    document.save(buffer := BytesIO())
    return buffer.getvalue()


def build_document(paragraph_xml):
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{paragraph_xml}</w:p>"))
    return save_document(document)


def build_run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t xml:space='preserve'>{text}</w:t></w:r>"


def read_paragraph(data):
    return docx.Document(BytesIO(data)).paragraphs[0]


def test_docx_translation_keeps_styles_tables_headers_and_comments():
    document = docx.Document()
    paragraph = document.add_paragraph("你好你好", style="Heading 1")
    paragraph.add_run("北京").bold = True
    paragraph.add_run("\t＜b＞")
    document.add_comment(paragraph.runs[1], "北京")
    document.add_table(1, 1).cell(0, 0).text = "文件"
    document.sections[0].header.paragraphs[0].text = "再见"
    translated = docx.Document(BytesIO(translate_to_bytes(save_document(document), "docx")))
    paragraph = translated.paragraphs[0]
    assert (paragraph.text, paragraph.style.name) == ("hellohelloBeijing\t<b>", "Heading 1")
    assert [run.text for run in paragraph.runs if run.bold] == ["Beijing"]
    assert translated.tables[0].cell(0, 0).text == "file"
    assert translated.sections[0].header.paragraphs[0].text == "goodbye"
    assert [comment.text for comment in translated.comments] == ["北京"]
    assert "commentRangeEnd" in paragraph._p.xml


def test_docx_with_runs_split_by_proofing_has_no_markup():
    runs = build_run("北", "<w:rFonts w:hint='eastAsia'/>") + "<w:proofErr/>" + build_run("京")
    assert parse(build_document(runs), "docx").segments[0].source == ("北京",)


@pytest.mark.parametrize(("font", "part_count"), [("Times New Roman", 1), ("Courier New", 4)])
def test_docx_with_a_second_font_for_digits_has_markup_only_for_code(font, part_count):
    data = build_document(build_run("7", f"<w:rFonts w:ascii='{font}'/>") + build_run("家企业"))
    assert len(parse(data, "docx").segments[0].source) == part_count


def test_docx_translation_keeps_links_fields_and_deletions():
    begin, separate, end = (
        f"<w:r><w:fldChar w:fldCharType='{name}'/></w:r>" for name in ("begin", "separate", "end")
    )
    data = build_document(
        f"{build_run('你好')}<w:hyperlink w:anchor='a'>{build_run('北京')}</w:hyperlink>"
        f"{begin}<w:r><w:instrText>PAGE</w:instrText></w:r>{separate}{build_run('7')}{end}"
        "<w:del><w:r><w:delText>再见</w:delText></w:r></w:del>"
    )
    assert list_sources(data, "docx") == ["你好北京 "]
    paragraph = read_paragraph(translate_to_bytes(data, "docx"))
    assert [(link.fragment, link.text) for link in paragraph.hyperlinks] == [("a", "Beijing")]
    texts = paragraph._p.xpath(".//w:r/*[not(self::w:rPr)]/text() | .//@w:fldCharType")
    assert texts == ["hello", "Beijing", "begin", "PAGE", "separate", "7", "end", "再见"]


def test_docx_with_text_box_translates_both_paragraphs():
    text_box = (
        f"<w:r><w:pict><w:txbxContent><w:p>{build_run('北京')}</w:p></w:txbxContent></w:pict>"
    )
    data = translate_to_bytes(build_document(f"{build_run('你好')}{text_box}</w:r>"), "docx")
    assert list_sources(data, "docx") == ["hello ", "Beijing"]


def test_docx_with_exponent_does_not_join_the_digits():
    exponent = build_run("3", "<w:vertAlign w:val='superscript'/>")
    data = translate_to_bytes(build_document(build_run("北京10") + exponent), "docx")
    runs = [(run.text, run.font.superscript) for run in read_paragraph(data).runs]
    assert runs == [("Beijing10", None), ("3", True)]


def test_docx_correction_keeps_the_formatting_of_the_name():
    data = build_document(build_run("We met ") + build_run("Wang", "<w:i/>"))
    runs = read_paragraph(correct(data, "docx", "Wang", "Wong")).runs
    assert [(run.text, run.italic) for run in runs] == [("We met ", None), ("Wong", True)]


def test_docx_with_other_content_names_the_cause():
    with ZipFile(buffer := BytesIO(), "w") as archive:
        archive.writestr("a.txt", "北京")
    with pytest.raises(NamtError, match="not a Word document"):
        parse(buffer.getvalue(), "docx")
    with pytest.raises(NamtError, match="PDF format"):
        parse(b"%PDF-1.7", "docx")


def test_docx_with_underlined_blank_makes_it_markup():
    blank = build_run(" " * 12, "<w:u w:val='single'/>")
    data = build_document(build_run("北京") + blank + build_run("文件"))
    paragraph = read_paragraph(translate_to_bytes(data, "docx", {" ": "", "北京": "Beijing"}))
    assert [run.text for run in paragraph.runs] == ["Beijing", " " * 12, "文件"]
