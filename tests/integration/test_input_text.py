"""Real-world input text through the CLI, the Python API and HTTP."""

import re

import pytest
from fastapi.testclient import TestClient

from namt_core import Translator
from namt_plugins.commands.serve.app import create_app
from namt_plugins.commands.serve.service import Limits
from support.named_system import NAME_MEMORY_OVERRIDES, ListedTagger

PLAIN_LINES = ["中国经济去年增长了6.1%。", "记者王乾说：“公司将发展iPhone。”"]
CHINESE = re.compile("[\u2e80-\u303f\u3400-\u9fff\uff00-\uffef\U00020000-\U0003ffff]")


SYSTEMS = {"hiero": (), "phrase": ("decoder=phrase",), "names": NAME_MEMORY_OVERRIDES}
INTERFACES = ["cli", "python", "http", "libretranslate"]


@pytest.fixture
def create_interface(run_namt, train_tiny):
    """`create_interface(name, system)` returns a function that translates a list of lines."""

    def create_interface(name, system):
        model = train_tiny(*SYSTEMS[system])
        translator = Translator.load(model)

        def translate_with_cli(lines):
            outcome = run_namt("translate", model, "--threads", 1, stdin="\n".join(lines) + "\n")
            assert outcome.status == 0, outcome.err
            return outcome.out.split("\n")[:-1]

        def post_json(path, **body):
            client = TestClient(create_app(translator, Limits()), "http://localhost")
            return client.post(path, json=body).json()

        return {
            "cli": translate_with_cli,
            "python": translator.translate,
            "http": lambda lines: [
                line["text"]
                for line in post_json("/v1/translate", text="\n".join(lines) + "\n")["translations"]
            ],
            "libretranslate": lambda lines: post_json(
                "/translate", q="\n".join(lines), source="zh", target="en"
            )["translatedText"].split("\n"),
        }[name]

    return create_interface


@pytest.fixture(
    params=[*((name, "hiero") for name in INTERFACES), ("python", "phrase"), ("python", "names")],
    ids="-".join,
)
def translate(request, create_interface):
    return create_interface(*request.param)


def test_translate_treats_other_toolkits_syntax_as_text(translate):
    texts = ["[X]", "[1]", "[]", "((", "|||", "<s>", "</s>", "<unk>", "&amp;", "<b>", "ORG", "PER"]
    for text, line in zip(texts, translate([f"公司{text}发展" for text in texts]), strict=True):
        assert line.count(text) == 1
        assert "company" in line.lower()


@pytest.mark.parametrize("character", "\u2028\u2029\x85\f\v\r\xa0\u3000\t")
def test_translate_treats_unicode_whitespace_as_space(translate, character):
    assert translate([f"{character}中国{character}经济增长", "公司"]) == translate(
        ["中国 经济增长", "公司"]
    )


@pytest.mark.parametrize("character", "\u200b\u200c\u200d\u2060\ufeff\u00ad\u200e")
def test_translate_ignores_zero_width_characters(translate, character):
    assert translate([character.join(line) for line in PLAIN_LINES]) == translate(PLAIN_LINES)


def test_translate_blank_line_returns_empty_line(translate):
    first, second = translate(PLAIN_LINES)
    assert translate(["", PLAIN_LINES[0], " \u3000\u200b", PLAIN_LINES[1], ""]) == [
        "",
        first,
        "",
        second,
        "",
    ]


def test_translate_normalizes_traditional_and_full_width_forms(translate):
    variants = ["中國經濟去年增長了６．１％。", "記者王乾說：「公司將發展ｉＰｈｏｎｅ。」"]
    assert translate(variants) == translate(PLAIN_LINES)


def test_translate_name_with_numeral_outputs_no_digits(translate):
    for line in translate(["张三", "陆一鸣", "四川"]):
        assert line.replace(" ", "").isalpha()


@pytest.mark.parametrize("dot", "・•‧")
def test_translate_normalizes_middle_dots(translate, dot):
    assert translate([f"约翰{dot}史密斯说"]) == translate(["约翰·史密斯说"])


def test_translate_names_and_digits_outputs_each_once(translate):
    single, several = translate(["北京", "北京 上海 2046"])
    assert single == "Beijing"
    assert [several.count(part) for part in ("Beijing", "Shanghai", "2046")] == [1, 1, 1]


def test_translate_converts_numbers_and_dates(translate):
    (line,) = translate(["9月27日，投资达到7.3亿元，增长了百分之十九。"])
    assert "September 27" in line
    assert "730 million" in line
    assert re.search("19(%| percent)", line)


def test_translate_copies_verbatim_text_exactly_once(translate):
    texts = ["%s", "{0}", "https://Example.com/A?b=1&c=2", "http://a.cn/臺灣", "Li.Na@Example.com"]
    texts += ["eBay", "Peter de Wit", "😀", "👨\u200d👩\u200d👧"]
    for text, line in zip(
        texts, translate([f"请访问 {text} 的网站。" for text in texts]), strict=True
    ):
        assert line.count(text) == 1


def test_translate_preserves_case_at_sentence_start(translate):
    lines = translate(["iPhone的价格", "NASA的报告", "iPhone", "公司"])
    assert "iPhone" in lines[0]
    assert "NASA" in lines[1]
    assert lines[2] == "iPhone"
    assert lines[3][0].isupper()


def test_translate_keeps_tags_around_their_words(translate):
    (line,) = translate(["比赛将在<b>北京</b>举行，<i>中国经济</i>增长了。"])
    assert re.findall("<.*?>", line) == ["<b>", "</b>", "<i>", "</i>"]
    assert "<b>Beijing</b>" in line
    assert re.search("<i>[^<]*Chin[^<]*</i>", line)


def test_translate_romanizes_unknown_text(translate):
    lines = translate(["公司饕餮", "《𠮷㐀》、【㈱】〇々～", "中国饕"])
    assert not CHINESE.search("".join(lines))
    assert "Taotie" in lines[0]
    assert "Tao" in lines[2]


def test_translate_paragraph_matches_separate_sentences(translate):
    assert translate(["".join(PLAIN_LINES * 30)]) == [" ".join(translate(PLAIN_LINES) * 30)]


def test_translate_long_unterminated_sentence_drops_no_words(translate):
    (line,) = translate(["北京和上海，" * 150])
    assert line.count("Beijing") == line.count("Shanghai") == 150


@pytest.mark.parametrize("name", INTERFACES)
def test_translate_tagged_name_is_unsplit_and_consistent(create_interface, monkeypatch, name):
    class FirstMatchTagger(ListedTagger):
        def tag(self, lines, side):
            return [names[:1] for names in super().tag(lines, side)]

    people = dict.fromkeys(["崔明远", "约翰•史密斯", "陆一鸣", "王乾"], "PER")
    monkeypatch.setattr("namt_core.model.Model.tagger", FirstMatchTagger(people))
    translate = create_interface(name, "names")
    single, dotted, numeral, converted, repeated = translate(
        [
            "崔明远",
            "美国代表约翰•史密斯说。",
            "记者陆一鸣说。",
            "部长王乾访问了北京。",
            "市长崔明远会见了记者。崔明远说，经济增长了。记者采访了崔明远。" * 3,
        ]
    )
    assert single == "Cui Mingyuan"
    assert dotted.count("John Smith") == 1
    assert "Lu Yiming" in numeral
    assert "Wang Qian" in converted
    assert repeated.count("Cui Mingyuan") == 9
