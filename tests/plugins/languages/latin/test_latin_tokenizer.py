import pytest

from namt_core.text import Token, TokenKind
from namt_plugins.languages.latin import LatinSettings
from namt_plugins.languages.latin.tokenizer import LatinTokenizer

ENGLISH = LatinTokenizer(LatinSettings())


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Mr. O’Neil left the U.S. today.", "mr. o'neil left the u.s. today ."),
        ('"Yes," he said -- “no”...', "“ yes , ” he said — “ no ” …"),
        ("It's China's, and we won't, can't.", "it is china 's , and we will not , cannot ."),
        ("Isn't it? He's been.", "isn't it ? he has been ."),
        ("A 25-year-old's state-owned firm", "a 25 -year-old 's state-owned firm"),
        ("$1,200.50 (5%) in 2015–2020", "$ 1,200.50 ( 5 % ) in 2015 - 2020"),
        ("the workers' 'big' day", "the workers ' ‘ big ' day"),
        ("Cafe\u0301 ＣＡＦÉ co\u00adop", "café café coop"),
    ],
)
def test_tokenize_english_splits_words(line, expected):
    assert [token.word for token in ENGLISH.tokenize(line)] == expected.split()


def test_tokenize_other_language_skips_english_rules():
    swahili = LatinTokenizer(LatinSettings(language="sw", abbreviations=["Bw."]))
    tokens = swahili.tokenize("Bw. Juma ana ng'ombe's.")
    assert [token.word for token in tokens] == ["bw.", "juma", "ana", "ng'ombe's", "."]


def test_sentence_ends_skip_abbreviations_and_lowercase():
    line = 'Dr. Li said "Go." She went! Why? he asked.'
    tokens = ENGLISH.tokenize(line)
    assert [tokens[index].word for index in ENGLISH.sentence_ends(line, tokens)] == ["she", "why"]


def test_split_unknown_requires_all_parts_known():
    is_known = {"red", "-", "hot"}.__contains__
    parts = ENGLISH.split_unknown(Token("red-hot", 1, 8), is_known)
    assert parts == [Token("red", 1, 4), Token("-", 4, 5), Token("hot", 5, 8)]
    name = Token("red-smith", 0, 9)
    assert ENGLISH.split_unknown(name, is_known) == [name]


def find_text_of_kind(line, kind):
    tokens = ENGLISH.tokenize(line)
    return [line[token.start : token.end] for token in tokens if token.kind == kind]


@pytest.mark.parametrize(
    "code",
    ["get_user(id, 2)", "obj.run().done", "x=5", "a[0]>=b", "src/main.py", "std::map", "MAX_SIZE"],
)
def test_tokenize_unquoted_code_is_verbatim(code):
    verbatim_parts = find_text_of_kind(f"Use {code} here.", TokenKind.VERBATIM)
    assert "".join(verbatim_parts) == code.replace(" ", "")


@pytest.mark.parametrize("prose", ["person(s)", "and/or", "fire(as I said)", "said.The", "U.S."])
def test_tokenize_prose_with_punctuation_is_not_verbatim(prose):
    assert find_text_of_kind(f"Use {prose} here.", TokenKind.VERBATIM) == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("## Read **this** now", ["## ", "**", "**"]),
        ("- See [the docs](a/b.md).", ["- ", "[", "](a/b.md)"]),
        ("It is f***ing bad, f*** it, 2*3*4", []),
    ],
)
def test_tokenize_markdown_markers_are_tags(line, expected):
    assert find_text_of_kind(line, TokenKind.TAG) == expected
