"""English to Chinese, on the demo's corpus reversed."""

import pytest
import regex

from conftest import TOY_DATA
from namt_core import Glossary, Translator
from namt_core.cli import run
from namt_core.config.loading import load_config
from namt_core.errors import NamtError
from namt_core.glossary import Entry
from namt_plugins.checkers.names import CheckSettings
from namt_plugins.checkers.names.checker import NameChecker
from namt_toolkit.names.findings import apply_repairs

pytestmark = pytest.mark.slow

NAME_LIST = "玛丽\tMary\tPER\n史密斯\tSmith\tPER\n旺\tWang\tPER\n青川机电\tQingchuan Motors\tORG\n"


@pytest.fixture(scope="module")
def config_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("en-zh") / "namt.yaml"
    files = [str(TOY_DATA / name) for name in ("train.en", "train.zh")]
    assert run(["init", *files, "--names", "--out", str(path)]) == 0
    path.with_name("list.tsv").write_text(NAME_LIST, "utf-8")
    text = path.read_text().replace(
        "dictionary, name", "{use: dictionary, lists: [list.tsv]}, name"
    )
    path.write_text(text)
    return path


def train_translator(config_path, name, *options):
    directory = config_path.with_name(name)
    assert (
        run(["train", str(config_path), "--out", str(directory), "--threads", "1", *options]) == 0
    )
    return Translator.load(directory)


@pytest.fixture(scope="module")
def translator(config_path):
    return train_translator(config_path, "model")


@pytest.fixture(scope="module")
def checker(translator):
    checker = NameChecker(CheckSettings())
    checker.load(None, translator.model)
    return checker


def translate_line(translator, line):
    return translator.translate([line])[0]


def test_init_with_chinese_target_selects_chinese_components(config_path):
    config = load_config(config_path)
    assert config.target.writer.name == "chinese"
    assert config.proposers[0].name == "english_numbers"


def test_english_numbers_with_other_languages_is_rejected(tiny_config):
    with pytest.raises(NamtError, match="english_numbers needs"):
        load_config(tiny_config, ["proposers=[english_numbers]"])


@pytest.mark.parametrize("writer", ["chinese", "truecase"])
def test_translate_with_either_writer_gives_unspaced_full_width_text(config_path, writer):
    translator = train_translator(config_path, writer, "--set", f"target.writer={writer}")
    text = translate_line(translator, " ".join((TOY_DATA / "test.en").read_text().splitlines()))
    assert text.count("。") >= 5
    assert not regex.search(r"[\p{Han}，。] | [\p{Han}，。]|\p{Han}[,.:?!\"]", text)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("The company invested $1.4 billion.", "14亿美元"),
        ("The meeting was held on March 5, 2020.", "2020年3月5日"),
        ("Mr. Mary J. Smith said so.", "史密斯"),
        ("He visited Qingchuan Motors yesterday.", "青川机电"),
        ("He visited Portugal yesterday.", "葡萄牙"),
        ("See https://example.com/a?b=1 and {name}.", "https://example.com/a?b=1"),
    ],
)
def test_translate_with_fact_keeps_it(translator, line, expected):
    assert expected in translate_line(translator, line)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Mary J. Smith", "玛丽·J·史密斯"),
        ("Mary Zzyzxq", "Mary Zzyzxq"),
        ("Ma Lina", "Ma Lina"),
        ("Kim Mary", "Kim Mary"),
    ],
)
def test_rank_name_with_unlisted_person_composes_or_copies(translator, name, expected):
    assert translator.model.name_proposer.rank_name(name, "PER").candidates[0].text == expected


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("President Trump visited Portugal.", "特朗普总统访问了葡萄牙。"),
        ("President Trump visited Portugal.", "特朗普總統訪問了葡萄牙。"),
        ("Talks between China and Japan went on.", "中日会谈继续进行。"),
        ("He flew to Hong Kong and Macao.", "他飞往港澳。"),
        ("He crossed the Changjiang River.", "他渡过了长江。"),
        ("The French team met Mr. Zhou Xiaolan.", "法国队会见了周小兰先生。"),
        ("It cost $1.4 billion on March 5.", "3月5日耗资14亿美元。"),
    ],
)
def test_check_with_correct_translation_reports_nothing(checker, source, translation):
    assert checker.check([source], [translation]) == []


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("He visited Portugal.", "他访问了西班牙。", ("wrong", "西班牙", "葡萄牙", False)),
        ("He visited Portugal.", "他进行了访问。", ("missing", "", "葡萄牙", False)),
        ("He visited Japan.", "他近日进行了访问。", ("missing", "", "日本", False)),
        ("He left.", "他离开了西班牙。", ("added", "西班牙", "", False)),
        ("President Trump left.", "总统特郎普走了。", ("wrong", "特郎普", "特朗普", True)),
        ("It cost $1.4 billion.", "耗资1.4亿美元。", ("number", "1.4亿美元", "", False)),
    ],
)
def test_check_with_error_reports_it(checker, source, translation, expected):
    findings = checker.check([source], [translation])
    assert [(f.problem, f.found, f.suggestion, f.fixable) for f in findings] == [expected]


def test_check_with_two_forms_of_person_reports_inconsistency(checker):
    findings = checker.check(
        ["President Obama came.", "Then Obama left."], ["奥巴马来了。", "欧巴马走了。"]
    )
    assert [(f.line, f.problem, f.suggestion) for f in findings] == [(2, "inconsistent", "奥巴马")]


def test_check_with_only_glossary_repairs_forbidden_form():
    glossary = Glossary.from_entries([Entry("Sydney", "悉尼", "LOC", forbidden=("雪梨",))])
    lines = ["他住在雪梨。", "他住在悉尼。", "他住在那里。"]
    findings = NameChecker(CheckSettings()).check(
        ["He lives in Sydney."] * 3, lines, None, glossary
    )
    assert [finding.line for finding in findings] == [1, 3]
    assert apply_repairs(lines, findings) == ["他住在悉尼。", *lines[1:]]
