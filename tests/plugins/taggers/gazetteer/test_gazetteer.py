from itertools import pairwise

import pytest

from namt_plugins.taggers.gazetteer.lattice import Arc, find_best_path
from support.annotated_text import tag_line, train_tagger


@pytest.fixture
def tagger(tiny_config):
    return train_tagger(tiny_config, "gazetteer")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("记者赵晓刚在湖南省采访。", [("赵晓刚", "PER"), ("湖南省", "LOC")]),
        ("法國外長布爾多夫斯基表示同意。", [("法國", "LOC"), ("布爾多夫斯基", "PER")]),
        ("球员约翰·克拉维茨说，他累了。", [("约翰·克拉维茨", "PER")]),
        ("教练藤井隆太郎表示满意。", [("藤井隆太郎", "PER")]),
        ("牧民扎西顿珠表示，老师不太会说。", [("扎西顿珠", "PER")]),
        ("他在江西省农业技术协会工作。", [("江西省农业技术协会", "ORG")]),
        ("特长生画了一个五角星，上市公司大力支持。", []),
        ("今天上午多云转晴。", []),
        (" ", []),
    ],
)
def test_tag_chinese_line_returns_expected_names(tagger, line, expected):
    assert tag_line(tagger, line) == expected


def test_tag_target_side_skips_sentence_initial_common_word(tagger):
    line = "Yesterday President Ann Kravitz spoke in Kenya."
    (names,) = tagger.tag([line], "target")
    assert [(line[n.start : n.end], n.type) for n in names] == [
        ("Ann Kravitz", "PER"),
        ("Kenya", "LOC"),
    ]


def test_tag_repetitive_line_returns_disjoint_names_of_bounded_length(tagger):
    (names,) = tagger.tag(["北京大学" * 500 + "，斯" + "尔斯" * 500], "source")
    assert all(left.end <= right.start for left, right in pairwise(names))
    assert 0 < max(name.end - name.start for name in names) <= 64


def test_find_best_path_with_equal_alternatives_gives_half_confidence():
    arcs = [Arc(0, 2, -2.0, "PER"), Arc(0, 1, -1.0), Arc(1, 2, -1.0)]
    assert find_best_path(arcs, 2) == [(arcs[0], pytest.approx(0.5))]
