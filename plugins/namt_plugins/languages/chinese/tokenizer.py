"""The `chinese` tokenizer."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter

import rjieba

from namt_core.characters import fold_case
from namt_core.plugin import Settings
from namt_core.text import Token, TokenKind
from namt_core.verbatim import CLOSING_QUOTE, OPENING_QUOTE
from namt_plugins.languages.chinese import romanization, script
from namt_plugins.languages.chinese.code_runs import mark_code_runs
from namt_plugins.languages.chinese.segmentation import segment_text, split_into_known
from namt_toolkit.formats.inline_markdown import tokenize_with_markdown
from namt_toolkit.names.surnames import list_surname_spellings
from namt_toolkit.sentence_boundaries import find_sentence_starts

_LETTER = rf"(?:[^\W\d_{script.HAN}\u2460-\u24ff\u3100-\u33ff]|[\u0300-\u036f])"
_ALPHANUMERIC = rf"(?:{_LETTER}|\d)"
_NUMBER = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d{1,2}(?::\d\d)+(?!\d)|\d+(?:\.\d+)*"
_TOKEN_PATTERN = re.compile(
    rf"(?P<han>[{script.HAN}]+)"
    rf"|(?P<latin>(?:[A-Z]\.){{2,9}}(?!{_LETTER})|(?:\d++(?:\.\d++)?)?{_LETTER}{_ALPHANUMERIC}*+"
    rf"(?:[-_.&'’/]{_ALPHANUMERIC}++)*+(?:\++(?!{_ALPHANUMERIC})|#)?)"
    rf"|{_NUMBER}|(?P<dots>\.{{2,}}|[…⋯]+|。{{2,}}|·{{3,}})|(?P<dash>—+|-{{2,}})|\S"
)
_PUNCTUATION_WORDS = {"。": ".", "【": "[", "】": "]", "〔": "[", "〕": "]", "〈": "《", "〉": "》"}
_GROUP_WORDS = {"dots": "…", "dash": "—"}
# jieba does not see the digits, and would join the rest of their number or date to what follows.
_AFTER_DIGITS = re.compile(r"(?:(?<=\d)|(?<=\d ))([多余]?)([十百千]?[万亿]+|[百千](?![分米克瓦]))")
_AFTER_DAY = re.compile(r"(?:(?<=月\d)|(?<=月\d\d)|(?<=月 \d )|(?<=月 \d\d ))([日号])")
_REDACTED_DIGITS = re.compile(r"(?<=\d)\*{2,}\d")
_FINAL_HAN_RUN = re.compile(f"[{script.HAN}]+$")
_HAN_WORD = re.compile(f"[{script.HAN}]+")


class ChineseTokenizer:
    """A `Tokenizer` for simplified and traditional Chinese. Latin words become verbatim tokens."""

    def __init__(self, settings: Settings) -> None:
        pass

    def tokenize(self, line: str, cuts: Sequence[int] = ()) -> list[Token]:
        tokens = tokenize_with_markdown(line, cuts, script.normalize, _split_tokens, _is_emphasis)
        if TokenKind.VERBATIM in map(attrgetter("kind"), tokens):
            tokens = list(mark_code_runs(line, tokens))
        return list(_pair_quotes(tokens)) if '"' in line or "＂" in line else tokens

    def normalize(self, text: str) -> str:
        return script.normalize(text)

    def sentence_ends(self, line: str, tokens: Sequence[Token]) -> list[int]:
        def is_boundary(mark: Token, last: Token, following: Token) -> bool:
            if last.word[0] == "\\" or following.word[0] == "\\":
                return False  # A space between sentences would follow an escaped line break.
            if mark.word == ".":
                # An ASCII period also occurs in names and numbered lists.
                return line[mark.start] in "。｡"
            # The sentence continues after a quoted question or a title, as in “好吗？”他问.
            return last is mark or last.kind == TokenKind.TAG

        return find_sentence_starts(tokens, is_boundary)

    def split_unknown(self, token: Token, is_known: Callable[[str], bool]) -> list[Token]:
        if not _HAN_WORD.fullmatch(token.word):
            return [token]
        *parts, last = _assign_offsets(split_into_known(token.word, is_known), token.start)
        return [*parts, last._replace(end=token.end)]

    def romanize(self, text: str) -> str:
        return romanization.romanize(text)

    def parts_of_speech(self, text: str) -> list[tuple[str, str]]:
        """Return jieba's (word, POS tag) pairs for normalized `text`, including HMM-predicted
        words.
        """
        return rjieba.tag(text.encode(errors="replace").decode())  # It rejects lone surrogates.


def _is_emphasis(line: str, opening: int, closing: int) -> bool:
    """Return false if the asterisks redact names or digits, as in 张**和李**."""
    if line[opening] != "*":
        return True
    if _REDACTED_DIGITS.match(line, closing):
        return False
    is_name_length = not line.startswith("***", opening)
    return not (is_name_length and all(_follows_surname(line, i) for i in (opening, closing)))


def _follows_surname(line: str, offset: int) -> bool:
    """Return whether the word that ends at `offset` is a one-character surname."""
    run = _FINAL_HAN_RUN.search(script.normalize(line[max(0, offset - 6) : offset]))
    word = segment_text(run[0])[-1] if run else ""
    return len(word) == 1 and bool(list_surname_spellings(word))


def _split_tokens(text: str, start: int, end: int) -> Iterator[Token]:
    for match in _TOKEN_PATTERN.finditer(text, start, end):
        surface_text, group = match[0], match.lastgroup
        if group == "han":
            yield from _assign_offsets(_segment_han_run(text, *match.span()), match.start())
        elif group == "latin":
            yield Token(fold_case(surface_text), *match.span(), TokenKind.VERBATIM)
        else:
            word = (
                _GROUP_WORDS[group]
                if group
                else _PUNCTUATION_WORDS.get(surface_text) or fold_case(surface_text)
            )
            yield Token(word, *match.span())


def _segment_han_run(text: str, start: int, end: int) -> list[str]:
    head = _AFTER_DIGITS.match(text, start, end) or _AFTER_DAY.match(text, start, end)
    if head is None:
        return segment_text(text[start:end])
    return [*filter(None, head.groups()), *segment_text(text[head.end() : end])]


def _assign_offsets(words: Iterable[str], start: int) -> list[Token]:
    # `tuple.__new__` takes half the time of the constructor.
    kind, create = TokenKind.WORD, tuple.__new__
    return [create(Token, (word, start, start := start + len(word), kind)) for word in words]


def _pair_quotes(tokens: Iterable[Token]) -> Iterator[Token]:
    """Convert straight quotation marks alternately to opening and closing ones."""
    is_open = False
    for token in tokens:
        if token.word == '"':
            token = token._replace(word=CLOSING_QUOTE if is_open else OPENING_QUOTE)
        if token.word in (OPENING_QUOTE, CLOSING_QUOTE):
            is_open = token.word == OPENING_QUOTE
        yield token
