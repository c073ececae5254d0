"""Word-aligned sentence pairs, encoded with a network's own vocabularies."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.contracts import Tokenizer
from namt_core.corpus import Links, ParallelText, Text
from namt_core.hypotheses import Hypotheses
from namt_core.ragged import Ragged, compute_offsets, concatenate_ranges
from namt_core.text import Sentence, Word
from namt_core.vocabulary import FIRST_WORD, Vocabulary

CHARACTER_BUCKETS = 8191
"""Number of character embeddings. Code points are hashed modulo this value."""


class Pairs(NamedTuple):
    """Sentence pairs as word ids, with their alignments."""

    source: Ragged
    """One row per token: its word id and the buckets of its first and last characters."""
    target: Ragged
    links: Links

    def take(self, indices: NDArray) -> "Pairs":
        """Return the pairs at `indices`."""
        return Pairs(*(side.take(indices) for side in self))

    @classmethod
    def concatenate(cls, parts: Sequence["Pairs"]) -> "Pairs":
        """Concatenate `parts` in order."""
        return cls(*(Ragged.concatenate(sides) for sides in zip(*parts, strict=True)))


@dataclass(frozen=True)
class Vocabularies:
    """A network's source and target vocabularies."""

    source: Vocabulary
    target: Vocabulary

    def save(self, directory: Path) -> None:
        """Write both vocabularies to `directory`."""
        self.source.save(directory, "source_words")
        self.target.save(directory, "target_words")

    @classmethod
    def load(cls, directory: Path) -> "Vocabularies":
        """Read both vocabularies from `directory`."""
        return cls(
            Vocabulary.load(directory, "source_words"), Vocabulary.load(directory, "target_words")
        )

    def encode_source(self, words: Sequence[str]) -> NDArray:
        """Return (len(words), 3): the word id and the first and last characters' buckets."""
        code_points = np.array([(ord(word[0]), ord(word[-1])) for word in words], np.int32)
        return np.column_stack(
            [self.source.encode(words), code_points.reshape(-1, 2) % CHARACTER_BUCKETS]
        )

    def encode_text(self, text: ParallelText, links: Links) -> Pairs:
        """Encode a training corpus with its alignments."""
        source, target = text.source.words, text.target.words
        source_rows = self.encode_source(text.source.vocabulary.words)
        target_ids = self.target.encode(text.target.vocabulary.words)
        return Pairs(
            Ragged(source_rows[source.values], source.offsets),
            Ragged(target_ids[target.values], target.offsets),
            links,
        )

    def encode_list(
        self, sentence: Sentence, hypotheses: Hypotheses, tokenizer: Tokenizer
    ) -> Pairs:
        """Encode an n-best list with one shared source. Names are retokenized as in training."""
        source = self.encode_source([token.word for token in sentence.tokens])
        word_token_ids = [self._encode_word(word, tokenizer) for word in hypotheses.word_list]
        words, links = hypotheses.word_ids, hypotheses.links
        subtokens = Ragged.from_rows(word_token_ids).take(words.values)
        target = Ragged(subtokens.values, subtokens.offsets[words.offsets])
        # Each token of a word inherits the word's links.
        row = links.row_of_value
        linked_word = words.offsets[row] + links.values[:, 1]
        token_counts = subtokens.lengths[linked_word]
        positions = concatenate_ranges(
            subtokens.offsets[linked_word] - target.offsets[row], token_counts
        )
        token_links = np.column_stack([np.repeat(links.values[:, 0], token_counts), positions])
        return Pairs(
            Ragged(source, compute_offsets([len(source)])),
            target,
            Ragged(token_links, compute_offsets(token_counts)[links.offsets]),
        )

    def _encode_word(self, word: Word, tokenizer: Tokenizer) -> list[int]:
        if word.text in self.target:
            return [self.target.ids[word.text]]
        return self.target.encode([token.word for token in tokenizer.tokenize(word.text)]).tolist()


def build_vocabulary(text: Text, pair_fractions: NDArray, limit: int) -> Vocabulary:
    """Return the `limit` most frequent words, with counts weighted by `pair_fractions`.

    Singletons are excluded, so that the network is trained on unknown words too.
    """
    token_weights = np.repeat(pair_fractions, text.words.lengths)
    counts = np.bincount(text.words.values, token_weights, len(text.vocabulary))
    counts[:FIRST_WORD] = 0
    most_frequent = np.argsort(-counts, kind="stable")[:limit]
    return Vocabulary(text.vocabulary.decode(most_frequent[counts[most_frequent] > 1]))
