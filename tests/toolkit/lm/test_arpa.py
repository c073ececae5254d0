import gzip
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from namt_core.errors import NamtError
from namt_core.vocabulary import TYPE_WORDS
from namt_plugins.language_models.ngram.kneser_ney import KneserNey
from namt_toolkit.lm.arpa.reading import read_arpa
from namt_toolkit.lm.arpa.writing import write_arpa
from namt_toolkit.lm.levels import build_table
from support.lm_helpers import encode_sentences, make_mixture, make_random_text, score_words

# A pruned model: "a b c" has neither "a b" nor "b c".
ARPA = """\
\\data\\
ngram 1=5
ngram 2=1
ngram 3=1

\\1-grams:
-99\t<s>\t-0.5
-1\t</s>
-0.7\ta\t-0.25
-0.8\tb\t-0.125
-0.9\tc

\\2-grams:
-0.3\t<s> a\t-0.1

\\3-grams:
-0.2\ta b c

\\end\\
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("arpa") / "lm.arpa"


def score_lines(path, content, *lines):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    table = build_table(*read_arpa(path))
    return score_words(make_mixture(table), [line.split(" ") for line in lines]).values / log(10)


def test_read_arpa_restores_missing_ngrams_without_changing_scores(path):
    expected = [-0.3, -0.1 - 0.25 - 0.8, -0.2, -1, -0.5 - 0.8, -0.125 - 0.9, -1]
    assert score_lines(path, ARPA, "a b c", "b c") == pytest.approx(expected)
    assert [len(level.words) for level in read_arpa(path)[0]] == [6, 3, 1]


def test_read_arpa_without_unknown_word_adds_it(path):
    assert score_lines(path, ARPA, "z") == pytest.approx([-100.5, -1])


def test_read_arpa_supports_unknown_word_in_ngrams(path):
    content = ARPA.replace("\tb\t", "\t<UNK>\t").replace("a b c", "a <UNK> c")
    assert score_lines(path, content, "a z c")[2] == pytest.approx(-0.2)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + ARPA.replace("\n", "\r\n"),
        "Made by some tool.\n\n" + ARPA.replace("\t", "  ").replace("=", "=   ").rstrip(),
        ARPA.replace("\n", " \n\n"),
        ARPA.replace("-99", "-inf").replace("a b c", "a b c\t-0.4"),
        ARPA.replace("2=1", "2=2").replace("-0.1\n", "-0.1\n-3\t<s> a\n"),
        gzip.compress(ARPA.encode()),
    ],
)
def test_read_arpa_format_variants_score_equally(path, content):
    assert (
        score_lines(path, content, "a b c a").tolist()
        == score_lines(path, ARPA, "a b c a").tolist()
    )


def test_read_arpa_splits_only_on_ascii_whitespace(path):
    assert score_lines(path, ARPA.replace("c\n", "c\xa0d\n"), "a b c\xa0d")[2] == pytest.approx(
        -0.2
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "hello", "no .data. line"),
        ("ngram 1=5", "ngram one=5", "line 2: expected 'ngram 1"),
        ("1=5", "1=6", "line 13: there are fewer 1-grams"),
        ("1=5", "1=999999999999", "line 13: there are fewer 1-grams"),
        ("1=5", "1=4", "line 11: expected .2-grams"),
        ("3=1\n", "3=1\n" + "".join(f"ngram {n}=0\n" for n in range(4, 8)), "line 8: .* over 6"),
        ("-0.8", "x", "line 10: .* not a number"),
        ("-0.8", "nan", "line 10: .* out of range"),
        ("-0.8", "0.8", "line 10: .* above 0"),
        ("a b c", "a b", "line 17: expected a log-probability, a 3-gram"),
        ("a b c", "a z c", "line 17: 'z' is not among the 1-grams"),
        ("\\end\\", "", "line 17: unexpected end of file"),
        ("-0.2\ta b c\n\n\\end\\", "", "line 16: unexpected end of file"),
        ("</s>", "d", "lacks <s> or </s>"),
    ],
)
def test_read_arpa_malformed_file_reports_line(path, old, new, message):
    with pytest.raises(NamtError, match=f"lm.arpa.*{message}"):
        score_lines(path, ARPA.replace(old, new))


def test_marker_like_words_survive_round_trip(path):
    special_words = [
        "<s>",
        "</s>",
        "<unk>",
        "<PER>",
        TYPE_WORDS["PER"],
        "&amp;",
        "|||",
        "[x]",
        "%s",
        "\\end\\",
    ]
    text = [*make_random_text(1), special_words, special_words[::2]]
    sentences, vocabulary = encode_sentences(text)
    levels = list(KneserNey(4).estimate_levels(sentences, vocabulary))
    write_arpa(levels, vocabulary, path)
    before, after = build_table(levels, vocabulary), build_table(*read_arpa(path))
    assert sorted(before.entries["key"]) == sorted(after.entries["key"])
    expected = score_words(make_mixture(before), text).values
    np.testing.assert_allclose(score_words(make_mixture(after), text).values, expected, atol=1e-5)


_INSERTIONS = st.sampled_from(
    ["", " ", "\n", "\t", "0", "-", "e9", "<unk>", "a", "inf", "\\", "\x1c"]
)
_EDITS = st.tuples(st.integers(0, len(ARPA)), st.integers(0, 3), _INSERTIONS | st.text(max_size=3))


@given(st.lists(_EDITS, min_size=1, max_size=3))
def test_read_arpa_mutated_file_succeeds_or_raises_namt_error(path, edits):
    content = ARPA
    for position, length, insertion in edits:
        content = content[:position] + insertion + content[position + length :]
    try:
        assert np.isfinite(score_lines(path, content, "a b c z")).all()
    except NamtError as error:
        assert "lm.arpa" in str(error)
