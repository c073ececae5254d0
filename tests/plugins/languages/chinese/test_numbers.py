import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from namt_core.forced_spans import COPY
from namt_core.plugin import Settings
from namt_core.text import Document, Name, Proposal, Sentence, TokenKind, Word
from namt_plugins.languages.chinese.numbers import NumberProposer
from namt_plugins.languages.chinese.tokenizer import ChineseTokenizer

PROPOSER = NumberProposer(Settings())


def propose(line, names=()):
    cuts = [edge for name in names for edge in name[:2]]
    tokenizer = ChineseTokenizer(Settings())
    cuts += PROPOSER.find_cuts(line, tokenizer.tokenize(line), names)
    sentence = Sentence(line, 0, tokenizer.tokenize(line, cuts), list(names))
    PROPOSER.propose(Document([line], [sentence]))
    return sentence


def join_words(proposal):
    return " ".join(word.text for word in proposal.words)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("3.5亿", "350 million"),
        ("３．５億", "350 million"),
        ("1.2万亿元", "1.2 trillion yuan"),
        ("1234.5678万", "12,345,678"),
        ("4.4万", "44,000"),
        ("1万5千", "15,000"),
        ("三千五百万美元", "$ 35 million"),
        ("一亿两千万", "120 million"),
        ("一万零五", "10,005"),
        ("三千五", "3,500"),
        ("三点五亿", "350 million"),
        ("30多万", "more than 300,000"),
        ("3至5万元", "30,000 to 50,000 yuan"),
        ("1欧元", "1 euro"),
        ("5千米", "5 kilometers"),
        ("百分之十二", "12 %"),
        ("百分之百", "100 %"),
        ("-0.50 %", "-0.50 %"),
        ("9月27日", "September 27"),
        ("二〇一九年十月一日", "October 1 , 2019"),
        ("9月29日至10月8日", "September 29 to October 8"),
        ("2019年上半年", "the first half of 2019"),
        ("2019年第三季度", "the third quarter of 2019"),
        ("2019年底", "the end of 2019"),
        ("2011-2017年", "2011 - 2017"),
        ("20世纪90年代", "the 1990s"),
        ("下午3点半", "3:30 pm"),
        ("22日", "the 22nd"),
        ("第112", "112th"),
        ("2019-09-27", "2019 - 09 - 27"),
        ("007", "007"),
        ("4万多亿元", "more than 4 trillion yuan"),
        ("六十来万", "about 600,000"),
        ("三四百", "300 or 400"),
        ("几十万", "hundreds of thousands"),
        ("十几万", "more than 100,000"),
        ("1万8", "18,000"),
        ("三到五亿元", "300 million to 500 million yuan"),
        ("5000到1万", "5,000 to 10,000"),
        ("3千5百万", "35 million"),
        ("叁万伍仟元", "35,000 yuan"),
        ("壹佰贰拾叁元肆角伍分", "123.45 yuan"),
        ("港币500万元", "5 million Hong Kong dollars"),
        ("1.2兆元", "1.2 trillion yuan"),
        ("100兆瓦", "100 megawatts"),
        ("三万五千米", "35,000 meters"),
        ("一百度", "100 degrees"),
        ("-5℃至3℃", "-5°C to 3°C"),
        ("20°C", "20°C"),
        ("8胜2负1平", "8 wins , 2 losses and 1 draw"),
        ("打八五折", "15 % off"),
        ("七八成", "70 % or 80 %"),
        ("千分之三", "3 per thousand"),
        ("万分之五", "5 in 10,000"),
        ("三分之二", "two thirds"),
        ("30里路", "30 li"),
        ("一米七五", "1.75 meters"),
        ("一个半小时", "1.5 hours"),
        ("晚上1点", "1 am"),
        ("中午1点", "1 pm"),
        ("下午三点一刻", "3:15 pm"),
        ("差五分三点", "2:55"),
        ("上午9点到11点", "9 am to 11 am"),
        ("民國112年5月3日", "May 3 , 2023"),
        ("民国一百一十二年", "2023"),
        ("二○○八年", "2008"),
        ("二OO八年", "2008"),
        ("二千零八年", "2008"),
        ("公元前221年", "221 BC"),
        ("七八十年代", "the 1970s and 1980s"),
        ("农历八月十五", "the 15th day of the eighth lunar month"),
        ("2018—2020", "2018 to 2020"),
        ("1" * 40, "1" * 40),
    ],
)
def test_propose_unambiguous_number_forces_whole_span(source, expected):
    sentence = propose(f"是{source}。")
    assert join_words(sentence.proposals[0]) == expected
    for proposal in sentence.proposals:
        assert proposal.forced
        assert sentence.get_surface_text(proposal.start, proposal.end) == source
        assert proposal.features.keys() == PROPOSER.weights.keys()


@pytest.mark.parametrize(("source", "expected"), [("八成", "80 %"), ("十一", "11")])
def test_propose_ambiguous_number_is_optional(source, expected):
    proposal = propose(source).proposals[0]
    assert (join_words(proposal), proposal.forced) == (expected, False)


@pytest.mark.parametrize(
    "line",
    [
        "张三",
        "陆一鸣",
        "四川",
        "九寨沟",
        "万一",
        "千万不要",
        "十分好",
        "十三五",
        "一起",
        "一五一十",
        "十万火急",
        "三十而立",
        "成千上万",
        "一点一点",
        "晚一点",
        "一波三折",
        "十四五规划",
        "大陆万科",
        "百度",
        "三五成群",
    ],
)
def test_propose_skips_names_and_idioms(line):
    assert propose(line).proposals == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("活了1500年", ["1,500 years"]),
        ("到了1500年", ["1500"]),
        ("两万一个月", ["20,000 per month"]),
        ("投资5亿2019年完工", ["500 million", "2019"]),
        ("2019万科年报", ["2019"]),
        ("1000万科研经费", ["10 million"]),
        ("5元素", ["5"]),
        ("花了300块。", ["300 yuan"]),
        ("300块砖", ["300"]),
        ("10万到20万之间", ["100,000 and 200,000"]),
        ("1年多次", ["1"]),
        ("人数十万", ["100,000"]),
        ("近千家", ["1,000"]),
        ("有近三成是", ["30 %"]),
        ("已有%d万人", ["× 10,000"]),
        ("共{total}千万", ["× 10 million"]),
        ("买一送一", ["buy one get one free"]),
        ("全场買3贈1活动", ["buy three get one free"]),
        ("买两瓶送一瓶。", ["buy two get one free"]),
        ("买2送10元", ["2", "10 yuan"]),
        ("比去年多一倍", ["100 % more"]),
        ("比那里贵了近两倍", ["nearly 200 % more expensive"]),
        ("比上月少了300人", ["300 fewer"]),
        ("比预算少20%", ["20 % less"]),
        ("比赛最多20人", ["20"]),
        ("哥伦比亚人口众多5000万", ["50 million"]),
        ("比利时球员罗纳尔多35岁", ["35 years old"]),
        ("这比多伦多5所大学更好", ["5"]),
        ("利比亚比去年多500人", ["500 more"]),
        ("比哥伦比亚多500人", ["500 more"]),
        ("GDP14亿", ["1.4 billion"]),
    ],
)
def test_propose_context_determines_number_boundaries(line, expected):
    first_by_start = {p.start: p for p in reversed(propose(line).proposals)}
    assert [join_words(first_by_start[start]) for start in sorted(first_by_start)] == expected


def test_propose_skips_tagged_name():
    sentence = propose("301医院有20人", [Name(0, 5, "ORG")])
    assert {join_words(proposal) for proposal in sentence.proposals} == {"20"}


@pytest.mark.parametrize(
    ("line", "confidence", "expected"),
    [
        ("八栋楼", 0.6, {"eight"}),
        ("三艘船", 0.5, {"three"}),
        ("八栋楼", 1, set()),
        ("五台山", 0.5, set()),
    ],
)
def test_propose_overrides_only_uncertain_name_that_is_counted_noun(line, confidence, expected):
    sentence = propose(line, [Name(0, 3, "LOC", confidence)])
    assert set(map(join_words, sentence.proposals)) == expected
    assert bool(sentence.names) == (not expected)


def test_propose_joins_placeholder_and_magnitude():
    line = "%d万人"
    copy = Proposal(0, 1, (Word("%d", TokenKind.VERBATIM),), forced=True, origin=COPY)
    sentence = Sentence(line, 0, ChineseTokenizer(Settings()).tokenize(line, [3]), [], [copy])
    PROPOSER.propose(Document([line], [sentence]))
    first = sentence.proposals[0]
    assert (first.start, first.end, join_words(first), first.forced) == (0, 2, "%d × 10,000", True)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("0123.,:-%零一两三九十百千万亿点年月日时分之第多元成个至", max_size=12))
def test_propose_covers_each_digit_with_one_forced_span(line):
    sentence = propose(line)
    spans = {(p.start, p.end) for p in sentence.proposals if p.forced}
    for index, token in enumerate(sentence.tokens):
        if token.word[0] in "0123":
            assert sum(start <= index < end for start, end in spans) == 1


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("气温降到零下二十度", ["to -20 degrees"]),
        ("員工減至約５００人", ["to about 500"]),
        ("税率由17%降为13%", ["from 17 %", "to 13 %"]),
        ("利润减少了200万元。", ["by 2 million yuan"]),
        ("增加了200万元投资", ["2 million yuan"]),
        ("增幅为5%", ["5 %"]),
        ("人口增长了两倍", ["by 200 %"]),
        ("速度提高了近十倍", ["by nearly ten times"]),
        ("是去年的三倍", ["three times"]),
        ("产量增加了一倍。", ["doubled"]),
        ("销量翻了两番", ["quadrupled"]),
        ("翻了三番", ["increased 8 -fold"]),
        ("他翻了一番抽屉", []),
        ("致1死3伤", ["1 dead and 3 injured"]),
        ("体温三十八度五", ["38.5 degrees"]),
        ("涨至80美元以上", ["to more than $ 80"]),
        ("这条鱼重二两。", ["2 liang"]),
        ("他买了四本书", ["four"]),
        ("他上三年级", []),
        ("时间缩短了两个小时。", ["by two"]),
        ("房价5万一平米", ["50,000 per square meter"]),
        ("他花了两百欧。", ["200 euros"]),
        ("<b>1</b>万科发布公告", ["1"]),
        ("成立三周年", []),
        ("共有<b>3.5</b>万人", ["35,000 </b>"]),
        ("投資**１.５**億美元", ["$ 150 ** million"]),
        ("<b>3</b>至<b>5</b>万人", ["30,000 </b> to <b> 50,000 </b>"]),
        ("降至<b>3.5</b>%", ["to <b> 3.5 </b> %"]),
        ("<td>3</td><td>万人</td>", ["3", "× 10,000"]),
    ],
)
def test_propose_amount_in_context_keeps_its_meaning(line, expected):
    first_by_start = {}
    for proposal in propose(line).proposals:
        if proposal.forced:
            first_by_start.setdefault(proposal.start, join_words(proposal))
    assert list(first_by_start.values()) == expected
