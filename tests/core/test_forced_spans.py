from namt_core.forced_spans import MAX_NAME_TOKENS, filter_names
from namt_core.text import Name, Token


def test_filter_names_span_over_token_limit_is_dropped():
    tokens = [Token("大学", 2 * index, 2 * index + 2) for index in range(MAX_NAME_TOKENS + 1)]
    longest, too_long = (Name(0, token.end, "ORG") for token in tokens[-2:])
    assert filter_names([longest], tokens) == [longest]
    assert filter_names([too_long], tokens) == []
