"""Properties of every built-in tokenizer."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from namt_core.characters import split_on_space, strip_invisible
from namt_core.registry import load_installed_registry
from namt_core.text import TokenKind
from namt_core.verbatim import format_verbatim

VERBATIM_TEXTS = [
    "https://Example.com/A_(b)?q=1&r=2#Top",
    "https://zh.wikipedia.org/wiki/臺灣",
    "www.Example.org",
    "Li.Na+news@Example.com",
    *["%s", "%1$d", "%(name)s", "%.2f", "{0}", "{{ user }}", "${HOME}", "&amp;", "[X]", "|||"],
    *["👨\u200d👩\u200d👧", "❤\ufe0f", "🇨🇳", "1\ufe0f\u20e3"],
]
TAGS = ["<b>", "</b>", "<br/>", '<a href="/a b" title="你好，世界">', "<s>", "<unk>"]
EDGE_CASE_CHARACTERS = (
    "aZé1.,'’\"-<>/%{}@:中国乾著於月万İß \t\x1c\x85\xa0\u200b\u0301\u2028\u3000\ufe0f\0，１😀\ud800"
)


@pytest.fixture(scope="module", params=["chinese", "latin"])
def tokenizer(request):
    component = load_installed_registry().get("tokenizer", request.param)
    return component.resolve()(component.settings())


@pytest.mark.parametrize("text", VERBATIM_TEXTS + TAGS)
def test_tokenize_verbatim_text_returns_one_unchanged_token(tokenizer, text):
    line = f"请看{text}，OK。"
    token = next(token for token in tokenizer.tokenize(line) if token.kind != TokenKind.WORD)
    assert token.kind == (TokenKind.TAG if text in TAGS else TokenKind.VERBATIM)
    assert format_verbatim(line[token.start : token.end]) == text


def test_tokenize_url_ends_before_chinese_text(tokenizer):
    assert tokenizer.tokenize("见www.example.com了解")[1].word == "www.example.com"


def test_tokenize_comparison_operators_are_not_tags(tokenizer):
    assert all(token.kind != TokenKind.TAG for token in tokenizer.tokenize("x<y而且z>1"))


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.text(EDGE_CASE_CHARACTERS, max_size=20) | st.text(max_size=8),
    st.sets(st.integers(0, 20), max_size=2),
)
def test_tokenize_any_text_covers_visible_characters_in_order(tokenizer, line, cuts):
    cuts = [cut for cut in cuts if cut <= len(line)]
    tokens = tokenizer.tokenize(line, cuts)
    assert len(tokenizer.normalize(line)) == len(line)
    surface_text = " ".join(line[token.start : token.end] for token in tokens)
    assert "".join(split_on_space(surface_text)) == "".join(split_on_space(line))
    for word, start, end, _ in tokens:
        assert split_on_space(word) == [word] == [word.lower()]
        assert strip_invisible(line[start:end])
        assert not any(start < cut < end for cut in cuts)
