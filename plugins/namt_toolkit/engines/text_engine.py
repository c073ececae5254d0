"""The `Engine` and `Searcher` around a backend that translates plain text."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from namt_core.contracts import Searcher, SentenceJoiner
from namt_core.hypotheses import Hypotheses
from namt_core.model import Model
from namt_core.ragged import Ragged, compute_offsets
from namt_core.text import Document, Sentence, TokenKind, Word
from namt_core.weights import Weights
from namt_toolkit.engines.enforcement import Backend, TermEnforcer
from namt_toolkit.engines.term_matching import Span, locate_terms
from namt_toolkit.engines.terms import TermCollector, write_phrase
from namt_toolkit.facts.line_facts import FactLanguage
from namt_toolkit.facts.quantities import QuantityParser
from namt_toolkit.facts.word_classes import find_language

_RANK_FEATURE = "backend_rank"


class TextEngine(ABC):
    """An engine that needs no training. A subclass supplies the backend."""

    required_stages: Sequence[str] = ()
    masks_terms = False
    """Whether the backend gets placeholders for enforced terms even on the first attempt."""

    def load(self, model_directory: Path, model: Model) -> None:
        """Bind the engine to `model`. The engine has no files of its own."""
        self.model = model

    @abstractmethod
    def create_backend(self) -> Backend:
        """Return the backend, or raise `NamtError` if it is unusable."""

    def get_initial_weights(self) -> dict[str, float]:
        """Return the weight of the only feature, the negated rank in the backend's list."""
        return {_RANK_FEATURE: 1.0}

    def has_word(self, word: str) -> bool:
        """Return True, so that no token is split or romanized."""
        return True

    def create_searcher(self, weights: Weights) -> Searcher:
        """Return a searcher that enforces forced spans, numbers and well-evidenced names."""
        dense = self.get_initial_weights() | weights.dense
        weights = Weights(dense, weights.sparse, weights.rerank)
        return _TextSearcher(self.model, self.create_backend(), weights, self.masks_terms)


class _TextSearcher:
    def __init__(self, model: Model, backend: Backend, weights: Weights, masks_terms: bool) -> None:
        self.weights = weights
        self._model = model
        self._collector = TermCollector(model)
        writer = model.writer
        separator = writer.sentence_separator if isinstance(writer, SentenceJoiner) else " "
        source, target = map(find_language, model.config.languages)
        self._enforcer = TermEnforcer(
            backend,
            target if isinstance(target, QuantityParser) else None,
            separator,
            self._lowercase_start,
            (source, target)
            if isinstance(source, FactLanguage) and isinstance(target, FactLanguage)
            else None,
            masks_terms,
        )

    def _lowercase_start(self, text: str) -> str:
        """Return `text` with the initial that the writer gives its first word in mid-sentence."""
        words = [Word(token.word) for token in self._model.target_tokenizer.tokenize(text)]
        initial = write_phrase(self._model.writer, words)[:1]
        return initial + text[1:] if text[:2].istitle() and initial == text[0].lower() else text

    def search(
        self, document: Document, sentence: Sentence, size: int = 1, explain: bool = True
    ) -> Hypotheses:
        terms = self._collector.collect_terms(document, sentence)
        span = sentence.tokens[0].start, sentence.tokens[-1].end
        texts = self._enforcer.translate_span(sentence.line, span, terms, size)
        word_list: list[Word] = []
        word_rows, link_rows, proposal_rows = [], [], []
        for text in texts:
            located = locate_terms(text, terms)
            word_spans, words = self._split_words(text, list(located.values()))
            word_rows.append(range(len(word_list), len(word_list) + len(words)))
            word_list += words
            links: list[tuple[int, ...]] = []
            proposals: list[tuple[int, ...]] = []
            for term, (start, end) in located.items():
                indices = [i for i, s in enumerate(word_spans) if s[0] < end and start < s[1]]
                sources = range(*sentence.find_token_span(term.start, term.end))
                links += [(source, target) for source in sources for target in indices]
                if indices and term.proposal_index is not None:
                    proposals.append((term.proposal_index, indices[0], indices[-1] + 1))
            link_rows.append(links)
            proposal_rows.append(proposals)
        ranks = 0.0 - np.arange(len(texts))
        return Hypotheses(
            word_list,
            Ragged.from_rows(word_rows),
            _stack_rows(link_rows, 2),
            ranks * abs(self.weights.dense[_RANK_FEATURE]),
            (_RANK_FEATURE,),
            ranks[:, None],
            proposals=_stack_rows(proposal_rows, 3),
        )

    def _split_words(self, text: str, term_spans: list[Span]) -> tuple[list[Span], list[Word]]:
        """Return the finest segmentation of `text` that the writer joins into `text` again."""
        cuts = sorted({offset for span in term_spans for offset in span})
        tokens = self._model.target_tokenizer.tokenize(text, cuts)
        token_words = []
        for token in tokens:
            surface = text[token.start : token.end]
            is_cased = token.kind == TokenKind.WORD and surface.lower() != surface.upper()
            kind = TokenKind.VERBATIM if is_cased else token.kind
            token_words.append(Word(surface, kind, token.word))
        chunks = list(re.finditer(r"\S+", text))
        for spans, words in (
            ([(token.start, token.end) for token in tokens], token_words),
            ([m.span() for m in chunks], [Word(m[0], TokenKind.VERBATIM) for m in chunks]),
        ):
            if "".join(self._model.writer.write(words)) == text:
                return spans, words
        return [(0, len(text))], [Word(text, TokenKind.VERBATIM)]


def _stack_rows(rows: Sequence[Sequence[tuple[int, ...]]], width: int) -> Ragged:
    values = np.array([item for row in rows for item in row], np.int32).reshape(-1, width)
    return Ragged(values, compute_offsets([len(row) for row in rows]))
