import pytest
from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml

from support.documents import correct, translate

# 京 alone marks the text that must not be translated.
SOURCE = """\
---
title: 京
---
# 北京 {#京} ##

> 1. [x] 你好 **北京** `京`\\
>    [北京](/京 "京") ![北京](京.png)[^京] <https://a.example/京> https://a.example/_a_

| 北京 | 北京 \\| 再见 |
|---|--:|
| $京$ | <span translate="no">京</span> 北京 |

```京
京
```

- <div align="center">
    <b>北京</b>
  </div>

<div translate="no">

京

</div>

[^京]: 再见
"""


def test_markdown_with_identity_translation_is_unchanged():
    assert translate(SOURCE, "md", {}) == SOURCE


def test_markdown_translation_changes_only_text():
    words = {"北京": "Beijing", "你好": "hello", "再见": "goodbye"}
    expected = SOURCE.replace("北京", "Beijing").replace("你好", "hello").replace("再见", "goodbye")
    assert translate(SOURCE, "md", words | {"京": "WRONG"}) == expected


def test_markdown_with_shortcut_reference_keeps_its_label():
    assert translate("[北京]\n\n[北京]: /a\n", "md") == "[Beijing][北京]\n\n[北京]: /a\n"


@pytest.mark.parametrize(
    "text", ["# a", "1. a", "- a", "> a", "*a* _b_ `c`", "[a](b)", "<b>a", "&amp;", "~~a~~", "a\\"]
)
def test_markdown_with_syntax_in_the_translation_displays_it(text):
    html = MarkdownIt().enable("strikethrough").render(translate("北京", "md", {"北京": text}))
    assert html == f"<p>{escapeHtml(text)}</p>\n"


def test_markdown_with_emphasis_between_punctuation_and_a_letter_uses_html():
    assert translate("**北京**你好", "md", {"北京": "B."}) == "<strong>B.</strong>你好"


def test_markdown_with_wrapped_lines_joins_them_only_in_translation():
    assert translate("> 北\n> 京\n", "md") == "> Beijing\n"
    assert correct("> Mr. Wang\n> left\n", "md", "Wang", "Wong") == b"> Mr. Wong\n> left\n"


def test_markdown_with_uneven_continuation_lines_keeps_each_prefix():
    source = "> - Wang  \n>       北京  \n>   你好  \n再见\n"
    assert translate(source, "md", {"北京": "Beijing"}) == source.replace("北京", "Beijing")
    assert correct(source, "md", "Wang", "Wong").decode() == source.replace("Wang", "Wong")


@pytest.mark.parametrize(
    "source",
    [
        ":::tip 北京\n北京\n:::\n",
        "> [!NOTE] 北京\n> 北京\n",
        '=== "北京"\n\n    北京\n',
        "{{% note %}}\n北京\n{{% /note %}}\n",
        "北京\n\n{% highlight py %}\n京 * 2\n\n京\n{% endhighlight %}\n\n北京\n",
        '{{< highlight go >}}\n京\n{{< /highlight >}}\n\nimport A from "京";\n',
        '+++\ntitle = "京"\n+++\n北京\n',
        "北京\n: 北京\n",
        "==北京==\n",
    ],
)
def test_markdown_with_site_generator_syntax_changes_only_text(source):
    words = {"北京": "Beijing", "京": "WRONG"}
    assert translate(source, "md", words) == source.replace("北京", "Beijing")


def test_markdown_with_full_width_punctuation_inside_emphasis_keeps_the_emphasis():
    words = {"北京：": "Beijing: ", "你好": "hello", "“再见”": ' "bye" '}
    source = "**北京：**你好**“再见”**你好"
    assert translate(source, "md", words) == '**Beijing:** hello **"bye"** hello'
