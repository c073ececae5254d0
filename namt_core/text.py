"""Data types that pass between the steps of translation."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from numpy.typing import NDArray

NameType = Literal["PER", "ORG", "LOC"]
NAME_TYPES: tuple[NameType, ...] = ("PER", "ORG", "LOC")
LanguageSide = Literal["source", "target"]


class TokenKind(IntEnum):
    """How a token is treated in search and postprocessing."""

    WORD = 0
    """Translated, then recased in the output."""
    VERBATIM = 1
    """Copied unchanged: a URL, a placeholder or a glossary entry."""
    TAG = 2
    """Copied unchanged, and a reordering barrier: no word moves across it."""


class Token(NamedTuple):
    """A token at the character offsets [start, end) of the raw line.

    `word` is normalized, lowercase, non-empty and contains no whitespace.
    """

    word: str
    start: int
    end: int
    kind: TokenKind = TokenKind.WORD


class Name(NamedTuple):
    """A named entity at the character offsets [start, end) of the raw line."""

    start: int
    end: int
    type: NameType
    confidence: float = 1.0


class Word(NamedTuple):
    """An output token. Verbatim text may contain spaces, so a whole name can be one `Word`."""

    text: str
    kind: TokenKind = TokenKind.WORD
    lm_word: str | None = None
    """The token that language models score instead of `text`, such as a name type symbol."""

    @property
    def lm_token(self) -> str:
        """The token that language models score: `lm_word` if set, else the lowercased `text`."""
        return self.lm_word or self.text.lower()


class Candidate(NamedTuple):
    """A cased name translation, with its log-probability among its translator's candidates."""

    text: str
    score: float


@dataclass(frozen=True)
class Proposal:
    """A translation option for the tokens [start, end) that is not from the rule table."""

    start: int
    end: int
    words: tuple[Word, ...]
    features: Mapping[str, float] = field(default_factory=dict)
    forced: bool = False
    """If true, only forced proposals with exactly this span may translate its tokens.

    If forced spans overlap, the first in `Sentence.proposals` takes precedence.
    """
    name: Name | None = None
    """The name that it translates. It can then substitute for that type's symbol in a rule."""
    origin: str = ""
    """The component that supplied it."""


@dataclass
class Sentence:
    """The unit of search: a line, or a segment of a line."""

    line: str
    """The whole raw line. All character offsets are relative to it."""
    line_index: int
    """The index of `line` in `Document.lines`."""
    tokens: list[Token]
    names: list[Name] = field(default_factory=list)
    """Sorted, non-overlapping and aligned to token boundaries."""
    proposals: list[Proposal] = field(default_factory=list)

    def find_token_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the half-open range of the tokens that overlap the characters [start, end)."""
        first = bisect_right(self.tokens, start, key=lambda token: token.end)
        return first, bisect_left(self.tokens, end, key=lambda token: token.start)

    def get_surface_text(self, start: int, end: int) -> str:
        """Return the raw text of the tokens [start, end)."""
        return self.line[self.tokens[start].start : self.tokens[end - 1].end]


@dataclass
class Document:
    """Lines that are translated together. A blank line has no sentence."""

    lines: list[str]
    sentences: list[Sentence]
    topics: "NDArray | None" = None
    """float[topic_count]: the topic distribution, or None without an analyzer or evidence."""
