import pytest

from namt_core.preprocessing import prepare_document
from namt_core.storage.model_directory import load_model
from namt_core.text import Name
from support.named_system import NAMED, load_translator

ROWS = """\
洛诺机场,Beijing Lono Airport,LOC
洛诺银行,Lono Bank of China,ORG
洛研,Lono Research University,ORG
二十三国同盟,League of 23,ORG
安娜·洛诺娃,Anna Lonowa,PER
"""


@pytest.fixture(scope="module")
def directory(train_tiny, tmp_path_factory):
    path = tmp_path_factory.mktemp("ranking") / "names.csv"
    path.write_text(ROWS, "utf-8")
    dictionary = f"{{use: dictionary, files: ['{path}']}}"
    return train_tiny(*NAMED, f"names.translators=[mined, {dictionary}, pinyin]")


def rank_last(directory, lines, names_by_line, **options):
    ranker = load_model(directory).name_proposer.open_document(lines, names_by_line)
    return ranker.rank_mention(len(lines) - 1, names_by_line[-1][-1], **options).candidates


@pytest.mark.parametrize(
    ("name", "name_type", "expected"),
    [
        ("中国", "LOC", ("China", "corpus")),
        ("开普敦", "LOC", ("Cape Town", "list")),
        ("单晓峰", "PER", ("Shan Xiaofeng", "rule")),
    ],
)
def test_rank_name_reports_evidence(directory, name, name_type, expected):
    assert (
        load_model(directory).name_proposer.rank_name(name, name_type).candidates[0][:2] == expected
    )


def test_rank_mention_glossary_precedes_parenthesized_spelling(directory):
    arguments = directory, ["单晓峰（Victor Shan）说"], [[Name(0, 3, "PER")]]
    assert rank_last(*arguments)[0][:2] == ("Victor Shan", "document")
    assert rank_last(*arguments, glossary_target="V. Shan")[0][:3] == ("V. Shan", "glossary", 1)


def test_rank_mention_employer_in_parentheses_is_not_a_spelling(directory):
    assert rank_last(directory, ["单晓峰（IBM）说"], [[Name(0, 3, "PER")]])[0].evidence == "rule"


def test_rank_mention_surname_follows_full_name(directory):
    names = [[Name(0, 6, "PER")], [Name(0, 3, "PER")]]
    best = rank_last(directory, ["安娜·洛诺娃到访。", "洛诺娃说"], names)[0]
    assert best[:2] == ("Lonowa", "document")


@pytest.mark.parametrize(
    ("line", "name", "expected"),
    [
        ("北京洛诺机场", "洛诺机场", ("北京洛诺机场", "Beijing Lono Airport")),
        ("上海洛诺机场", "洛诺机场", ("洛诺机场", "Beijing Lono Airport")),
        ("中国洛诺银行", "洛诺银行", ("中国洛诺银行", "Lono Bank of China")),
        ("二十三国同盟开会", "三国同盟", ("二十三国同盟", "League of 23")),
        ("据《洛诺银行》报道", "洛诺银行》", ("洛诺银行", "Lono Bank of China")),
        ("洛研大学开学", "洛研", ("洛研大学", "Lono Research University")),
    ],
)
def test_propose_adjusts_span_to_what_the_translation_covers(directory, line, name, expected):
    model = load_translator(directory, {name: "ORG"}).model
    (sentence,) = prepare_document(model, [line]).sentences
    best = next(proposal for proposal in sentence.proposals if proposal.origin == "dictionary")
    assert (sentence.get_surface_text(best.start, best.end), best.words[0].text) == expected
