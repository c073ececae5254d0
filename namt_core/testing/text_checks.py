"""Contract checks for the components that process text before and after search."""

import pickle
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from namt_core.contracts import NameTranslator, Proposer, Tagger, Tokenizer, Writer
from namt_core.testing.component_fixture import Check, ComponentFixture, require
from namt_core.text import NAME_TYPES, LanguageSide, Name, Token, TokenKind, Word


def _require_sorted_spans(spans: Sequence[Token] | Sequence[Name], line: str) -> None:
    boundaries = [0, *(offset for span in spans for offset in (span.start, span.end)), len(line)]
    require(
        all(span.start < span.end for span in spans)
        and all(a <= b for a, b in pairwise(boundaries)),
        f"Spans must be sorted, disjoint and inside {line!r}, but are {spans}.",
    )


def check_tokenizer(fixture: ComponentFixture) -> Any:
    """Check pickling, token spans, cuts, normalization and sentence boundaries."""
    tokenizer: Tokenizer = pickle.loads(pickle.dumps(fixture.require_protocol(Tokenizer)))
    side: LanguageSide = "source" if fixture.slot == "source_tokenizer" else "target"
    outputs = []
    for line in fixture.get_lines(side):
        tokens = tokenizer.tokenize(line)
        _require_sorted_spans(tokens, line)
        for word in (token.word for token in tokens):
            require([word] == word.lower().split(), f"{word!r} is not one lowercase word.")
        require(len(tokenizer.normalize(line)) == len(line), f"normalize resized {line!r}.")
        cut = len(line) // 2
        cut_tokens = tokenizer.tokenize(line, [cut])
        require(
            not any(t.start < cut < t.end for t in cut_tokens), f"A cut in {line!r} was ignored."
        )
        ends = tokenizer.sentence_ends(line, tokens)
        require(
            all(a < b for a, b in pairwise([0, *ends, len(tokens) or 1])),
            f"sentence_ends must return ascending indices of later tokens, not {ends}.",
        )
        subtokens = [p for token in tokens for p in tokenizer.split_unknown(token, str.isascii)]
        _require_sorted_spans(subtokens, line)
        outputs.append((tokens, ends, subtokens, tokenizer.romanize(line)))
    return outputs


def check_writer(fixture: ComponentFixture) -> Any:
    """Check that `write` returns one string per word and preserves verbatim text."""
    writer: Writer = fixture.require_protocol(Writer)
    verbatim_word = Word("iPhone X", TokenKind.VERBATIM)
    outputs = []
    for line in fixture.get_lines("target"):
        words = [Word(token.word) for token in fixture.model.target_tokenizer.tokenize(line)]
        for input_words in (words, [verbatim_word, *words]):
            outputs.append(writer.write(input_words))
            require(
                len(outputs[-1]) == len(input_words), "write must return one string for each word."
            )
        require(
            outputs[-1][0] == verbatim_word.text,
            f"write changed verbatim text to {outputs[-1][0]!r}.",
        )
    return outputs


def check_tagger(fixture: ComponentFixture) -> Any:
    """Check the spans, types and confidences of the tagged names."""
    tagger: Tagger = fixture.require_protocol(Tagger)
    lines = fixture.get_lines()
    tagged = tagger.tag(lines, "source")
    require(len(tagged) == len(lines), "tag must return one list for each line.")
    require(tagger.tag([], "source") == [], "tag must return [] for an empty input.")
    for line, names in zip(lines, tagged, strict=True):
        _require_sorted_spans(names, line)
        for name in names:
            require(name.type in NAME_TYPES, f"{name} has none of the types {NAME_TYPES}.")
            require(0 <= name.confidence <= 1, f"{name} has a confidence outside 0 to 1.")
    return tagged


def check_name_translator(fixture: ComponentFixture) -> Any:
    """Check that candidates respect `limit`, are distinct and are sorted by log-probability."""
    translator: NameTranslator = fixture.require_protocol(NameTranslator)
    sentences = fixture.build_documents()[0].sentences
    names = {
        sentence.line[name.start : name.end] for sentence in sentences for name in sentence.names
    }
    names |= {sentence.get_surface_text(0, 1) for sentence in sentences}
    outputs = []
    for name in map(fixture.model.source_tokenizer.normalize, sorted(names)):
        for name_type, limit in ((t, limit) for t in NAME_TYPES for limit in (1, 5)):
            candidates = translator.translate(name, name_type, limit)
            texts, scores = [c.text for c in candidates], [c.score for c in candidates]
            detail = f"for {name!r} it returned {candidates}."
            require(len(candidates) <= limit, f"translate exceeded limit={limit}: {detail}")
            require(
                len(set(filter(str.strip, texts))) == len(texts), f"Blank or duplicate: {detail}"
            )
            require(
                all(a >= b for a, b in pairwise([1e-6, *scores, -1e30])),
                f"Scores must be log-probabilities, best first, but {detail}",
            )
            outputs.append(candidates)
    return outputs


def check_proposer(fixture: ComponentFixture) -> Any:
    """Check that proposals have valid spans and use only declared features."""
    proposer: Proposer = fixture.require_protocol(Proposer)
    declared = {name for other in fixture.model.proposers for name in other.weights}
    outputs = []
    for document in fixture.build_documents():
        for sentence in document.sentences:
            sentence.proposals.clear()
        proposer.propose(document)
        for sentence in document.sentences:
            for proposal in sentence.proposals:
                inside = 0 <= proposal.start <= proposal.end <= len(sentence.tokens)
                require(inside, f"{proposal} is not a span of the sentence's tokens.")
                require(
                    proposal.features.keys() <= declared,
                    f"{proposal} has a feature without a weight.",
                )
            outputs.append(sentence.proposals)
    return outputs


CHECKS: dict[str, Check] = {
    "tokenizer": check_tokenizer,
    "writer": check_writer,
    "tagger": check_tagger,
    "name_translator": check_name_translator,
    "proposer": check_proposer,
}
