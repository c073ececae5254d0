"""The protocol through which an engine reveals its derivations and rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, runtime_checkable

import regex
from numpy.typing import NDArray

from namt_core.contracts import Tokenizer
from namt_core.hypotheses import Hypotheses
from namt_core.text import Document, Sentence
from namt_core.weights import Weights

_UNIT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\p{Latin}+|\d+|[\p{L}\p{M}]+|\S")
_QUOTE_TABLE = str.maketrans("“”‘’", "\"\"''")


@dataclass(frozen=True)
class RuleApplication:
    """A node of a derivation: a stored rule or a proposal at the source tokens [start, end)."""

    start: int
    end: int
    source: str
    """The rule's source side. Gaps are [X1] and [X2], and name slots are such as [PER]."""
    target: str
    text: str
    """The output tokens, with those of `children`."""
    origin: str
    """The component that proposed it, or "rules"."""
    count: float | None
    """The training count of a stored rule."""
    score: float
    """The weighted sum of `features`, which exclude the language models and the decoder."""
    features: dict[str, float]
    children: list["RuleApplication"] = field(default_factory=list)
    """The contents of its gaps, in target order."""


class Trace(NamedTuple):
    """Hypotheses, and a function from a row to its outermost rules in target order."""

    hypotheses: Hypotheses
    get_rules: Callable[[int], list[RuleApplication]]


class ForcedTrace(NamedTuple):
    """The result of forced decoding, and what the options that fit the target cover."""

    trace: Trace | None
    source_positions: set[int]
    target_positions: set[int]


class Tracer(Protocol):
    """Searches as the engine's `Searcher` does, but keeps derivations. It is not thread-safe."""

    def trace_search(self, document: Document, sentence: Sentence, size: int) -> Trace:
        """Return the hypotheses of `Searcher.search` with their derivations."""

    def force_target(
        self, document: Document, sentence: Sentence, target: list[str], start: int, end: int | None
    ) -> ForcedTrace:
        """Search without pruning for `target[start:end]`, or for any end if `end` is None.

        `target` is the result of `split_text`.
        """

    def estimate_rules(self, groups: NDArray) -> dict[int, float]:
        """Return the score, with language models, of each rule of `groups` that search may use."""


@runtime_checkable
class TracingEngine(Protocol):
    """An engine that has derivations."""

    def create_tracer(self, weights: Weights) -> Tracer:
        """Return a tracer under `weights`."""


def split_tokens(tokens: Sequence[str]) -> list[str]:
    """Split `tokens` into units that do not depend on segmentation or on the form of quotes."""
    return _UNIT.findall(" ".join(tokens).translate(_QUOTE_TABLE).lower())


def split_text(text: str, tokenizer: Tokenizer) -> list[str]:
    """Return the units of raw `text`. Forced decoding compares translations by their units."""
    return split_tokens([token.word for token in tokenizer.tokenize(text)])


def format_symbols(symbols: Sequence[int], get_word: Callable[[int], str]) -> str:
    """Return one side of a rule as text."""
    words = [f"[X{-symbol}]" if symbol < 0 else get_word(symbol) for symbol in symbols]
    return " ".join(f"[{word[1:]}]" if word.startswith(" ") else word for word in words)
