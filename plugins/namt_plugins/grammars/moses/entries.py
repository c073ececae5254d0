"""The rules that an export contains, and the encoding of its input.

Moses has no sentence-specific rules, so a proposal becomes an ordinary rule. If its source words
also occur without the proposal, they get a disambiguating suffix in the input, as in `3<1>`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from namt_core.model import Model
from namt_core.preprocessing import UNKNOWN, prepare_document
from namt_core.progress import log
from namt_core.search.rule_table import RuleTable
from namt_core.search.task import NONE
from namt_core.text import Sentence
from namt_core.vocabulary import FIRST_WORD
from namt_core.weights import LENGTH
from namt_plugins.grammars.moses.parsing import GAP
from namt_toolkit.formats.escaping import escape_word
from namt_toolkit.lm.arpa.words import encode_arpa_word
from namt_toolkit.progress import track_progress
from namt_toolkit.search.feature_set import FeatureSet
from namt_toolkit.search.lattice import Lattice, build_lattice
from namt_toolkit.search.matching import find_matches


class Filler(NamedTuple):
    """The target side of a proposal."""

    words: tuple[str, ...]
    score: float
    """The proposal's score minus the word penalty that Moses will add."""
    width: int
    """Number of source tokens."""


class Entry(NamedTuple):
    """A rule group with its name types filled in, or a single proposal if `group` is `NONE`."""

    source: str
    group: int
    fillers: tuple[Filler, ...] = ()


def list_all_entries(rules: RuleTable) -> list[Entry]:
    """Return an entry for each rule group whose source side has no name type."""
    escaped_words = [escape_word(word) for word in rules.source_vocabulary.words] + [GAP, GAP]
    sources = (row.tolist() for row in rules.sources.rows())
    return [
        Entry(" ".join([escaped_words[symbol] for symbol in source]), group)
        for group, source in enumerate(sources)
        if not any(0 <= symbol < FIRST_WORD for symbol in source)
    ]


class InputSentence:
    """An input sentence, with the proposals that are compatible with its forced spans."""

    def __init__(
        self, sentence: Sentence, model: Model, features: FeatureSet, real_words: bool
    ) -> None:
        self.real_words = real_words
        self.rules, self.max_span = model.rules, model.decoder.max_span
        self.lattice: Lattice = build_lattice(
            sentence, self.rules, features.columns, features.vector, self.max_span
        )
        self.words = [token.word for token in sentence.tokens]
        self.escaped_words = [escape_word(word) for word in self.words]
        self.proposals = [sentence.proposals[index] for index in self.lattice.origins]
        length_weight = features.weights.dense[LENGTH]
        self.fillers = []
        for proposal, score in zip(
            self.proposals, self.lattice.proposals["score"].tolist(), strict=True
        ):
            surface_words = [
                escape_word(part) for word in proposal.words for part in word.text.lower().split()
            ]
            lm_words = [
                "_".join(encode_arpa_word(word.lm_token).split()) for word in proposal.words
            ]
            words = tuple(surface_words if real_words else lm_words)
            self.fillers.append(
                Filler(words, score - length_weight * len(words), proposal.end - proposal.start)
            )
        self.span_signatures: dict[tuple[int, int], frozenset[object]] = defaultdict(frozenset)
        """For each span with proposals, the properties that determine their rules."""
        for proposal, filler in zip(self.proposals, self.fillers, strict=True):
            self.span_signatures[proposal.start, proposal.end] |= {
                (filler, proposal.forced, proposal.name and proposal.name.type)
            }

    @property
    def has_lm_placeholders(self) -> bool:
        """Whether the LM scores a proposed word as another token, such as a name as its type."""
        words = (
            word
            for proposal in self.proposals
            if proposal.origin != UNKNOWN
            for word in proposal.words
        )
        return any(word.lm_token != word.text.lower() for word in words)

    def iter_entries(self) -> Iterator[Entry]:
        """Yield an entry for each proposal and each rule match of the sentence."""
        for proposal, filler in zip(self.proposals, self.fillers, strict=True):
            if filler.width:
                yield Entry(
                    " ".join(self.escaped_words[proposal.start : proposal.end]), NONE, (filler,)
                )
        if not self.words:
            return
        lattice = self.lattice
        matches = find_matches(self.rules.index, lattice.tokens, lattice.slots, self.max_span)
        choices = [
            [self.fillers[index] for index in lattice.fillers[first:end]]
            for first, end in lattice.slots[["first_filler", "end_filler"]].tolist()
        ]
        columns = (matches[name].tolist() for name in ("start", "end", "gaps", "slots", "group"))
        for start, end, gaps, slots, group in zip(*columns, strict=True):
            source = self.escaped_words[start:end]
            for low, high in reversed(gaps):
                if low != NONE:
                    source[low - start : high - start] = [GAP]
            for fillers in product(*(choices[slot] for slot in slots if slot != NONE)):
                yield Entry(" ".join(source), group, fillers)


def read_inputs(
    lines: Sequence[str], model: Model, features: FeatureSet, real_words: bool
) -> list[InputSentence]:
    """Preprocess each raw line as a one-sentence document, and mark its ambiguous spans."""
    inputs = []
    for line in track_progress(lines, "Preparing the input"):
        [sentence] = prepare_document(model, [line], split=False).sentences or [
            Sentence(line, 0, [])
        ]
        inputs.append(InputSentence(sentence, model, features, real_words))
    if marked_count := _mark_ambiguous_spans(inputs):
        log.info(
            "%d tokens of the input have a suffix, as in 3<1>, for sentence-specific rules.",
            marked_count,
        )
    return inputs


def collect_entries(inputs: Sequence[InputSentence]) -> list[Entry]:
    """Return the distinct entries of `inputs`, in order of first occurrence."""
    return list(dict.fromkeys(entry for line in inputs for entry in line.iter_entries()))


def _mark_ambiguous_spans(inputs: Sequence[InputSentence]) -> int:
    """Add suffixes so that equal tokens have equal rules. Return the number of marked tokens."""
    ambiguous, count = _find_ambiguous_ngrams(inputs), 0
    marks: dict[object, int] = {}
    for line in inputs:
        reasons = defaultdict(list)
        forced = {(proposal.start, proposal.end) for proposal in line.proposals if proposal.forced}
        for (start, end), signature in line.span_signatures.items():
            ngram = tuple(line.words[start:end])
            has_rules = any(word in line.rules.source_vocabulary for word in ngram)
            if ngram in ambiguous or ((start, end) in forced and has_rules):
                for position in range(start, end):
                    reasons[position].append((position - start, ngram, signature))
        for position, reason in reasons.items():
            line.escaped_words[position] += (
                f"<{marks.setdefault(frozenset(reason), len(marks) + 1)}>"
            )
        count += len(reasons)
    return count


def _find_ambiguous_ngrams(inputs: Sequence[InputSentence]) -> set[tuple[str, ...]]:
    """Return the n-grams whose proposals differ between occurrences."""
    signatures_by_ngram: dict[tuple[str, ...], set[object]] = {
        tuple(line.words[start:end]): set()
        for line in inputs
        for start, end in line.span_signatures
    }
    lengths = {len(ngram) for ngram in signatures_by_ngram}
    for line in inputs:
        for start, length in product(range(len(line.words)), lengths):
            ngram = tuple(line.words[start : start + length])
            if len(ngram) == length and ngram in signatures_by_ngram:
                signatures_by_ngram[ngram].add(line.span_signatures.get((start, start + length)))
    return {
        ngram for ngram, span_signatures in signatures_by_ngram.items() if len(span_signatures) > 1
    }
