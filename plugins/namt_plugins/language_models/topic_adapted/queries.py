"""Target-language queries for a source document, as word counts."""

from collections import Counter, defaultdict

import numpy as np

from namt_core.contracts import Tokenizer
from namt_core.lexicon import Lexicon, pack_pair_keys
from namt_core.text import Document, Name, Proposal
from namt_core.vocabulary import UNKNOWN

MIN_TRANSLATION_PROBABILITY = 0.1


def translate_names(document: Document, tokenizer: Tokenizer) -> dict[str, float]:
    """Count the words of the first proposed translation of each tagged name."""
    counts: Counter[str] = Counter()
    for sentence in document.sentences:
        first_proposals: dict[Name, Proposal] = {}
        for proposal in sentence.proposals:
            if proposal.name:
                first_proposals.setdefault(proposal.name, proposal)
        for proposal in first_proposals.values():
            text = " ".join(word.text for word in proposal.words)
            counts.update(token.word for token in tokenizer.tokenize(text))
    return {word: count for word, count in counts.items() if any(map(str.isalnum, word))}


def translate_words(document: Document, lexicon: Lexicon) -> dict[str, float]:
    """Return the expected counts of the probable translations of all source words."""
    words = [token.word for sentence in document.sentences for token in sentence.tokens]
    ids = lexicon.source_vocabulary.encode(words)
    ids, source_counts = np.unique(ids[ids != UNKNOWN], return_counts=True)
    starts, ends = (
        np.searchsorted(lexicon.pairs, pack_pair_keys(ids + shift, np.zeros_like(ids)))
        for shift in (0, 1)
    )
    counts: dict[str, float] = defaultdict(float)
    for start, end, count in zip(starts, ends, source_counts, strict=True):
        is_probable = lexicon.forward[start:end] > MIN_TRANSLATION_PROBABILITY
        for index in start + np.flatnonzero(is_probable):
            word = lexicon.target_vocabulary.words[lexicon.pairs[index] & 0xFFFFFFFF]
            counts[word] += count * float(lexicon.forward[index])
    return counts
