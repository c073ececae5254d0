import re
from types import SimpleNamespace

import pytest

from namt_core.plugin import Settings
from namt_core.text import Token, TokenKind
from namt_plugins.languages.chinese import script
from namt_plugins.languages.chinese.tokenizer import ChineseTokenizer

TOKENIZER = ChineseTokenizer(Settings())


def tokenize_words(line, cuts=()):
    return [token.word for token in TOKENIZER.tokenize(line, cuts)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("国有企业发展很快。", "国有 企业 发展 很快 ."),
        ("塞尔维亚前所未有", "塞尔维亚 前所未有"),
        ("3.5万美元", "3.5 万 美元"),
        ("9月27日电", "9 月 27 日 电"),
        ("二十三个", "二 十三 个"),
        ('他说："好……"', "他 说 : “ 好 … ”"),
        ("1,200人", "1,200 人"),
    ],
)
def test_tokenize_segments_words(line, expected):
    assert tokenize_words(line) == expected.split()


@pytest.mark.parametrize(
    ("variant", "clean"),
    [
        ("他說：「經濟發展很快。」", "他说：“经济发展很快。”"),
        ("他看著乾淨的著名學者", "他看着干净的著名学者"),
        ("王乾和張乾說話", "王乾和张乾说话"),
        ("ＧＤＰ 增长３．５％", "GDP 增长3.5%"),
        ("约翰・史密斯和乔治•米勒", "约翰·史密斯和乔治·米勒"),
        ("\ufeff中\u200b国\u3000经\u00ad济\t发展\xa0", "中国 经济 发展"),
        ("中国\u2028经济\x85发展\x0c很\r快", "中国 经济 发展 很 快"),
    ],
)
def test_tokenize_variants_equal_standard_forms(variant, clean):
    assert tokenize_words(variant) == tokenize_words(clean)


@pytest.mark.parametrize("name", ["王乾", "魏徵", "於梨华", "张三", "陆一鸣", "四川"])
def test_normalize_preserves_names(name):
    assert TOKENIZER.normalize(name) == name
    assert "".join(tokenize_words(f"记者采访了{name}的家人")) == f"记者采访了{name}的家人"


@pytest.mark.parametrize("word", ["iPhone", "COVID-19", "5G", "C++", "U.S.", "AT&T", "Café"])
def test_tokenize_latin_word_is_one_verbatim_token(word):
    _, token, _ = TOKENIZER.tokenize(f"用{word}吧")
    assert token == Token(word.lower(), 1, 1 + len(word), TokenKind.VERBATIM)


def test_tokenize_cuts_override_segmentation():
    assert tokenize_words("中国人民") == ["中国", "人民"]
    assert tokenize_words("中国人民", [1, 3]) == ["中", "国人", "民"]


def test_sentence_ends_follow_closing_marks():
    line = "他说：“好。”<b>她走了！</b>“行吗？”他问。见1.2节"
    tokens = TOKENIZER.tokenize(line)
    starts = [tokens[index].start for index in TOKENIZER.sentence_ends(line, tokens)]
    assert starts == [line.index("<b>"), line.index("“行"), line.index("见")]


def test_split_unknown_returns_known_parts():
    parts = TOKENIZER.split_unknown(Token("赣南大学", 2, 6), {"大", "学", "大学"}.__contains__)
    assert parts == [Token("赣南", 2, 4), Token("大学", 4, 6)]


def test_romanize_returns_pinyin():
    assert TOKENIZER.romanize("西安") == "Xi'an"
    assert TOKENIZER.romanize("《長江》、１２") == "“Changjiang”,12"


def test_romanize_any_cjk_character_returns_non_cjk_text():
    symbols = [*range(0x3001, 0x3040), *range(0x3105, 0x3130), *range(0x3190, 0x3400)]
    characters = [*range(0x2E80, 0x2FD6), *range(0x3400, 0xA000, 37), *range(0x20000, 0x323B0, 97)]
    for code in symbols + characters:
        written = TOKENIZER.romanize(chr(code))
        assert written
        assert not re.search(
            "[\u2e80-\u303f\u3100-\u312f\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003ffff]", written
        )


def test_normalize_faulty_converter_keeps_simplified_characters(monkeypatch):
    converter = SimpleNamespace(convert=lambda text: text.translate(str.maketrans("坏這", "坯这")))
    monkeypatch.setattr(script, "_load_converter", lambda: converter)
    assert script.normalize("坏人") == "坏人"
    assert script.normalize("這个坏人") == "这个坏人"


def test_normalize_rare_simplified_character_is_unchanged():
    assert script.normalize("蒜薹和袷袢") == "蒜薹和袷袢"


def test_romanize_character_without_reading_keeps_whole_code_point():
    assert ChineseTokenizer(Settings()).romanize("𠮷") == "[U+20BB7]"


@pytest.mark.parametrize(
    ("line", "tag_count"),
    [
        ("张**和李**被带走", 0),
        ("被告人王*与證人陳*见面", 0),
        ("张**的电话是138****5678", 0),
        ("提高**产量**", 2),
        ("他姓**张**", 2),
    ],
)
def test_tokenize_redaction_asterisks_are_not_emphasis(line, tag_count):
    tokens = TOKENIZER.tokenize(line)
    assert sum(token.kind == TokenKind.TAG for token in tokens) == tag_count
