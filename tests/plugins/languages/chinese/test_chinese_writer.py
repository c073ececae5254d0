import pytest

from namt_core.plugin import Settings
from namt_core.text import TokenKind, Word
from namt_plugins.languages.chinese.writer import ChineseWriter


def parse_word(text):
    """A leading "=" marks a verbatim word, in which "~" stands for a space."""
    if text.startswith("="):
        return Word(text[1:].replace("~", " "), TokenKind.VERBATIM)
    return Word(text, TokenKind.TAG if text.startswith("<") else TokenKind.WORD)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("他 说 : “ 不 知道 . ” 然后 他 走 了 .", "他说：“不知道。”然后他走了。"),
        ("真的 ? 好 ! 甲 ; 乙 ( 丙 ) , 丁 … — 戊", "真的？好！甲；乙（丙），丁……——戊"),
        ("“ 他 说 ‘ 好 ' ”", "“他说‘好’”"),
        ("” 好 ” 和 “ 坏 “", "“好”和“坏”"),
        ("结束 了 . ”", "结束了。”"),
        ("好 , . ” .", "好。”"),
        ("增长 =1,200.5 % , =14 亿", "增长1,200.5%，14亿"),
        ("=2019 =500 人", "2019 500人"),
        ("=1 . 引言", "1.引言"),
        ("计划 — — 两次", "计划——两次"),
        ("比分 3 : 1", "比分3:1"),
        ("使用 =Windows =Server 和 =New~York , =Inc. .", "使用Windows Server和New York，Inc.。"),
        ("访问 =https://a.org/x?y=1,2 了解 .", "访问https://a.org/x?y=1,2 了解。"),
        ("你好 , ={name} ! 共 =%d 条", "你好，{name}！共%d条"),
        ("这 <b> 很 </b> 好 <i> =A </i> <i> =B </i> .", "这<b>很</b>好<i>A</i> <i>B</i>。"),
        ("=甲(乙), 丙", "甲(乙),丙"),
        ("", ""),
    ],
)
def test_write_with_words_returns_chinese_typography(words, expected):
    parsed = [parse_word(text) for text in words.split()]
    chunks = ChineseWriter(Settings()).write(parsed)
    assert len(chunks) == len(parsed)
    assert "".join(chunks) == expected
