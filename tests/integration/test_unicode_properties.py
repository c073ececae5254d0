"""Properties of translation over arbitrary Unicode, with both decoders and with names."""

import json
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from namt_core import Glossary, NamtError, Translator
from namt_core.markup import parse_markup
from namt_core.preprocessing import tokenize_plain
from namt_plugins.checkers.names import CheckSettings
from namt_plugins.checkers.names.checker import NameChecker
from namt_toolkit.formats.translations import format_jsonl_line, format_moses_lines
from namt_toolkit.names.findings import apply_repairs
from support.named_system import ALL_TRANSLATORS, NAME_MEMORY_OVERRIDES

pytestmark = pytest.mark.slow

EDGE_CASE_STRINGS = [
    *"。！？，“”（）《》·.-'%&|<>[]{} \t\r\x00\x85\u2028\u200b\u200d\ufe0f\u0301\ud800İß㈱😀",
    *["公司", "中国", "发展", "的", "饕餮", "三", "3.5亿", "9月", "百分之", "iPhone", "de Wit"],
    *["王建国", "约翰·史密斯", "崔", "先生说", "北京大学", "（Li Na）", "Wang Jiangou"],
    *["<b>", "</b>", "<a href='x y'>", "http://a.cn/", "a@b.cn", "%s", "{0}", "|||", "&amp;"],
]
LINE = st.lists(
    st.sampled_from(EDGE_CASE_STRINGS) | st.characters(exclude_characters="\n"), max_size=12
).map("".join)


SYSTEMS = {
    "hiero": (),
    "phrase": ("decoder=phrase",),
    "names": (*NAME_MEMORY_OVERRIDES, ALL_TRANSLATORS),
}


@pytest.fixture(scope="module", params=SYSTEMS)
def translator(request, train_tiny):
    return Translator.load(train_tiny(*SYSTEMS[request.param]))


@settings(max_examples=100)
@given(lines=st.lists(LINE, max_size=4), pretokenized=st.booleans(), single_document=st.booleans())
def test_stream_any_text_yields_one_result_per_line_in_every_format(
    translator, lines, pretokenized, single_document
):
    docs = ["one"] * len(lines) if single_document else None
    results = list(translator.stream(lines, docs=docs, nbest=3, pretokenized=pretokenized))
    assert [translations[0].source for translations in results] == lines
    for line, translations in zip(lines, results, strict=True):
        tokens = tokenize_plain(line, translator.model.source_tokenizer, pretokenized)
        assert format_moses_lines(0, translations, tokens).count("\n") == len(translations)
        if "\ud800" not in line:  # No file or request can contain a lone surrogate.
            [record] = format_jsonl_line(0, translations, True).splitlines()
            assert json.loads(record)["source"] == line
        for translation in translations:
            assert "\n" not in translation.text
            assert tokens or not translation.text
            for source, target in translation.links:
                assert 0 <= source[0] < source[1] <= len(line)
                assert 0 <= target[0] <= target[1] <= len(translation.text)


@settings(max_examples=100)
@given(before=LINE, after=LINE, pretokenized=st.booleans())
def test_glossary_applies_in_any_context(translator, before, after, pretokenized):
    line, glossary = f"{before}， 鼹鼠 ，{after}", {"鼹鼠": "mOle & Co."}
    [translations] = translator.stream(
        [line], nbest=3, glossary=glossary, pretokenized=pretokenized
    )
    assert all(translation.text.count("mOle & Co.") == 1 for translation in translations)


@settings(max_examples=100)
@example(source="「", target="“", name_type=None)
@given(source=LINE, target=LINE, name_type=st.sampled_from([None, "PER", "ORG"]))
def test_glossary_entry_translates_line_equal_to_its_source(translator, source, target, name_type):
    try:
        glossary = Glossary.from_rows([(source, target, name_type)])
    except NamtError:
        return
    [translation] = translator.translate([source], glossary=glossary)
    assert target.strip() in translation


MARKUP = [
    *['<n translation="', "<np prob='0.2||x' translation='", '"', "'", ">", "</n>", "</np>", "||"],
    *['<n translation="mOle">', '<n type="PER" translation="a||b" prob="nan||1">', "&#10;", " "],
]


@settings(max_examples=300)
@given(
    line=st.lists(st.sampled_from(MARKUP) | st.sampled_from(EDGE_CASE_STRINGS), max_size=8).map(
        "".join
    )
)
def test_arbitrary_markup_is_applied_or_rejected(tiny_translator, line):
    try:
        text, forced = parse_markup(line)
    except NamtError as error:
        assert "markup at character" in str(error)
        return
    translation = tiny_translator.translate([line], markup=True)[0]
    assert "\n" not in translation
    assert all(span.target in translation for span in forced)
    assert forced or text == line


@settings(max_examples=100)
@given(before=LINE, inside=LINE, after=LINE)
def test_markup_applies_in_any_context(translator, before, inside, after):
    line = f'{before}<n translation="mOle &amp; Co.">鼹{inside}</n>{after}'
    assert translator.translate([line], markup=True)[0].count("mOle & Co.") == 1


@settings(max_examples=200)
@given(
    cells=st.lists(
        st.sampled_from([*',,\t;""\n\n\r ', "华为", "Huawei", "ORG", "source", "target"])
    )
)
def test_arbitrary_glossary_file_is_read_or_rejected(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes("".join(cells).encode())
    try:
        entries = Glossary.read(path).entries
    except NamtError as error:
        assert str(path) in str(error)
    else:
        assert all(entry.source and "\n" not in entry.target for entry in entries)


@pytest.fixture(scope="module")
def checker(train_tiny):
    checker = NameChecker(CheckSettings(min_confidence=0))
    checker.load(Path(), Translator.load(train_tiny(*SYSTEMS["names"])).model)
    return checker


@settings(max_examples=150)
@given(pairs=st.lists(st.tuples(LINE, LINE), min_size=1, max_size=3))
def test_checker_checks_and_repairs_any_translation(checker, pairs):
    source, translation = zip(*pairs, strict=True)
    findings = checker.check(source, translation, None, Glossary({"王建国": "Wang Jianguo"}))
    for finding in findings:
        assert translation[finding.line - 1][slice(*finding.target_span or (0, 0))] == finding.found
    assert len(apply_repairs(translation, findings)) == len(pairs)
