"""The spans of a sentence whose translation an engine must enforce or may suggest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from namt_core.contracts import Writer
from namt_core.forced_spans import COPY, GLOSSARY, MARKUP
from namt_core.model import Model
from namt_core.text import Document, Name, Sentence, TokenKind, Word
from namt_toolkit.facts.quantities import Quantity, QuantityParser
from namt_toolkit.facts.word_classes import find_language
from namt_toolkit.names.ranking import DocumentRanker, RankedCandidate

_MIN_ENFORCED_PROBABILITY = 0.5


@dataclass(frozen=True)
class Term:
    """The characters [start, end) of a line, with their translation."""

    start: int
    end: int
    source: str
    target: str
    is_enforced: bool = True
    is_barrier: bool = False
    """Whether it is a tag, which is always masked and must keep its order among tags."""
    quantities: tuple[Quantity, ...] = ()
    """If not empty, any text with these values is acceptable in place of `target`."""
    proposal_index: int | None = None


def is_well_evidenced(name: Name, candidate: RankedCandidate) -> bool:
    """Return whether `candidate` is reliable enough to be enforced as the translation of `name`."""
    probability = min(name.confidence, candidate.probability)
    return candidate.evidence == "glossary" or (
        candidate.evidence != "guess" and probability >= _MIN_ENFORCED_PROBABILITY
    )


def format_terms(terms: Sequence[Term]) -> list[str]:
    """Return the lines of a prompt that lists each distinct term once, the enforced ones first."""
    required = dict.fromkeys(f"{t.source} = {t.target}" for t in terms if t.is_enforced)
    pairs = dict.fromkeys(f"{term.source} = {term.target}" for term in terms)
    suggested = [pair for pair in pairs if pair not in required]
    lines = ["Use exactly these translations:", *required] if required else []
    return lines + (["These translations are only guesses:", *suggested] if suggested else [])


def write_phrase(writer: Writer, words: Sequence[Word]) -> str:
    """Return `words` as they are written in the middle of a sentence."""
    return "".join(writer.write([Word("x", TokenKind.VERBATIM), *words])[1:]).strip()


class TermCollector:
    """Collects the forced spans, numbers and names of sentences. It is thread-safe."""

    def __init__(self, model: Model) -> None:
        self._model = model
        language = find_language(model.config.source.language)
        self._parser = language if isinstance(language, QuantityParser) else None
        self._last_ranker: tuple[Document, DocumentRanker] | None = None

    def collect_terms(self, document: Document, sentence: Sentence) -> list[Term]:
        """Return disjoint terms by offset. Forced spans have precedence, then names."""
        offset = sentence.tokens[0].start
        text = sentence.get_surface_text(0, len(sentence.tokens))
        quantities = [
            quantity._replace(start=quantity.start + offset, end=quantity.end + offset)
            for quantity in (self._parser.find_quantities(text) if self._parser else ())
            if quantity.is_certain
        ]
        numbers = []
        for start, end, *_ in quantities:
            source = sentence.line[start:end]
            values = _select_quantities(quantities, start, end)
            numbers.append(Term(start, end, source, source, quantities=values))
        terms: list[Term] = []
        forced_terms = self._iter_forced_terms(sentence, quantities)
        for term in (*forced_terms, *self._iter_name_terms(document, sentence), *numbers):
            if all(term.end <= other.start or other.end <= term.start for other in terms):
                terms.append(term)
        return sorted(terms, key=lambda term: term.start)

    def _iter_forced_terms(
        self, sentence: Sentence, quantities: Sequence[Quantity]
    ) -> Iterator[Term]:
        for index, proposal in enumerate(sentence.proposals):
            if not proposal.forced:
                continue
            tokens = sentence.tokens[proposal.start : proposal.end]
            start, end = tokens[0].start, tokens[-1].end
            is_barrier = any(token.kind == TokenKind.TAG for token in tokens)
            is_literal = is_barrier or proposal.name or proposal.origin in (COPY, GLOSSARY, MARKUP)
            yield Term(
                start,
                end,
                sentence.line[start:end],
                self._write_words(proposal.words),
                is_barrier=is_barrier,
                quantities=() if is_literal else _select_quantities(quantities, start, end),
                proposal_index=index,
            )

    def _write_words(self, words: Sequence[Word]) -> str:
        return words[0].text if len(words) == 1 else write_phrase(self._model.writer, words)

    def _iter_name_terms(self, document: Document, sentence: Sentence) -> Iterator[Term]:
        settings = self._model.config.names
        for name in sentence.names:
            if not settings or name.type not in settings.types:
                continue
            mention = self._get_ranker(document).rank_mention(sentence.line_index, name)
            for best in mention.candidates[:1]:
                indices = (
                    index
                    for index, proposal in enumerate(sentence.proposals)
                    if proposal.name == name and self._write_words(proposal.words) == best.text
                )
                yield Term(
                    name.start,
                    name.end,
                    sentence.line[name.start : name.end],
                    best.text,
                    is_well_evidenced(name, best),
                    proposal_index=next(indices, None),
                )

    def _get_ranker(self, document: Document) -> DocumentRanker:
        cached = self._last_ranker
        if cached is None or cached[0] is not document:
            names_by_line: list[list[Name]] = [[] for _ in document.lines]
            for sentence in document.sentences:
                names_by_line[sentence.line_index] += sentence.names
            ranker = self._model.name_proposer.open_document(document.lines, names_by_line)
            cached = self._last_ranker = document, ranker
        return cached[1]


def _select_quantities(
    quantities: Sequence[Quantity], start: int, end: int
) -> tuple[Quantity, ...]:
    return tuple(q for q in quantities if q.start < end and start < q.end)
