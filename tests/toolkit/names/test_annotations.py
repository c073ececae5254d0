import pytest

from namt_core.errors import NamtError
from namt_core.text import Name
from namt_toolkit.names.annotations import (
    AnnotatedLine,
    TaggedCorpus,
    compute_name_f1,
    format_annotation,
    read_annotations,
)

ROW = AnnotatedLine("王伟\u2028在北京", [Name(0, 2, "PER"), Name(4, 6, "LOC")])


def test_read_annotations_with_bom_crlf_and_blank_lines_round_trips(tmp_path):
    path = tmp_path / "labels.jsonl"
    path.write_bytes(f"\ufeff{format_annotation(*ROW)}\r\n\r\n{format_annotation(*ROW)}".encode())
    assert read_annotations(path) == [ROW, ROW]


@pytest.mark.parametrize(
    "row",
    [
        "not JSON",
        '{"text": "abc"}',
        '{"text": "abc", "names": [[0, 2, "MISC"]]}',
        '{"text": "abc", "names": [[0, 4, "PER"]]}',
        '{"text": "abc", "names": [[-1, 2, "PER"]]}',
        '{"text": "abc", "names": [[1, 1, "PER"]]}',
        '{"text": "abc", "names": [[0, 2, "PER"], [1, 3, "LOC"]]}',
    ],
)
def test_read_annotations_invalid_row_reports_line(tmp_path, row):
    path = tmp_path / "labels.jsonl"
    path.write_text(f'{{"text": "", "names": []}}\n{row}\n')
    with pytest.raises(NamtError, match=r"labels\.jsonl, line 2"):
        read_annotations(path)


def test_read_annotations_empty_file_raises(tmp_path):
    (tmp_path / "labels.jsonl").write_text("\n")
    with pytest.raises(NamtError, match="is empty"):
        read_annotations(tmp_path / "labels.jsonl")


def test_tagged_corpus_allows_slash_in_word_and_requires_tag(tmp_path):
    path = tmp_path / "tagged.txt"
    path.write_text("1/2/m  北京/ns\n\n北京\n", "utf-8")
    sentences = TaggedCorpus(file=path, names={"ns": "LOC"}).sentences()
    assert next(sentences) == [("1/2", "m"), ("北京", "ns")]
    with pytest.raises(NamtError, match="line 3"):
        next(sentences)


def test_compute_name_f1_requires_exact_span_and_type():
    predictions = [[Name(0, 2, "PER", 0.7), Name(4, 6, "ORG")]]
    assert compute_name_f1([ROW], predictions) == 50
    assert compute_name_f1([ROW], predictions, ["PER"]) == 100
