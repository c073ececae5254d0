import pytest

from namt_core import NamtError
from support.documents import correct, parse, translate

REVIEW = 'state="needs-review-translation" state-qualifier="mt-suggestion"'


def build_version_1(body):
    return (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">'
        f'<file source-language="zh-CN" target-language="en-GB"><body>{body}</body></file></xliff>'
    )


def build_unit(source, remainder=""):
    return f'<trans-unit id="u"><source>{source}</source>{remainder}</trans-unit>'


def test_xliff_1_translation_adds_a_target_with_the_inline_tags():
    template = '{}<g id="1">{}</g><x id="2"/><bpt id="3">&lt;b&gt;</bpt>{}<ept id="3">北京</ept>'
    source, target = (
        template.format("你好", "北京", "＜"),
        template.format("hello", "Beijing", "&lt;"),
    )
    translated = translate(build_version_1(build_unit(source, "<note>北京</note>")), "xliff")
    expected = build_unit(source, f"<target {REVIEW}>{target}</target><note>北京</note>")
    assert translated.endswith(build_version_1(expected))


@pytest.mark.parametrize(
    "body",
    [
        build_unit("北京", '<target state="new">Peking</target>'),
        build_unit("北京", '<target state="final">北京</target>'),
        f'<group translate="no">{build_unit("北京")}</group>',
    ],
)
def test_xliff_1_with_existing_or_locked_unit_is_unchanged(body):
    assert translate(build_version_1(body), "xliff").endswith(build_version_1(body))


@pytest.mark.parametrize("target", ["<target/>", "<target>北京</target>"])
def test_xliff_1_with_empty_or_copied_target_fills_it(target):
    translated = translate(build_version_1(build_unit("北京", target)), "xliff")
    assert build_unit("北京", f"<target {REVIEW}>Beijing</target>") in translated


def test_xliff_1_with_seg_source_translates_each_sentence():
    template = '<g id="1"><mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk></g>'
    segmented = f"<seg-source>{template.format('你好', '再见')}</seg-source>"
    source = build_version_1(build_unit("你好 再见", segmented))
    assert [segment.id for segment in parse(source, "xliff").segments] == ["u/1", "u/2"]
    assert f"{template.format('hello', 'goodbye')}</target>" in translate(source, "xliff")


def test_xliff_2_translation_sets_the_state_and_target_language():
    template = '<pc id="1">{}</pc><mrk id="m" translate="no">北京</mrk><ph id="2"/>'
    source = f"<source>{template.format('你好')}</source>"
    translated = translate(
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="zh">'
        f'<file id="f"><unit id="u"><segment>{source}</segment></unit></file></xliff>',
        "xliff",
    )
    assert 'trgLang="en"' in translated
    assert f'"namt:mt-suggestion">{source}<target>{template.format("hello")}<' in translated


def test_xliff_correction_keeps_the_state():
    source = build_version_1(build_unit("王", '<target state="final"><g id="1">Wang</g></target>'))
    assert (
        correct(source, "xliff", "Wang", "Wong").decode().endswith(source.replace("Wang", "Wong"))
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (build_version_1("").replace("en-GB", "fr"), "target-language 'fr'"),
        (build_version_1('<trans-unit id="u"/>'), "'u' has no <source>"),
        ("<html/>", "no <xliff> root"),
    ],
)
def test_xliff_that_is_unsuitable_names_the_cause(source, message):
    with pytest.raises(NamtError, match=message):
        parse(source, "xliff")


def test_xliff_with_tool_extensions_skips_locked_confirmed_and_deleted_text():
    source = """<xliff version="1.2" xmlns:sdl="urn:sdl" xmlns:mq="urn:mq"><file><body>
    <trans-unit id="a" mq:locked="locked"><source>北京</source></trans-unit>
    <trans-unit id="b" mq:status="ManuallyConfirmed"><source>北京</source><target>北京</target>
    </trans-unit><trans-unit id="c"><source/><seg-source><mrk mtype="seg" mid="1">北京</mrk>
    <mrk mtype="seg" mid="2">你好<mrk mtype="x-sdl-deleted">北京</mrk>再见</mrk></seg-source>
    <sdl:seg-defs><sdl:seg id="1" locked="true"/><sdl:seg id="2"/></sdl:seg-defs></trans-unit>
    </body></file></xliff>"""
    output = translate(source, "xlf")
    assert "Beijing" not in output
    assert 'hello<mrk mtype="x-sdl-deleted">北京</mrk>goodbye' in output
