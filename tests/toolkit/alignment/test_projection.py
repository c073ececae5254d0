from namt_core.text import Token
from namt_toolkit.alignment.projection import (
    Projection,
    find_token_range,
    mark_capitalized,
    project_span,
)
from namt_toolkit.corpora.text_building import build_text_from_tokens


def test_project_span_bridges_unlinked_word_and_drops_outlier():
    links = [(0, 0), (1, 2), (1, 6), (2, 3), (3, 4), (4, 5)]
    assert project_span(links, range(2)) == Projection(0, 3, 2 / 3)
    assert project_span(links, range(5, 6)) is None


def test_find_token_range_includes_partly_covered_tokens():
    assert find_token_range([(0, 2), (3, 5), (5, 9)], 4, 6) == (1, 3)
    assert find_token_range([(0, 2), (3, 5)], 2, 3) == (1, 1)


def test_mark_capitalized_after_multibyte_characters_is_correct():
    lines = ["北京 Été a", "b 😀 C"]
    tokens = [
        [Token(w, line.index(w), line.index(w) + len(w)) for w in line.split()] for line in lines
    ]
    assert mark_capitalized(build_text_from_tokens(lines, tokens)).tolist() == [0, 1, 0, 0, 0, 1]
