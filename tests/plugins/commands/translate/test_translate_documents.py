import gzip
from pathlib import Path

import pytest

from namt_core import NamtError
from namt_toolkit.documents.translation import translate_bytes, translate_file

CUE = "1\n00:00:01,000 --> 00:00:02,000\n{}\n"
CATALOG = 'msgid "北京"\nmsgstr "Peking"\n'
PLUGIN = """
from namt_core import Component, hookimpl
from namt_core.contracts.document_format import Segment

class Setting:
    is_bilingual = False

    def __init__(self, data, options):
        self.key, self.value = data.decode().split("=")
        self.segments = [Segment(self.key, (self.value,))]

    def serialize(self, targets, is_translation):
        return f"{self.key}={''.join(targets.get(0, self.value))}".encode()

@hookimpl
def namt_components():
    return [Component("document_format", "ini", Setting)]
"""


@pytest.fixture(autouse=True)
def _create_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.srt").write_text(CUE.format("北京"), "utf-8")


def test_translate_selects_the_format_by_extension_or_option(run_namt, tiny_model):
    source, expected = CUE.format("北京"), CUE.format("Beijing")
    Path("a.SRT.gz").write_bytes(gzip.compress(source.encode()))
    assert run_namt("translate", tiny_model, "-i", "a.SRT.gz", "-o", "b.srt").status == 0
    assert Path("b.srt").read_text() == expected
    assert run_namt("translate", tiny_model, "--input-format", "srt", stdin=source).out == expected
    raw_lines = run_namt("translate", tiny_model, "-i", "a.srt", "--input-format", "text").out
    assert raw_lines == run_namt("translate", tiny_model, stdin=source).out


def test_translate_with_existing_target_replaces_it_only_on_request(run_namt, tiny_model):
    Path("a.po").write_text(CATALOG, "utf-8")
    kept = run_namt("translate", tiny_model, "-i", "a.po")
    assert CATALOG in kept.out
    assert "--retranslate" in kept.err
    assert '"Beijing"' in run_namt("translate", tiny_model, "-i", "a.po", "--retranslate").out


def test_translate_with_format_plugin_uses_it(run_namt, tiny_model):
    Path("plugin.py").write_text(PLUGIN)
    Path("a.ini").write_text("北京=北京", "utf-8")
    result = run_namt("translate", tiny_model, "-i", "a.ini", "--plugin", "plugin.py")
    assert result.out == "北京=Beijing"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-i", "a.pptx"], "PPTX format"),
        (["-i", "scan"], "PDF format"),
        (["-i", "a.srt", "--nbest", "2"], "applies to plain text"),
        (["-i", "a.srt", "--input-format", "str"], "Did you mean 'srt'"),
        (["-i", "a.srt", "-o", "b.vtt"], "the extension .srt"),
        (["-i", "a.srt", "--input-format", "xliff", "-o", "b"], "XML is malformed"),
    ],
)
def test_translate_with_unsuitable_input_writes_nothing(run_namt, tiny_model, arguments, message):
    Path("a.pptx").write_bytes(b"PK\3\4")
    Path("scan").write_bytes(b"%PDF-1.7\n")
    result = run_namt("translate", tiny_model, *arguments)
    assert (result.status, result.out) == (1, "")
    assert message in " ".join(result.err.split())
    assert not list(Path().glob("b*"))


def test_translate_file_with_glossary_writes_another_file(tiny_translator):
    translate_file(tiny_translator, "a.srt", "b.srt", glossary={"北京": "Peking"})
    assert Path("b.srt").read_text() == CUE.format("Peking")
    with pytest.raises(NamtError, match="would overwrite"):
        translate_file(tiny_translator, "a.srt", "a.srt")


def test_translate_bytes_searches_the_file_as_one_document(tiny_translator, monkeypatch):
    lines_by_document, search = [], tiny_translator.search

    def record_documents(documents, *arguments, **options):
        documents = list(documents)
        lines_by_document.extend(document.lines for document in documents)
        return search(documents, *arguments, **options)

    monkeypatch.setattr(tiny_translator, "search", record_documents)
    translate_bytes(tiny_translator, "<h1>北京</h1><p>总统</p>".encode(), "html")
    assert lines_by_document == [["北京", "总统"]]
