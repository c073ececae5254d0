import pytest

from namt_core import NamtError
from namt_core.storage.model_directory import load_model
from namt_core.text import Name
from namt_plugins.name_translators.pinyin import syllables
from namt_plugins.name_translators.pinyin.context_cues import CueFinder
from support.named_system import NAMED

READINGS = {
    "俊": ("zeon3", "준", "tuấn"),
    "英": ("jing1", "영", "anh"),
    "成": ("sing4", "성", "thành"),
    "浩": ("hou6", "호", "hạo"),
    "美": ("mei5", "미", "mỹ"),
    "華": ("waa4", "화", "hoa"),
}
JAPANESE_NAMES = [
    ("松本", "Matsubon", "s"),
    ("松本", "Matsumoto", "s"),
    ("松本一郎", "Ichirō Matsumoto", "h"),
    ("松本花子", "Matsumoto Hanako", "h"),
    ("健太郞", "Kentaro", "g"),
    ("浜松", "Hamamatsu", "p"),
]


def train_with_readings(train_tiny, directory, readings):
    rows = (f"{source}\t{target}\t?\t{kind}\n" for source, target, kind in JAPANESE_NAMES)
    (directory / "japanese.tsv").write_text("".join(rows), "utf-8")
    (directory / "readings.tsv").write_text(readings, "utf-8")
    (directory / "names.csv").write_text("梁俊华,Edwin Leung,PER\n", "utf-8")
    translators = (
        f"[{{use: dictionary, cedict: false, files: ['{directory}/names.csv']}}, pinyin, "
        f"{{use: romanization, japanese_names: ['{directory}/japanese.tsv'], "
        f"readings: ['{directory}/readings.tsv']}}]"
    )
    return train_tiny(*NAMED, f"names.translators={translators}")


@pytest.fixture(scope="module")
def rank(train_tiny, tmp_path_factory):
    """`rank("a[name]b", ...)` ranks the bracketed name of the last line."""
    rows = (f"{c}\t\t\t{yue}\t{ko}\t\t\t\t{vi}\n" for c, (yue, ko, vi) in READINGS.items())
    model = load_model(train_with_readings(train_tiny, tmp_path_factory.mktemp("r"), "".join(rows)))

    def rank(*marked_lines, name_type="PER"):
        names = [
            [Name(line.index("["), line.index("]") - 1, name_type)] if "[" in line else []
            for line in marked_lines
        ]
        lines = [line.replace("[", "").replace("]", "") for line in marked_lines]
        ranker = model.name_proposer.open_document(lines, names)
        return ranker.rank_mention(len(lines) - 1, names[-1][0])

    return rank


@pytest.mark.parametrize(
    ("line", "origin", "text", "evidence"),
    [
        ("村民[李成浩]说", "mandarin", "Li Chenghao", "rule"),
        ("韩国选手[李成浩]说", "korean", "Lee Sung-ho", "rule"),
        ("朝鲜外务相[李成浩]说", "korean", "Ri Song Ho", "rule"),
        ("越南副总理[陈俊英]说", "vietnamese", "Tran Tuan Anh", "rule"),
        ("香港立法会议员[陈俊华]说", "cantonese", "Chan Chun-wah", "rule"),
        ("[張陳美華]說", "cantonese", "Cheung Chan Mei-wah", "rule"),
        ("台湾立委[许志雄]说", "taiwanese", "Hsu Chih-hsiung", "rule"),
        ("新加坡部长[吴俊华]说", "singaporean", "Goh Jun Hua", "guess"),
        ("[松本健太郎]说", "japanese", "Kentaro Matsumoto", "guess"),
        ("[松本一郎]说", "japanese", "Ichiro Matsumoto", "list"),
        ("牧民[格桑多吉]说", "tibetan", "Kelsang Dorje", "guess"),
        ("[艾尔肯·吐尔逊]说", "uyghur", "Erkin Tursun", "guess"),
        ("[恩赫巴雅尔]说", "mongolian", "Enkhbayar", "guess"),
        ("英国外相[林俊英]说", "western", "Lin Junying", "guess"),
        ("[梁俊华]说", "cantonese", "Edwin Leung", "list"),
        ("中国驻韩国大使[李成浩]说", "mandarin", "Li Chenghao", "rule"),
        ("访问越南的[陈俊英]说", "mandarin", "Chen Junying", "rule"),
        ("美国一所大学教授[林俊英]说", "mandarin", "Lin Junying", "rule"),
    ],
)
def test_rank_mention_spells_name_by_origin(rank, line, origin, text, evidence):
    mention = rank(line)
    assert (mention.origin, *mention.candidates[0][:2]) == (origin, text, evidence)


def test_rank_mention_japanese_name_has_both_orders_and_pinyin_is_a_guess(rank):
    texts = [candidate.text for candidate in rank("[松本健太郎]说").candidates]
    assert texts[:2] == ["Kentaro Matsumoto", "Matsumoto Kentaro"]
    evidence = {c.text: c.evidence for c in rank("韩国选手[李成浩]说").candidates}
    assert evidence["Li Chenghao"] == "guess"


def test_rank_mention_uses_modifier_of_earlier_mention(rank):
    assert rank("韩国选手[李成浩]获胜。", "赛后，[李成浩]说").candidates[0].text == "Lee Sung-ho"


def test_rank_mention_japanese_place_translates_unit(rank):
    assert rank("日本[滨松市]下雨", name_type="LOC").candidates[0].text == "Hamamatsu City"


@pytest.mark.parametrize("line", ["[·]", "[A·]", "[某]", "[王某]", "[\U00020000]", "[氏氏氏氏]"])
def test_rank_mention_unusual_name_has_valid_probabilities(rank, line):
    candidates = rank(f"香港{line}").candidates
    assert all(candidate.text.strip() for candidate in candidates)
    assert sum(candidate.probability for candidate in candidates) <= 1.001


def test_train_short_readings_row_reports_line(train_tiny, tmp_path):
    with pytest.raises(NamtError, match=r"readings\.tsv, line 1"):
        train_with_readings(train_tiny, tmp_path, "俊\tzeon3\n")


def test_syllables_follow_each_convention():
    assert syllables.spell_hangul("현") == ("hyun", "hyeon", "hyon")
    assert syllables.spell_hangul("a") is None
    jyutping = ["zoeng1", "gwok3", "jyun4", "bou2", "syu6"]
    assert " ".join(map(syllables.spell_jyutping, jyutping)) == "cheung kwok yuen po shu"
    pinyin = ["xian", "zhong", "ren", "guo", "cai", "jie", "de"]
    assert " ".join(map(syllables.spell_wade_giles, pinyin)) == "hsien chung jen kuo tsai chieh te"


def test_find_modifier_origin_first_cue_decides():
    assert CueFinder().find_modifier_origin("昨天，日本驻中国大使") == ("japanese", True)
    assert CueFinder().find_modifier_origin("他会见了") == (None, False)


def test_rank_mention_very_long_span_has_no_candidates(rank):
    assert rank(f"[{'大学' * 5000}]", name_type="LOC").candidates == []
