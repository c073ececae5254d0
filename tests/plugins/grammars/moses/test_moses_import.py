import gzip
import math
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from namt_core.errors import NamtError
from namt_plugins.grammars.moses import MosesSettings
from namt_plugins.grammars.moses.grammar import MosesGrammar
from support.aligned_text import get_rules_by_text

PHRASES = """\
a b ||| v u ||| 0.5 0.25 ||| 0-1 1-0 ||| 9 8 7 ||| |||
c ||| &#91;w&#93; &apos;s ||| 1 0
a b ||| u ||| 1e-3 0.1 |||
"""
RULES = """\
[X][X] a [X][X] [X] ||| [X][X] u [X][X] [X] ||| 0.5 ||| 0-2 1-1 2-0 ||| 1 1 1
a [X] ||| [X] ||| 0.5 |||
"""


@pytest.fixture(scope="module")
def import_table(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tables")

    def import_table(table, reordering=None, **options):
        for name, text in {"table": table, "reordering": reordering}.items():
            if text is not None:
                options[name] = directory / name
                options[name].write_bytes(text.encode() if isinstance(text, str) else text)
        return get_rules_by_text(MosesGrammar(MosesSettings(**options)).extract(None))

    return import_table


def test_import_accepts_unsorted_phrase_table(import_table):
    rules = import_table(PHRASES)
    assert list(rules) == [("a b", "v u"), ("a b", "u"), ("c", "[w] 's")]
    first = rules["a b", "v u"]
    assert (first["tm0"], first["tm1"]) == pytest.approx((math.log(0.5), math.log(0.25)))
    assert (first["links"], first["count"], first["phrase_penalty"]) == ([(0, 1), (1, 0)], 7, 1)
    assert rules["c", "[w] 's"]["tm1"] == -100


def test_import_numbers_gaps_by_links(import_table):
    rules = import_table(RULES)
    assert list(rules) == [("X1 a X2", "X2 u X1"), ("a", "")]
    assert rules["X1 a X2", "X2 u X1"]["links"] == [(1, 1)]


def test_import_ignores_bom_whitespace_and_gzip(import_table):
    saved = "\ufeff" + PHRASES.replace("\n", " \r\n\r\n").replace(" ||| ", "\t|||  ").rstrip()
    assert (
        import_table(saved)
        == import_table(gzip.compress(PHRASES.encode()))
        == import_table(PHRASES)
    )


def test_import_prunes_by_named_score_weights(import_table):
    rules = import_table(PHRASES, scores={"forward": -1, "backward": 0}, targets_per_source=1)
    assert list(rules) == [("a b", "u"), ("c", "[w] 's")]
    assert "backward" in rules["a b", "u"]


def test_import_reordering_table_scores_listed_pairs(import_table):
    rules = import_table(PHRASES, "a b ||| u ||| 0.5 0.25 0.25 1 1 1\n")
    assert rules["a b", "u"]["orientation_scores"][:2] == pytest.approx([-0.6931, -1.3863], 1e-4)
    assert rules["a b", "v u"]["orientation_scores"] == [0] * 6
    with pytest.raises(NamtError, match="reordering, line 1: expected 6 scores, not 3"):
        import_table(PHRASES, "a b ||| u ||| 0.5 0.25 0.25\n")
    with pytest.raises(NamtError, match="has no pair of"):
        import_table(PHRASES, "x ||| y ||| 1 1 1 1 1 1\n")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a [X] ||| u [X]", "source ||| target ||| scores"),
        ("a [X] ||| u [X] ||| 1 1", "expected 1 scores, not 2"),
        ("a [X] ||| u [X] ||| -2.5", "not their logs"),
        ("a [X] ||| u [X] ||| nan", "not a number"),
        ("a [X] ||| u [X] ||| 1 ||| 0-1", "not a link within the rule"),
        ("a|N [X] ||| u [X] ||| 1", "factors"),
        ("a ||| u ||| 1", "must end in [X]"),
        ("<s> [X] ||| <s> [S] ||| 1", "glue rules"),
        ("[X][NP] a [X] ||| [X][NP] [X] ||| 1 ||| 0-0", "other labels"),
        ("[X][X] [X][X] a [X] ||| [X][X] [X][X] [X] ||| 1 ||| 0-0 1-1", "apart"),
        ("[X][X] [X] ||| [X][X] [X] ||| 1 ||| 0-0", "has a word"),
        ("[X][X] a [X] ||| [X][X] u [X] ||| 1 ||| 1-1", "each gap must be linked"),
        ("[X][X] a [X] ||| u [X] ||| 1 ||| 0-0", "each gap must be linked"),
        ("a " * 17 + "[X] ||| u [X] ||| 1", "1 to 16 source symbols"),
    ],
)
def test_import_malformed_line_reports_line_and_cause(import_table, line, cause):
    with pytest.raises(NamtError, match="table, line 3: ") as caught:
        import_table(RULES + line)
    assert cause in str(caught.value)


def test_import_empty_table_raises(import_table):
    with pytest.raises(NamtError, match="is empty"):
        import_table("\n")


FUZZ_TOKENS = ["[X][X]", "[X]", "|||", "a", "0-0", "1-1", "2-0", "0.5", "1e99", "\n", "<PER>", ""]


@pytest.mark.slow
@settings(max_examples=300)
@given(
    st.sampled_from([PHRASES, RULES]),
    st.lists(st.tuples(st.integers(0, 40), st.sampled_from(FUZZ_TOKENS) | st.text()), max_size=3),
)
def test_import_corrupted_table_raises_or_returns_valid_rules(import_table, table, edits):
    tokens = table.split(" ")
    for index, token in edits:
        tokens[index % len(tokens)] = token
    with suppress(NamtError):
        for (source, target), rule in import_table(" ".join(tokens)).items():
            gaps = [[w for w in side.split(" ") if w in ("X1", "X2")] for side in (source, target)]
            assert gaps[0] == sorted(gaps[1]) == ["X1", "X2"][: len(gaps[0])]
            assert all(index < len(source.split(" ")) for index, _ in rule["links"])
            assert math.isfinite(rule["tm0"])
