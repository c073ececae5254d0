import re

import pytest

from namt_core import Translator
from namt_core.lines import read_lines
from namt_core.text import Name
from namt_plugins.commands.demo.command import DATA
from namt_plugins.commands.demo.labels import augment_person_names
from namt_toolkit.formats.cedict import extract_glosses, parse_entries
from namt_toolkit.names.annotations import AnnotatedLine


def test_extract_glosses_returns_short_glosses_of_single_tokens(tiny_translator):
    entries = [
        "# 注 注 [zhu4] /comment/",
        "擊球 击球 [ji1 qiu2] /(sport) to bat (a ball)/to hit/",
        "農村土地 农村土地 [nong2 cun1 tu3 di4] /rural land/",
        "張 张 [Zhang1] /surname Zhang/",
        "汕尾 汕尾 [Shan4 wei3] /Shanwei, city in Guangdong/",
        "國資 国资 [guo2 zi1] /see 國有|国有[guo2 you3]/",
    ]
    glosses = extract_glosses(parse_entries(entries), tiny_translator.model.source_tokenizer)
    assert list(glosses) == [("击球", "bat"), ("汕尾", "Shanwei")]


def test_augment_person_names_shifts_offsets():
    row = AnnotatedLine(
        "北京的张伟去上海", [Name(0, 2, "LOC"), Name(3, 5, "PER"), Name(6, 8, "LOC")]
    )
    _, (text, names) = augment_person_names([row], ["欧阳修"])
    assert [text[name.start : name.end] for name in names] == ["北京", "欧阳修", "上海"]


def test_demo_test_set_is_disjoint_from_training_data():
    seen = {*read_lines(DATA / "train.zh"), *read_lines(DATA / "tune.zh")}
    assert seen.isdisjoint(read_lines(DATA / "test.zh"))


@pytest.mark.slow
def test_demo_translates_names_only_with_name_components(run_namt, tmp_path):
    outcome = run_namt("demo", "--out", tmp_path / "model", "--threads", 1)
    assert outcome.status == 0, outcome.err
    without, named = (
        re.findall(f"{label} names  (.*)", outcome.out) for label in ("without", "with")
    )
    assert len(without) == len(named) == len(read_lines(DATA / "test.zh"))
    assert not re.search("[\u3000-\u9fff\uff00-\uffef]", "".join(without + named))
    assert "Cui Mingyuan" in named[0]
    assert "Cui Mingyuan" not in without[0]
    assert "650 million" in without[2]
    assert Translator.load(tmp_path / "model").translate("北京") == "Beijing"
