import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from namt_core.contracts.document_format import Marker
from namt_toolkit.documents.content import build_content, render_content, replace_span
from namt_toolkit.documents.marker_placement import move_markers
from namt_toolkit.documents.tagged_line import TaggedLine
from namt_toolkit.documents.translation import translate_contents
from support.documents import WORDS, parse, replace_words


def parse_html(source):
    return parse(source, "html").segments[0].source


def render(content):
    return render_content(content, str)


def test_tagged_line_with_enclosing_markup_withholds_it():
    line = TaggedLine(parse_html(" <b><i>北京</i>你好<code>x</code><br>再见</b> "))
    assert line.text == "<g0>北京</g0>你好{g2}<g3/>再见"


def test_tagged_line_with_tag_like_text_uses_another_name():
    line = TaggedLine(parse_html("＜ｇ0＞你好<b>北京</b>"))
    restored = line.restore("<g0>hello <gg0>Beijing</gg0>")
    assert restored[0] == "<g0>hello "
    assert render(restored[1:]) == "<b>Beijing</b>"


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("<b>甲</b>乙<i>丙</i>", "<g2>c</g2> b <g0>a</g0>", "<i>c</i> b <b>a</b>"),
        ("甲<b>乙</b>丙", "a<G0> b </G0>c", "a <b>b</b> c"),
        ("甲<sup>1</sup>，乙", "a <g0/>, b", "a<sup>1</sup>, b"),
        ("喝H<sub>2</sub>O", "drink H <g0/>O", "drink H<sub>2</sub>O"),
        ("甲<br>乙", "a <g0/> b\nc", "a<br>b c"),
    ],
)
def test_restore_with_valid_tags_corrects_spacing(source, translation, expected):
    assert render(TaggedLine(parse_html(source)).restore(translation)) == expected


@given(st.lists(st.sampled_from(["<g0>", "</g0>", "{g2}", "<g9/>", "<g0", " "]), max_size=6))
def test_translate_contents_with_damaged_tags_marks_the_right_words(tags):
    def translate_lines(lines):
        return [
            replace_words(re.sub("[<{].*?[>}]", "", line), WORDS) + "".join(tags) * ("<" in line)
            for line in lines
        ]

    content = parse_html("你好<a>北京</a><code>x</code>再见")
    [translation] = translate_contents([content], translate_lines)
    assert render(translation) == "hello <a>Beijing</a> <code>x</code> goodbye"


def test_translate_contents_with_bare_number_or_empty_translation_keeps_the_source():
    contents = [("12.5",), ("的",)]
    assert translate_contents(contents, lambda lines: ["" for _ in lines]) == contents
    assert translate_contents(contents, lambda lines: ["x" for _ in lines]) == [("12.5",), ("x",)]


@pytest.mark.parametrize(
    ("source", "span", "expected"),
    [
        ("习<b>近平</b>来", (0, 3), "<b>习近平</b>来"),
        ("有<b>3</b>万元", (1, 4), "有<b>3万元</b>"),
        ("<b>北</b><i>京很大</i>", (0, 2), "<b>北京</b><i>很大</i>"),
        ("<b>5</b><i>月</i>", (0, 2), "<b>5月</b><i></i>"),
        ("<a>5</a><a>月</a>", (0, 2), "<a>5</a><a>月</a>"),
        ("<b>1</b><b>2</b>", (0, 2), "<b>1</b><b>2</b>"),
    ],
)
def test_move_markers_inside_a_span_moves_them_unless_they_separate_items(source, span, expected):
    assert render(move_markers(parse_html(source), [span])) == expected


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        (4, 8, "Mr. <b>X</b> Wu left"),
        (4, 11, "Mr. <b>X</b> left"),
        (0, 6, "X<b>ng</b> Wu left"),
        (16, 16, "Mr. <b>Wang</b> Wu leftX"),
    ],
)
def test_replace_span_across_markup_keeps_the_markers(start, end, expected):
    assert render(replace_span(parse_html("Mr. <b>Wang</b> Wu left"), start, end, "X")) == expected


def test_build_content_with_overlapping_pairs_makes_anchors():
    tags = [Marker("open", "b"), Marker("open", "i"), Marker("close", "b"), Marker("close", "i")]
    content = build_content(tags, lambda marker: marker.data)
    assert [marker.role for marker in content] == ["open", "anchor", "close", "anchor"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [("目\u3000\u3000录", "目录"), ("姓  名：", "姓名："), ("北京 上海", "北京 上海")],
)
def test_tagged_line_with_letter_spaced_label_removes_the_spaces(source, expected):
    assert TaggedLine((source,)).text == expected


def test_translate_contents_with_only_punctuation_as_translation_keeps_the_source():
    assert translate_contents([("值",)], lambda lines: ["." for _ in lines]) == [("值",)]
