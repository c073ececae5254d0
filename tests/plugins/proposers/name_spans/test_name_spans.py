import pytest

from namt_core.preprocessing import prepare_document
from namt_plugins.proposers.name_spans.abbreviations import AbbreviationIndex
from support.named_system import NAMED, get_translated_names, load_translator

ENTRIES = [
    "恒泽电子\tEverlake\tORG",
    "塞尔维亚\tSerbia\tLOC",
    "远山的回声\tEchoes\t",
    "恒泽农业银行\tEverlake Farm Bank\tORG",
]


@pytest.fixture(scope="module")
def directory(train_tiny, tmp_path_factory):
    path = tmp_path_factory.mktemp("lists") / "names.tsv"
    path.write_text("\n".join(ENTRIES), "utf-8")
    return train_tiny(
        *NAMED,
        f"names.translators=[{{use: dictionary, files: ['{path}']}}, pinyin]",
        "proposers=[{use: name_spans, tagger: gazetteer}, name_memory]",
    )


def get_proposals(directory, tags, lines, **options):
    """Return (source, target) for the name proposals of the last line."""
    model = load_translator(directory, tags).model
    sentence = prepare_document(model, lines, **options).sentences[-1]
    return {
        (sentence.get_surface_text(p.start, p.end), " ".join(word.text for word in p.words))
        for p in sentence.proposals
        if p.name
    }


@pytest.mark.parametrize(
    ("tags", "line", "expected"),
    [
        ({}, "恒泽电子访问了中国。", "Everlake"),
        ({"恒泽": "PER"}, "恒泽电子访问了中国。", "Everlake"),
        ({}, "他说，《远山的回声》很好。", "Echoes"),
        ({"欧阳": "PER"}, "记者欧阳晓刚说，两国将加强合作。", "Ouyang Xiaogang"),
    ],
)
def test_translate_with_missing_or_wrong_tag_recovers_name(directory, tags, line, expected):
    translator = load_translator(directory, tags)
    for (best,) in translator.stream([line] * 2, docs=[0, 0]):
        assert expected in get_translated_names(best)


def test_propose_one_character_country_resolves_from_document(directory):
    tags, lines = {"塞尔维亚": "LOC"}, ["他访问了塞尔维亚。", "塞政府表示欢迎。"]
    assert ("塞", "Serbia") in get_proposals(directory, tags, lines)
    assert ("塞", "Serbia") not in get_proposals(directory, tags, lines[1:])


def test_propose_abbreviation_gets_candidates_of_full_name(directory):
    tags = {"恒泽农业银行": "ORG", "恒农行": "ORG"}
    lines = ["恒泽农业银行表示欢迎。", "恒农行将加强合作。"]
    assert ("恒农行", "Everlake Farm Bank") in get_proposals(directory, tags, lines)


def test_translate_glossary_term_inside_listed_span_stays_forced(directory):
    output = load_translator(directory, {}).translate("恒泽电子说。", glossary={"恒泽": "HZ"})
    assert "HZ" in output
    assert "Everlake" not in output


def test_abbreviation_index_with_two_possible_names_returns_none():
    index = AbbreviationIndex(
        [("塞尔维亚", "LOC"), ("塞内加尔", "LOC"), ("农业银行", "ORG"), ("农村商业银行", "ORG")]
    )
    assert index.expand_country("塞", "政府") is None
    assert index.expand_organization("农行") is None
    assert index.expand_organization("农商行") == "农村商业银行"


def test_abbreviation_index_with_misspelled_longer_name_returns_none():
    assert AbbreviationIndex([("摩洛洛哥队", "ORG")]).expand_organization("摩洛哥队") is None


def test_translate_without_second_tagger_uses_listed_span(train_tiny):
    directory = train_tiny(*NAMED, "proposers=[name_spans]")
    assert ("格鲁吉亚", "Georgia") in get_proposals(directory, {}, ["他访问了格鲁吉亚。"])
