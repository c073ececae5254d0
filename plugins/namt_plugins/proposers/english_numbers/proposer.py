"""The `english_numbers` proposer."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, groupby
from pathlib import Path

from namt_core.model import Model
from namt_core.plugin import Settings
from namt_core.registry import create_component
from namt_core.text import Document, Proposal, Sentence, TokenKind, Word
from namt_plugins.proposers.english_numbers.amounts import iter_amounts
from namt_plugins.proposers.english_numbers.dates import iter_dates
from namt_plugins.proposers.english_numbers.expressions import Expression

_ORIGIN = "english_numbers"
_CHINESE_WORD = re.compile(r"[\u4e00-\u9fff%‰]")
_SPACE = re.compile(r"\s")
_LM_SUBSTITUTES = [
    (re.compile(r"[12]?\d|3[01]"), None),
    (re.compile(r"(?:1[5-9]|20)\d\d"), "2008"),
    (re.compile(r".*\d\.\d+"), "1.5"),
    (re.compile(r".*\d"), "50"),
]
"""Language models score a frequent number of the same shape, since most numbers are unseen."""


class EnglishNumberProposer:
    """Forces Chinese translations of numbers, because a learned rule may have another value."""

    def __init__(self, settings: Settings) -> None:
        self.weights: Mapping[str, float] = {"number_variant": -0.5}
        self._parser = create_component("language", "en")

    def load(self, model_directory: Path, model: Model) -> None:
        """Keep the tokenizers of `model`."""
        self._source_tokenizer = model.source_tokenizer
        self._target_tokenizer = model.target_tokenizer

    def propose(self, document: Document) -> None:
        """Add a forced proposal for each translation of each number expression."""
        for sentence in document.sentences:
            numbered_offsets: set[int] = set()
            for start, end, expression in list(self._find_expressions(sentence)):
                numbered_offsets.update(
                    range(sentence.tokens[start].start, sentence.tokens[end - 1].end)
                )
                for rank, text in enumerate(expression.texts):
                    words, features = self._split_words(text), {"number_variant": float(rank > 0)}
                    proposal = Proposal(start, end, words, features, True, origin=_ORIGIN)
                    sentence.proposals.append(proposal)
            # A tagger may take the "US" of "US$5" or the "May" of "May 5" for a name.
            displaced = {n for n in sentence.names if numbered_offsets.intersection(range(*n[:2]))}
            sentence.names[:] = [name for name in sentence.names if name not in displaced]
            sentence.proposals[:] = [p for p in sentence.proposals if p.name not in displaced]

    def _find_expressions(self, sentence: Sentence) -> Iterator[tuple[int, int, Expression]]:
        """Yield (start token, end token, expression) for disjoint expressions of whole tokens."""
        tokens, offset = sentence.tokens, sentence.tokens[0].start
        text = self._source_tokenizer.normalize(sentence.line[offset : tokens[-1].end])
        text = _SPACE.sub(" ", text)
        starts = {token.start - offset: index for index, token in enumerate(tokens)}
        ends = {token.end - offset: index + 1 for index, token in enumerate(tokens)}
        occupied = {i for p in sentence.proposals if p.forced for i in range(p.start, p.end)}
        for expression in chain(iter_dates(text), iter_amounts(text, self._parser)):
            start, end = starts.get(expression.start), ends.get(expression.end)
            if start is None or end is None or not occupied.isdisjoint(range(start, end)):
                continue
            if not any(
                name.start <= tokens[start].start
                and tokens[end - 1].end <= name.end
                and name.end - name.start > expression.end - expression.start
                for name in sentence.names
            ):
                occupied.update(range(start, end))
                yield start, end, expression

    def _split_words(self, text: str) -> tuple[Word, ...]:
        """Split `text` into Chinese words and verbatim runs of digits and symbols."""
        words = []
        tokens = self._target_tokenizer.tokenize(text)
        for is_chinese, group in groupby(tokens, lambda t: bool(_CHINESE_WORD.match(t.word))):
            run = list(group)
            if is_chinese:
                words += [Word(token.word) for token in run]
            else:
                number = text[run[0].start : run[-1].end]
                lm_word = next((w for shape, w in _LM_SUBSTITUTES if shape.fullmatch(number)), None)
                words.append(Word(number, TokenKind.VERBATIM, lm_word))
        return tuple(words)
