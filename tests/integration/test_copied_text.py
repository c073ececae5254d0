"""Placeholders, code, markers and symbols survive translation."""

import re

import pytest

from namt_core import Translator


@pytest.fixture(
    scope="module",
    params=[(), pytest.param(("decoder=phrase",), marks=pytest.mark.slow)],
    ids=["hiero", "phrase"],
)
def translator(request, train_tiny):
    return Translator.load(train_tiny(*request.param))


@pytest.mark.parametrize(
    "line",
    ["1", "00:00:01,500 --> 00:00:04,250", "    return a  +  b;  # note", "----", "Hi, it's 5!"],
)
def test_translate_line_without_source_words_is_copied(translator, line):
    assert translator.translate(line) == line


@pytest.mark.parametrize(
    "text",
    [
        *["%1", "%2$s", "%PATH%", "$HOME", "`a  --b，c`", "--dry-run", "git log -n 5", "x=5"],
        *["~/.cache/demo/", r"C:\Program Files\a.txt", "/var/log/文件.txt", "*.txt", "__init__.py"],
        *["example.de/a?b=1&c=2", "localhost:8080/a", 'foo(1, "a")', "a[0]>=b", "138****1234", "<"],
    ],
)
def test_translate_code_is_copied_whole(translator, text):
    assert text in translator.translate(f"他访问{text}和北京。")


@pytest.mark.parametrize("placeholders", [("%s", "%d", "%.2f"), ("{}", "{:d}", "{!r}")])
def test_translate_unnumbered_placeholders_keep_order_in_all_hypotheses(translator, placeholders):
    line = "来自{}的{}的{}公司".format(*placeholders)
    (translations,) = translator.stream([line], nbest=20)
    for translation in translations:
        assert re.search(".*".join(map(re.escape, placeholders)), translation.text)


@pytest.mark.parametrize(
    ("line", "pattern"),
    [
        ("他访问**北京**和上海。", r"\S \*\*\w.*\w\*\* \S"),
        ("## 他访问北京", r"^## [A-Z]"),
        ("- 访问[北京](https://a.com/x_y)。", r"^- .* \[\w+\]\(https://a\.com/x_y\)\.$"),
        (r"{\an8}他访问北京。", r"^\{\\an8\}[A-Z]"),
        (r"他访问北京。\n他访问上海。", r"\.\\n[A-Z]"),
    ],
)
def test_translate_markers_stay_attached(translator, line, pattern):
    assert re.search(pattern, translator.translate(line))


def test_translate_tag_before_magnitude_encloses_the_converted_number(translator):
    assert "<b>35,000</b>" in translator.translate("他访问<b>3.5</b>万公司。")


@pytest.mark.parametrize("placeholder", ["%d", "{count}", "%1$s"])
def test_translate_placeholder_absorbs_its_measure_word(tiny_translator, placeholder):
    line = f"市长访问了{placeholder}个学校。"
    [[best]] = tiny_translator.stream([line])
    targets = {
        best.text[slice(*target)] for source, target in best.links if source[0] == line.index("个")
    }
    assert targets == {placeholder}
