"""The `latin` tokenizer."""

import re
from collections.abc import Callable, Iterator, Sequence

import regex

from namt_core.characters import NARROW_FORMS, fold_case, strip_invisible
from namt_core.text import Token
from namt_core.verbatim import CLOSING_QUOTE, OPENING_QUOTE
from namt_plugins.languages.latin import LatinSettings, english
from namt_plugins.languages.latin.code_spans import mark_code
from namt_toolkit.formats.inline_markdown import tokenize_with_markdown
from namt_toolkit.sentence_boundaries import find_sentence_starts

_VARIANT_TABLE = NARROW_FORMS | str.maketrans("’‘ʼ`´“”„«»‐‑−―", "'''''\"\"\"\"\"---—")
_VARIANT_TABLE |= dict.fromkeys(
    range(0x1C, 0x20), " "
)  # White space to Python, but not to `regex`.
_WORD = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*+"
_JOINED = rf"{_WORD}(?:(?:[-'&_]|(?<=\d)\.(?=\d)){_WORD})*+"
_ABBREVIATION = r"(?:\p{L}\.){2,9}(?!\p{L})|[A-HJ-Z]\.(?= \p{Lu})|Nos?\.(?= ?\d)"
# Split "14-day" into "14" and "-day", so that rules generalize across numbers.
_NUMBER = r"\d++(?:[.,:]\d++)*+(?:\p{L}[\p{L}\p{N}]*+)?"
_SUFFIX = rf"(?<=\d)-(?=\p{{L}}){_JOINED}"
_PUNCTUATION = r"(?P<dots>\.{2,}|…+)|(?P<dash>-{2,}|—+|(?<!\S)-(?!\S)|(?<!\d)–)|(?P<quote>''|[\"'])"
_PUNCTUATION_WORDS = {"dots": "…", "dash": "—"}
_OPENING_QUOTE_PATTERN = regex.compile(r"""(?<=(?:^|[\s(\[{—>-])["']?)["']++(?=[^\s,;:!?)])""")
_HYPHEN_PART = regex.compile(r"[^-]+|-")
# Markup, code and paths may contain spaces, and wide or invisible characters may hide them.
_UNSPLITTABLE = re.compile(
    r"[<>\[\]{}`*~_\\=(/\u034f\ufe00-\U0010ffff](?<!\s\()(?<!^\()(?<![A-Za-z0-9]/)"
)
_LIST_MARKER = re.compile(r"\s*(?:[#+-]+|\d+[.)]) ")
# The tokens of an initial, of "No." and of some contractions depend on the next word.
_CHUNK_BOUNDARY = re.compile(r" (?<![A-Z]\. )(?<!No\. )(?<!Nos\. )(?<!['’‘ʼ´][sStT] )")
_COMMON_CHUNK = re.compile(r"([A-Za-z]+(?:-[A-Za-z]+)*)(?<![wW]{3})([,.;:?!]?)")


class LatinTokenizer:
    """A `Tokenizer` for space-delimited languages, with additional rules for English."""

    def __init__(self, settings: LatinSettings) -> None:
        self._is_english = settings.language == "en"
        listed = [word.rstrip(".") for word in settings.abbreviations]
        listed += english.ABBREVIATIONS.split() if self._is_english else ["Dr", "Prof"]
        self._abbreviations = {f"{word}." for word in listed}
        self._has_spaced_abbreviation = any(" " in word for word in listed)
        # The first alternative is only a fast path for plain words.
        self._token_pattern = regex.compile(
            rf"[A-Za-z]++(?=[ ,]|$)|\L<listed>\.(?!\.)|{_ABBREVIATION}|{_NUMBER}|{_SUFFIX}"
            rf"|{_JOINED}|{_PUNCTUATION}|\S",
            listed=listed,
        )

    def tokenize(self, line: str, cuts: Sequence[int] = ()) -> list[Token]:
        match = None if cuts else _COMMON_CHUNK.fullmatch(line)
        if match and line not in self._abbreviations:  # Only a fast path.
            word = Token(match[1].lower(), 0, match.end(1))
            return [word, Token(match[2], word.end, word.end + 1)] if match[2] else [word]
        tokens = tokenize_with_markdown(line, cuts, self.normalize, self._split_tokens)
        return mark_code(line, tokens)

    def split_chunks(self, line: str) -> list[str]:
        """Split `line` at the spaces that no token depends on. See `ChunkSplitter`."""
        may_span_spaces = self._has_spaced_abbreviation or _UNSPLITTABLE.search(line)
        if may_span_spaces or _LIST_MARKER.match(line) or not line.isprintable():
            return [line]
        return _CHUNK_BOUNDARY.split(line)

    def normalize(self, text: str) -> str:
        return text.translate(_VARIANT_TABLE)

    def sentence_ends(self, line: str, tokens: Sequence[Token]) -> list[int]:
        def is_boundary(mark: Token, last: Token, following: Token) -> bool:
            return following.start > last.end and not line[following.start].islower()

        return find_sentence_starts(tokens, is_boundary)

    def split_unknown(self, token: Token, is_known: Callable[[str], bool]) -> list[Token]:
        """Split a hyphenated word if all its parts are known. Otherwise it is probably a name."""
        parts = [
            Token(part[0], token.start + part.start(), token.start + part.end())
            for part in _HYPHEN_PART.finditer(token.word)
        ]
        is_exact = parts[-1].end == token.end
        return parts if is_exact and all(is_known(part.word) for part in parts) else [token]

    def romanize(self, text: str) -> str:
        return strip_invisible(text).translate(NARROW_FORMS)

    def _split_tokens(self, text: str, start: int, end: int) -> Iterator[Token]:
        for match in self._token_pattern.finditer(text, start, end):
            group = match.lastgroup
            if group is not None:
                yield Token(
                    _PUNCTUATION_WORDS.get(group) or _classify_quote(text, match), *match.span()
                )
                continue
            word = match[0]
            token = Token("-" if word == "–" else fold_case(word), *match.span())
            if "'" in word and self._is_english:
                yield from english.expand_contraction(token, text)
            else:
                yield token


def _classify_quote(text: str, match: regex.Match[str]) -> str:
    """Return the opening or closing form of a quotation mark, which determines its attachment."""
    is_opening = _OPENING_QUOTE_PATTERN.match(text, match.start(), match.start() + 4)
    if match[0] == "'":
        return "‘" if is_opening else "'"
    return OPENING_QUOTE if is_opening else CLOSING_QUOTE
