"""Sentence splitting for tokenizers."""

from collections.abc import Callable, Sequence

from namt_core.text import Token
from namt_core.verbatim import CLOSING_QUOTE


def find_sentence_starts(
    tokens: Sequence[Token], is_boundary: Callable[[Token, Token, Token], bool]
) -> list[int]:
    """Return the indices of the tokens that start a sentence, except the first.

    A candidate follows ".", "?" or "!" and any closing quotes, brackets or tags. It is accepted if
    `is_boundary(terminator, previous_token, candidate)` is true.
    """
    starts = []
    terminator = None
    for index, token in enumerate(tokens):
        if token.word in (".", "!", "?"):
            terminator = token
        elif terminator and not _is_closing_token(token):
            previous = tokens[index - 1]
            if token.word not in (",", ";", ":") and is_boundary(terminator, previous, token):
                starts.append(index)
            terminator = None
    return starts


def _is_closing_token(token: Token) -> bool:
    return token.word in (CLOSING_QUOTE, "’", "'", ")", "]", "》") or token.word.startswith("</")
