from pathlib import Path

import pytest

from conftest import TOY_DATA
from namt_core.config.loading import load_config
from namt_plugins.commands.setup import config_template

pytestmark = pytest.mark.usefixtures("corpus")


def test_init_config_trains_unmodified(run_namt):
    Path("tune.zh").write_text("猫 狗 鱼\n鸟 马 猫 狗\n", "utf-8")
    Path("tune.en").write_text("cat dog fish\nbird horse cat dog\n")
    made = run_namt("init", "a.zh", "a.en", "--tune", "tune.zh", "tune.en", "--out", "my/c.yaml")
    assert made.status == 0
    assert [use.name for use in load_config("my/c.yaml").proposers] == ["chinese_numbers"]
    assert run_namt("train", "my/c.yaml", "--out", "model", "--threads", 1).status == 0
    assert run_namt("translate", "model", stdin="马\n").out.lower() == "horse\n"


def test_init_with_names_translates_and_checks_unseen_name(run_namt):
    assert run_namt("init", TOY_DATA / "train.zh", TOY_DATA / "train.en", "--names").status == 0
    assert run_namt("train", "namt.yaml", "--out", "model", "--threads", 1).status == 0
    Path("zh").write_text("部长王文静会见了记者。", "utf-8")
    Path("en").write_text("Minister Wang Wenjin met reporters.")
    assert "Wang Wenjing" in run_namt("translate", "model", "-i", "zh").out
    assert "Wang Wenjing" in run_namt("check", "model", "--source", "zh", "--translation", "en").out


def test_init_with_latin_source_copies_names(run_namt):
    assert run_namt("init", "a.zh", "a.en", "--languages", "sw", "en", "--names").status == 0
    assert load_config("namt.yaml").names.translators[-1].name == "copy"


@pytest.mark.parametrize(
    ("min_pairs", "expected"), [(61, ["word_order", "paired_marks"]), (62, ["paired_marks"])]
)
def test_init_enables_word_order_only_for_large_corpus(run_namt, monkeypatch, min_pairs, expected):
    monkeypatch.setattr(config_template, "MIN_WORD_ORDER_PAIRS", min_pairs)
    assert run_namt("init", "a.zh", "a.en").status == 0
    assert [use.name for use in load_config("namt.yaml").features] == expected


def test_init_quotes_yaml_special_values(run_namt):
    Path("a: #1, [b].tsv").write_text("hund\tdog\n")
    assert run_namt("init", "a: #1, [b].tsv", "--languages", "no", "en").status == 0
    config = load_config("namt.yaml")
    assert config.source.language == config.source.tokenizer.settings.language == "no"
    assert config.data.train["corpus"].tsv.path.name == "a: #1, [b].tsv"
    assert not config.proposers


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.zh", "short.en"], "has 61 lines but"),
        (["a.zh", "absent.en"], "there is no file"),
        (["a.zh"], "--languages"),
        (["a.en", "a.zh", "--languages", "sw", "zh", "--names"], "English source"),
        (["a.zh", "a.en", "--out", "short.en"], "short.en exists"),
    ],
)
def test_init_with_invalid_arguments_writes_nothing(run_namt, arguments, message):
    Path("short.en").write_text("one\n")
    outcome = run_namt("init", *arguments)
    assert outcome.status == 1
    assert message in outcome.err
    assert not Path("namt.yaml").exists()
    assert Path("short.en").read_text() == "one\n"
