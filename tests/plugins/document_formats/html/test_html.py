import re

import pytest

from namt_toolkit.documents.translation import translate_bytes
from support.documents import list_sources, translate, translate_to_bytes


@pytest.mark.parametrize(
    "source",
    [
        "<script>if (a<b) x = '<p>北京'</script><style>/* 北京 */</style>",
        "<!-- 北京 --><pre>北京</pre><textarea>北京</textarea>",
        '<div translate="no"><p title="北京">北京<b>北京</b></div>',
        "<p class='a notranslate'>北京",
        '<a href="/北京" data-name=北京></a><input value="北京">',
        "<![unknown 北京]><p 北京",
    ],
)
def test_html_without_translatable_text_is_unchanged(source):
    assert translate(source, "html") == source


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<P CLASS=a>\n  北\n  京\n</P>", "<P CLASS=a>\n  Beijing\n</P>"),
        ("<li translate=no>北京<li>北京", "<li translate=no>北京<li>Beijing"),
        ("<p translate=no><b translate=yes>北京", "<p translate=no><b translate=yes>Beijing"),
        ("你好<img alt=北京 src=北京>", 'hello<img alt="Beijing" src=北京>'),
        ("<b>你好<i>北京</b>再见</i>", "<b>hello<i>Beijing</b>goodbye</i>"),
        ("＜b＞你好&lt;i&gt; {{ 北京 }}", "&lt;b&gt;hello&lt;i&gt; {{ 北京 }}"),
        ('<html lang="zh-CN"><title>北京</title>', '<html lang="en"><title>Beijing</title>'),
    ],
)
def test_html_translation_changes_only_text(source, expected):
    assert translate(source, "html") == expected


def test_html_with_quote_in_translated_attribute_escapes_it():
    translated = translate("<a title='北京'>", "html", {"北京": '" id="x'})
    assert translated == '<a title="&quot; id=&quot;x">'


def test_html_with_inline_icon_keeps_the_sentence_whole():
    assert list_sources("你好<svg><title>图</title><path/></svg>北京", "html") == ["你好 北京"]


@pytest.mark.parametrize(("charset", "text"), [("gbk", "北京"), ("latin1", "&#21271;&#20140;")])
def test_html_with_declared_charset_stays_valid_in_it(charset, text):
    head = f"<meta charset={charset}>"
    translated = translate_to_bytes((head + text).encode(charset), "html", {"北京": "Å"})
    assert translated.decode("gb18030") in (head + "Å", head + "&#197;")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<p>请运行<code>git log --oneline -n 5</code>命令。</p>", "<code>git log --oneline -n 5<"),
        ('<a\n  href="/a/b.html">北京</a>', '^<a\n  href="/a/b.html">Beijing</a>$'),
        ("<p>＜b＞你好＜/b＞</p>", "^<p>[^<]+</p>$"),
        ("总统访问了北<b>京</b>。", "<b>Beijing</b>"),
        ("公司有<b>3</b>万人。", "<b>30,000"),
    ],
)
def test_html_with_a_model_keeps_markup_around_the_right_words(tiny_translator, source, expected):
    assert re.search(expected, translate_bytes(tiny_translator, source.encode(), "html").decode())
