from decimal import Decimal
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from namt_core.plugin import Settings
from namt_core.text import Document, Name, Proposal, Sentence, Word
from namt_plugins.languages.chinese.language import Chinese
from namt_plugins.languages.chinese.tokenizer import ChineseTokenizer
from namt_plugins.languages.latin import LatinSettings
from namt_plugins.languages.latin.tokenizer import LatinTokenizer
from namt_plugins.proposers.english_numbers.proposer import EnglishNumberProposer
from namt_toolkit.facts.english_words import SCALES

MODEL = SimpleNamespace(
    source_tokenizer=LatinTokenizer(LatinSettings()), target_tokenizer=ChineseTokenizer(Settings())
)


def propose_numbers(line, names=(), proposals=()):
    sentence = Sentence(line, 0, MODEL.source_tokenizer.tokenize(line), [*names], [*proposals])
    proposer = EnglishNumberProposer(Settings())
    proposer.load(None, MODEL)
    proposer.propose(Document([line], [sentence]))
    return sentence


def replace_numbers(line, names=()):
    sentence = propose_numbers(line, names)
    defaults = [p for p in sentence.proposals if not p.features["number_variant"]]
    assert all(proposal.forced for proposal in sentence.proposals)
    for proposal in sorted(defaults, key=lambda proposal: -proposal.start):
        start, end = sentence.tokens[proposal.start].start, sentence.tokens[proposal.end - 1].end
        line = f"{line[:start]}[{''.join(word.text for word in proposal.words)}]{line[end:]}"
    return line


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("1.4 billion people", "[14亿] people"),
        ("3.25 million", "[325万]"),
        ("123.456 million", "[1.23456亿]"),
        ("2 trillion", "[2万亿]"),
        ("1,200 million", "[12亿]"),
        ("5 thousand", "[5000]"),
        ("25,000 homes", "[25,000] homes"),
        ("0.50", "[0.50]"),
        ("twenty-five", "[25]"),
        ("three hundred thousand", "[30万]"),
        ("half a million", "[50万]"),
        ("two and a half million euros", "[250万欧元]"),
        ("１.４\xa0billion", "[14亿]"),
        ("$1.4 billion", "[14亿美元]"),
        ("US$5m", "[500万美元]"),
        ("£2.5bn", "[25亿英镑]"),
        ("€19.99", "[19.99欧元]"),
        ("HK$300 million", "[3亿港元]"),
        ("$5 million Canadian dollars", "[500万加拿大元]"),
        ("R$5 million", "[R$500万]"),
        ("¥3 billion", "[¥30亿]"),
        ("RMB 600 million", "[6亿元人民币]"),
        ("five yuan", "[5元]"),
        ("500 rupees", "[500卢比]"),
        ("3 billion won", "[30亿韩元]"),
        ("the class of 2019 won the cup", "the class of [2019年] won the cup"),
        ("weighs 200 pounds", "weighs [200] pounds"),
        ("6.5 percent", "[6.5%]"),
        ("ten per cent", "[10%]"),
        ("growth of -2.1%", "growth of [-2.1%]"),
        ("0.3 percentage points", "[0.3个百分点]"),
        ("$3-5 million", "[300万至500万美元]"),
        ("3 to 5 million", "[300万] to [500万]"),
        ("between two and three billion", "between [20亿] and [30亿]"),
        ("from 800 to 2 million", "from [800] to [200万]"),
        ("10-15%", "[10%至15%]"),
        ("won 3-1", "won [3-1]"),
        ("a 14-day stay", "a [14]-day stay"),
        ("on March 5, 2020, he", "on [2020年3月5日], he"),
        ("5th of Sept. 1999", "[1999年9月5日]"),
        ("July 4-6", "[7月4日至6日]"),
        ("in May 2021", "in [2021年5月]"),
        ("In May 5 million left", "In May [500万] left"),
        ("On May 5, 2000 people left", "On [5月5日], [2000] people left"),
        ("said on the 26th that", "said [26日] that"),
        ("on the evening of the 3rd,", "on the evening of [3日],"),
        ("on the 26th floor", "on the [第26] floor"),
        ("2020-03-05", "[2020年3月5日]"),
        ("since 2008.", "since [2008年]."),
        ("about 2000 died", "about [2000] died"),
        ("2016-2020", "[2016年至2020年]"),
        ("the 1990s", "the [20世纪90年代]"),
        ("the 21st century", "the [21世纪]"),
        ("the 75th session", "the [第75] session"),
        ("at 3:30 p.m. today", "at [下午3:30] today"),
        ("12am or 12 pm", "[凌晨0点] or [中午12点]"),
        ("a 32-week-old and a 7-year-old", "a [32周大] and a [7岁]"),
        ("C++ or C#.", "[C++] or [C#]."),
        ("at 15:30", "at [15:30]"),
        ("call 555-010-9999", "call [555-010-9999]"),
        ("on 03/04/2020", "on [03/04/2020]"),
        ("open report.pdf", "open [report.pdf]"),
    ],
)
def test_propose_with_number_forces_chinese_form(line, expected):
    assert replace_numbers(line) == expected


@pytest.mark.parametrize(
    "line",
    [
        "one of the three",
        "tens of thousands",
        "several hundred thousand",
        "COVID-19 and 5G",
        "a 100m race",
        "May we march?",
        "see https://example.com/2020/5",
    ],
)
def test_propose_without_exact_number_adds_nothing(line):
    assert replace_numbers(line) == line


def test_propose_inside_name_adds_nothing():
    assert replace_numbers("Channel 4 said", [Name(0, 9, "ORG")]) == "Channel 4 said"


def test_propose_with_name_inside_amount_removes_name():
    name = Name(0, 2, "LOC")
    sentence = propose_numbers("US$5", [name], [Proposal(0, 1, (Word("美国"),), name=name)])
    assert sentence.names == []
    assert [[word.text for word in p.words] for p in sentence.proposals] == [["5", "美元"]]


@given(st.decimals("0.001", "999.999", places=3), st.sampled_from(sorted(SCALES)))
def test_propose_with_scaled_amount_preserves_value(mantissa, scale):
    (quantity,) = Chinese().find_quantities(replace_numbers(f"${mantissa} {scale}"))
    assert Decimal(mantissa) * SCALES[scale] in quantity.values
    assert quantity.currency == "USD"
