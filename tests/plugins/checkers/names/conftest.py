from pathlib import Path

import pytest

from namt_core.storage.model_directory import load_model
from namt_core.text import Name
from namt_plugins.checkers.names import CheckSettings
from namt_plugins.checkers.names.checker import NameChecker

NAMES = {
    **dict.fromkeys(["赵立群", "孙海涛", "张朝晖", "单志强", "斯米尔诺夫", "乔治·米勒"], "PER"),
    **dict.fromkeys(["陈伟明", "王明", "韦德理", "周娜 滕怀金"], "PER"),
    **dict.fromkeys(["中国", "上海", "奥地利"], "LOC"),
    "世界卫生组织": "ORG",
}
DICTIONARY = """\
世界卫生组织\tWorld Health Organization\tORG
斯米尔诺夫\tSmirnov\tPER
韦德理\tPeter Wade\tPER
河口晨报\tEstuary Herald\tORG
奥地利\tAustria\tLOC
"""
TAGGED_TARGETS = ["Zhao Liqun", "Sun Haitao", "Peter Brook"]


class ListTagger:
    """A fake tagger, so that these tests do not depend on a tagger trained on a toy corpus."""

    def tag(self, lines, side):
        known = NAMES if side == "source" else dict.fromkeys(TAGGED_TARGETS, "PER")
        return [
            sorted(
                Name(line.index(text), line.index(text) + len(text), kind)
                for text, kind in known.items()
                if text in line
            )
            for line in lines
        ]


@pytest.fixture(scope="session")
def names_model(train_tiny, tmp_path_factory):
    names = tmp_path_factory.mktemp("names") / "names.tsv"
    names.write_text(DICTIONARY, "utf-8")
    translators = f"[mined, pinyin, {{use: dictionary, cedict: false, files: [{names}]}}]"
    section = f"names={{tagger: bilingual, pairer: joint, translators: {translators}}}"
    return train_tiny(section, "data.tune=null", "rerankers=[names]")


@pytest.fixture(autouse=True)
def _list_tagger(monkeypatch):
    monkeypatch.setattr("namt_core.model.Model.tagger", ListTagger())


@pytest.fixture
def checker(names_model):
    checker = NameChecker(CheckSettings())
    checker.load(Path(), load_model(names_model))
    return checker
