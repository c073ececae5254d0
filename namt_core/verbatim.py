"""Shared tokenizer logic: verbatim text, and offsets into the raw line."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

import regex

from namt_core.characters import NARROW_FORMS, find_visible_offsets, fold_case, strip_invisible
from namt_core.text import Token, TokenKind

OPENING_QUOTE, CLOSING_QUOTE = "“", "”"
"""The normalized tokens for all forms of double quotation marks."""

_W = "A-Za-z0-9_"
_ATTRIBUTE = rf"""\s++[{_W}:.@-]++(?:\s*+=\s*+(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>]++))?"""
_TAG = (
    rf"</?[A-Za-z][{_W}:.-]*+(?:{_ATTRIBUTE})*+\s*+/?>|\[/?(?:[biu]|url)(?:=[^\s\]]{{1,500}})?\]"
    r"|\{\\[^{}]{1,500}\}|(?:\\[Nnrth])++(?![a-z]{2,40}[\\.])"  # ASS overrides and escapes.
)
_URL_CHAR = rf"[{_W}/=%+~@$&#*\p{{Latin}}-]"
# Text in a script without spaces often follows a URL directly. So its letters belong to the URL
# only where a part of the URL begins.
_URL = (
    rf"(?<![{_W}])(?:(?i:[a-z]{{2,12}}://|www\.)"
    rf"|(?:[{_W}-]{{1,63}}+\.){{1,5}}(?:(?:com|org|net|edu|gov|io|cn|uk)(?![{_W}])"
    r"|[a-z]{2,12}(?=[/?][a-z]|:\d))|(?:localhost|\d{1,3}(?:\.\d{1,3}){3})(?=:\d|/))"
    rf"(?:{_URL_CHAR}|[.,;:!?']++(?={_URL_CHAR})|\([{_W}%,.-]*+\)|(?<=[/=#_%+&-]|www\.)\w++)*+"
)
_EMAIL = rf"(?<![{_W}.+-])[{_W}.+%-]{{1,64}}+@[{_W}-]++(?:\.[{_W}-]++)++"
_CONVERSION = r"[-+0#]?(?:\d{0,2}|\*)(?:\.[\d*]\d?)?(?:ll?|hh?|z)?[sdifuxXcegopr@](?![A-Za-z])"
_FORMAT = rf"[{_W}.,<>^%+:#-]++"
_PLACEHOLDER = (
    rf"(?P<unnumbered>%{_CONVERSION}|\{{(?:[:!]{_FORMAT})?\}})|%(?:\d\d?\$|\([{_W}]++\)){_CONVERSION}"
    r"|(?<!\d)(?:%[A-Z_]{2,40}%|(?:%L?[1-9]\d?(?![\d%]\d))++)|%%"
    rf"|\{{\{{ ?[{_W}.]++ ?\}}\}}|[$%]?\{{[{_W}.]*+(?:[:!]{_FORMAT})?\}}"
    r"|&(?:[A-Za-z]{2,8}|#\d{1,7}|#x[\dA-Fa-f]{1,6});|\[(?:\d{0,3}|[A-Z])\]|\|++"
    rf"|(?<![{_W}])[@#][A-Za-z_][{_W}]*+"
)
_SEGMENT = rf"[{_W}.@%+~*$-]"
_CODE = (
    r"(?P<ticks>`{1,3})[^`]{1,1000}+(?P=ticks)|[<>=!:+*]=|-{1,2}>|<-|=>|&&|::|\d{0,9}\*{2,}+\d*+"
    rf"|(?<![{_W}/\\.:-])(?:(?:~|\.\.?|[A-Za-z]:|\\)[/\\]|/(?=[A-Za-z_.]))"  # Paths.
    rf"(?:(?:{_SEGMENT}++(?: [A-Z(][{_W}()]*+){{0,2}}|[^\W{_W}]{{1,8}}+)[/\\])*+"
    rf"(?:[^\W{_W}]{{1,20}}+(?=\.[a-z]))?{_SEGMENT}*(?<!\.)"
    rf"|(?<![{_W}.)-])(?:--?[a-z]|-[A-Z](?![{_W}])|\*?\.[a-z]|\$[A-Z_]|_++[A-Za-z])"  # Flags.
    rf"[{_W}-]*+(?:[=./]{_SEGMENT}+(?<!\.))*+"
)
_EMOJI = (
    r"(?:[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}]"
    r"[\ufe0e\ufe0f\U000e0020-\U000e007f]*+|[0-9#*]\ufe0f?\u20e3)++"
)
# Only for speed: no match starts in a word that a space, a comma or a Han character ends.
_SKIP = r"(?:[A-Za-z]{0,20}+[ ,\u4e00-\u9fff])++(*SKIP)(*FAIL)"
_VERBATIM = regex.compile(
    f"{_SKIP}|(?P<tag>{_TAG})|{_EMAIL}|{_URL}|{_PLACEHOLDER}|{_CODE}|{_EMOJI}"
)
# Few lines contain verbatim text, and this pattern rules out the others much faster.
_PREFILTER = regex.compile(
    r"[<>@%{&\[|#/\\`=*$_\u20e3]|[-.:][A-Za-z0-9:]|[^\x00-\x7f\w\p{P}]|[‼⁉〰〽ℹ]"
)
# Excludes full-width punctuation that ends a URL although its ASCII form can occur inside one.
_NARROW_IN_VERBATIM = {code: form for code, form in NARROW_FORMS.items() if form not in ",;!()"}

Splitter = Callable[[str, int, int], Iterable[Token]]
"""`split(normalized_line, start, end)` returns the tokens of the characters [start, end)."""


def tokenize_line(
    line: str, cuts: Sequence[int], normalize: Callable[[str], str], split: Splitter
) -> list[Token]:
    """Tokenize the raw `line`, protecting tags, URLs, emails, placeholders and emoji.

    Args:
        line: The raw line. The offsets of the returned tokens are relative to it.
        cuts: Character offsets that no token may cross.
        normalize: Length-preserving character normalization.
        split: Tokenizes the unprotected text, from which invisible characters are removed.
    """
    visible_text = strip_invisible(line)
    if len(visible_text) == len(line):
        return list(_scan_line(line, cuts, normalize(line), split))
    offsets = find_visible_offsets(line)
    visible_cuts = [bisect_left(offsets, cut) for cut in cuts]
    tokens = _scan_line(visible_text, visible_cuts, normalize(visible_text), split)
    return [t._replace(start=offsets[t.start], end=offsets[t.end - 1] + 1) for t in tokens]


def _scan_line(line: str, cuts: Sequence[int], normalized: str, split: Splitter) -> Iterator[Token]:
    narrow = line if line.isascii() else line.translate(_NARROW_IN_VERBATIM)
    may_have_verbatim = _PREFILTER.search(narrow)
    for start, end in pairwise(sorted({0, *cuts, len(line)})):
        for match in _VERBATIM.finditer(narrow, start, end) if may_have_verbatim else ():
            yield from split(normalized, start, match.start())
            kind = TokenKind.TAG if match["tag"] else TokenKind.VERBATIM
            yield Token("_".join(fold_case(match[0]).split()), match.start(), match.end(), kind)
            start = match.end()
        yield from split(normalized, start, end)


def count_unnumbered_placeholders(text: str) -> int:
    """Return the number of placeholders in `text` that take arguments in order, as %s does."""
    return sum(bool(match["unnumbered"]) for match in _VERBATIM.finditer(text))


def format_verbatim(surface_text: str) -> str:
    """Return the output form of a verbatim token or tag: its raw text at standard width."""
    if _VERBATIM.fullmatch(strip_invisible(surface_text)) and not surface_text[0].isalnum():
        return surface_text
    return strip_invisible(surface_text).translate(NARROW_FORMS)
