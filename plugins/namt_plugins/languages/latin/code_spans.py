"""Marks unquoted code, such as calls, assignments and file names, in space-delimited text."""

import re
from bisect import bisect_left, bisect_right

from namt_core.text import Token, TokenKind

_NAME = r"[A-Za-z_]\w{0,80}+"
_QUALIFIED_NAME = rf"{_NAME}(?:(?:\.|::|->){_NAME}){{0,9}}+"
_EXTENSIONS = (
    "c|cc|cfg|conf|cpp|cs|css|csv|dll|docx?|exe|gif|go|gz|h|html?|ini|java|jpe?g|js|jsonl?|lock|log"
    "|md|mp[34]|pdf|php|png|pptx?|py|rb|rs|sh|sql|svg|tar|toml|tsv?|txt|xlsx?|xml|ya?ml|zip"
)
# In "person(s)" and "fire(as I said)", the parentheses contain prose.
_PROSE = r"(?:e?s|ies|ren|er|[A-Z][a-z]+)\)|[ !?]|[\w']{1,40}+ [A-Za-z]"
_ARGUMENTS = rf"\((?!{_PROSE})" + r"(?:[^()]|\([^()]{0,80}\)){0,200}+\)"
_INDEX = r"""\[(?:[a-z]|-?\d{1,9}|["'][^\]]{1,80})\]"""
_OPERAND = r"""(?:"[^"]{0,200}"|'[^']{0,200}'|-?\w++(?:[-+*/.]\w++){0,20}+)"""
_CODE = re.compile(
    rf"(?<![\w./-])(?:[\w-]{{1,80}}+(?:[./][\w-]{{1,80}}+){{0,20}}\.(?:{_EXTENSIONS})(?!\w)"
    rf"|{_QUALIFIED_NAME}(?:{_INDEX})?(?:[<>=!+*-]?=|[<>]){_OPERAND}"
    rf"|(?=[a-z_]|\w{{1,80}}+(?:[.:]|\(\))){_QUALIFIED_NAME}(?:{_ARGUMENTS})"
    rf"(?:\.{_NAME}(?:{_ARGUMENTS})?){{0,9}}"
    rf"|(?=[A-Za-z\d.]{{1,80}}+(?:_\w|::)){_QUALIFIED_NAME})",
    re.ASCII,
)
# Few lines contain code, and this pattern rules out the others much faster.
_PREFILTER = re.compile(r"[=<>_]|::|\w\(|\.[a-z]")


def mark_code(line: str, tokens: list[Token]) -> list[Token]:
    """Make verbatim the `tokens` that exactly cover a piece of code, unless one is a tag."""
    if not _PREFILTER.search(line):
        return tokens
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]
    marked = list(tokens)
    for match in _CODE.finditer(line):
        first, end = bisect_right(ends, match.start()), bisect_left(starts, match.end())
        covered = tokens[first:end]
        is_aligned = covered and (starts[first], ends[end - 1]) == match.span()
        if is_aligned and all(token.kind != TokenKind.TAG for token in covered):
            marked[first:end] = [token._replace(kind=TokenKind.VERBATIM) for token in covered]
    return marked
