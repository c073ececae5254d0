from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from namt_core.errors import NamtError
from namt_core.limits import MAX_NBEST
from namt_toolkit.formats.escaping import escape_word
from namt_toolkit.formats.nbest import read_nbest


def parse_lines(*lines, sentence_count=3):
    return list(read_nbest(lines, "list", sentence_count))


@pytest.mark.parametrize(
    ("line", "links"),
    [
        ("0 ||| a b  ||| LM0= -3 TM0= 1 2 ||| -1.5", []),
        ("0 ||| a b ||| LM=-3 Glue=1 ||| -15e-1 ||| ", []),
        ("0 ||| a b |||  ||| -1.5 ||| 0-1 1-0 ", [(0, 1), (1, 0)]),
        ("0 ||| a b ||| LM0= -3 ||| -1.5 ||| 0-1=0-1 ||| 0-1", [(0, 1)]),
        ("0 ||| a b ||| 0-1 ||| F0= -3 ||| -1.5", [(0, 1)]),
        ("0 ||| a b ||| WordScores= -1 -0.5 ||| F0= -3 ||| -1.5", []),
        ("0 ||| a b ||| 0-1 ||| WordScores= -1 -0.5 ||| F0= -3 ||| -1.5", [(0, 1)]),
    ],
    ids=["moses", "cdec", "links", "segmentation", "marian", "word scores", "links and scores"],
)
def test_read_nbest_parses_dialects(line, links):
    (entry,), *rest = parse_lines(line)
    assert (entry.text, entry.score, entry.links, rest) == ("a b", -1.5, links, [[], []])
    (reparsed,), *_ = parse_lines(entry.format_line(2.0, [("new one", 0.5)]))
    assert (reparsed.text, reparsed.score, reparsed.links) == ("a b", 2.0, links)
    assert reparsed.fields[reparsed.score_field - 1].endswith("new_one= 0.5")


def test_read_nbest_allows_skipped_ids_and_empty_text():
    lists = parse_lines("0 ||| a ||| ||| 1", "", "0 ||| b ||| ||| 0", "2 ||| ||| ||| 0")
    assert [[entry.text for entry in entries] for entries in lists] == [["a", "b"], [], [""]]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("plain text", "not an n-best entry"),
        ("-1 ||| a ||| ||| 0", "not an n-best entry"),
        ("1 ||| a ||| f= 1 ||| nan", "not a finite number"),
        ("1 ||| a ||| b ||| f= 1 ||| 0", "&#124;"),
        ("1 ||| a ||| ||| 0 ||| 0:1", "not word links"),
        ("0 ||| a ||| ||| 0", "comes after 1"),
        ("3 ||| a ||| ||| 0", "the source has 3 lines"),
    ],
)
def test_read_nbest_invalid_entry_reports_line(line, message):
    with pytest.raises(NamtError, match=f"list, line 2: .*{message}"):
        parse_lines("1 ||| fine ||| ||| 0", line)


def test_read_nbest_over_limit_raises():
    with pytest.raises(NamtError, match="over 10,000 entries"):
        parse_lines(*["0 ||| a ||| ||| 0"] * (MAX_NBEST + 1))


@given(st.text().filter(lambda text: text == text.strip(" \t")))
def test_read_nbest_unescapes_text(text):
    assert parse_lines(f"0 ||| {escape_word(text)} ||| ||| 0")[0][0].text == text


FIELDS = st.sampled_from(["0", "1", "٢", "²", "-1", "1e999", "0-0", "1-", "|||", "", "9" * 5000])


@settings(max_examples=300)
@given(st.lists(st.lists(FIELDS | st.text(max_size=4), max_size=7).map(" ||| ".join), max_size=3))
def test_read_nbest_arbitrary_input_parses_or_raises_namt_error(lines):
    with suppress(NamtError):
        lists = parse_lines(*lines)
        assert len(lists) == 3
        assert sum(map(len, lists)) == sum(bool(line.strip()) for line in lines)
