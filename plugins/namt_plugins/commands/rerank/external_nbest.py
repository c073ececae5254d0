"""Conversion of an external n-best list to the model's tokenization, with word alignments."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from namt_core.errors import NamtError
from namt_core.hypotheses import Hypotheses
from namt_core.limits import MAX_UNSPLIT_TOKENS
from namt_core.model import Model
from namt_core.preprocessing import tokenize_plain
from namt_core.ragged import Ragged, compute_offsets
from namt_core.text import Sentence, Token, Word
from namt_toolkit.alignment.lexicon_aligner import compute_word_affinities, link_by_affinity
from namt_toolkit.formats.nbest import Entry

ENTRY_FEATURE = "entry"
"""Feature that stores each hypothesis's index in the entry list, so that it survives sorting."""


@dataclass(frozen=True)
class NbestConverter:
    """Converts n-best entries to `Hypotheses`."""

    model: Model
    pretokenized: bool
    align: bool
    """Whether to ignore the entries' links and align with the model's lexicon."""

    def build_hypotheses(self, sentence: Sentence, entries: Sequence[Entry]) -> Hypotheses:
        """Return `entries` as hypotheses of `sentence`, by descending score."""
        tokens = [self.model.target_tokenizer.tokenize(entry.text) for entry in entries]
        for entry, target_tokens in zip(entries, tokens, strict=True):
            validate_token_count(target_tokens, entry.location)
        ids: dict[str, int] = {}
        words = Ragged.from_rows(
            [[ids.setdefault(t.word, len(ids)) for t in target_tokens] for target_tokens in tokens]
        )
        source = [token.word for token in sentence.tokens]
        affinities = compute_word_affinities(self.model.lexicon, source, list(ids))
        plain_tokens = tokenize_plain(sentence.line, self.model.source_tokenizer, self.pretokenized)
        source_ranges = _find_overlapping_tokens(
            [(token.start, token.end) for token in plain_tokens], sentence.tokens
        )
        links = [
            _project_links(entry, source_ranges, target_tokens)
            if entry.links and not self.align
            else link_by_affinity(affinities[:, row])
            for entry, target_tokens, row in zip(entries, tokens, words.rows(), strict=True)
        ]
        scores = np.array([entry.score for entry in entries])
        return Hypotheses(
            [Word(word) for word in ids],
            words,
            Ragged(np.concatenate(links), compute_offsets([len(row) for row in links])),
            scores,
            (ENTRY_FEATURE,),
            np.arange(len(entries), dtype=float)[:, None],
        ).take(np.argsort(-scores, kind="stable"))


def validate_token_count(tokens: Sequence[Token], location: str) -> None:
    """Raise `NamtError`, prefixed with `location`, if `tokens` is too long for one sentence."""
    if len(tokens) > MAX_UNSPLIT_TOKENS:
        raise NamtError(
            f"{location}: the line has over {MAX_UNSPLIT_TOKENS:,} tokens. "
            "Write one sentence per line."
        )


def _project_links(entry: Entry, source_ranges: list[range], target: list[Token]) -> NDArray:
    target_ranges = _find_overlapping_tokens(
        [word.span() for word in re.finditer(r"\S+", entry.text)], target
    )
    links = set()
    for token, word in entry.links:
        if token >= len(source_ranges) or word >= len(target_ranges):
            raise NamtError(
                f"{entry.location}: the link {token}-{word} does not fit "
                f"{len(source_ranges)} source tokens and {len(target_ranges)} words. "
                "Pass that system's tokenization with --pretokenized, or use --align."
            )
        links |= {
            (source_index, target_index)
            for source_index in source_ranges[token]
            for target_index in target_ranges[word]
        }
    return np.array(sorted(links), np.int16).reshape(-1, 2)


def _find_overlapping_tokens(spans: list[tuple[int, int]], tokens: list[Token]) -> list[range]:
    """Return the range of token indices that overlaps each character span."""
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]
    return [range(bisect_right(ends, start), bisect_left(starts, end)) for start, end in spans]
