"""Marks runs of ASCII code among the tokens of a Chinese line."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from namt_core.text import Token, TokenKind


def mark_code_runs(line: str, tokens: Sequence[Token]) -> Iterator[Token]:
    """Make the ASCII digits and punctuation that belong to verbatim text verbatim too.

    Search then copies `f(x, 2)` or `a=1` as a unit, and cannot reorder or rewrite its parts.
    """

    def is_ascii(token: Token) -> bool:
        return token.kind != TokenKind.TAG and line[token.start : token.end].isascii()

    for is_code, group in groupby(tokens, is_ascii):
        run, index = list(group), 0
        while index < len(run):
            if is_code and run[index].kind == TokenKind.VERBATIM:
                end = _find_code_end(line, run, index)
                yield from (token._replace(kind=TokenKind.VERBATIM) for token in run[index:end])
                index = end
            else:
                yield run[index]
                index += 1


def _find_code_end(line: str, run: Sequence[Token], start: int) -> int:
    """Return the end index of the code that begins with the verbatim token `run[start]`."""
    end, depth = start + 1, 0
    for index in range(start + 1, min(len(run), start + 200)):
        token, previous = run[index], run[index - 1]
        text, is_attached = line[token.start : token.end], previous.end == token.start
        depth += (text in "([{") - (text in ")]}")
        is_clause_end = text in ",;!?" and not depth and line[token.end : token.end + 1] != " "
        if depth < 0 or is_clause_end or (text == '"' and not depth and previous.word != "="):
            if text == '"' and "=" in line[run[start].start : token.start] and is_attached:
                end = index + 1
            break
        has_magnitude = line[token.end : token.end + 1] in tuple("十百千万亿多余%")
        is_argument = previous.word[-1] == "=" or re.match("--?[a-z]", previous.word)
        if not depth and (
            token.kind == TokenKind.VERBATIM
            or text in ")]}"
            or (text in "/\\*" and is_attached and not line[token.end : token.end + 1].isalnum())
            or (text[0].isdigit() and is_argument and not has_magnitude)
        ):
            end = index + 1
    return end
