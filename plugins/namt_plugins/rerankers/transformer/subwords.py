"""Splits tokens into subwords, with one SentencePiece model for each language."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from namt_core.corpus import Text
from namt_core.ragged import Ragged

PADDING, START, END, HINT_START, HINT_SEPARATOR, HINT_END = range(6)
PLACEHOLDERS = range(6, 22)
_UNKNOWN = PLACEHOLDERS.stop
RESERVED_COUNT = _UNKNOWN + 1
"""The ids below this are reserved in both languages. No text is encoded as one of them."""
_BYTE_COUNT = 256
_CHARACTER_COVERAGE = 0.9995
"""The fraction of the text whose characters are subwords. Rarer ones are encoded as bytes."""


def _count_covered_characters(entries: Sequence[tuple[str, int]]) -> int:
    """Return an upper bound on the characters that SentencePiece keeps for (word, count) rows."""
    counts: Counter[str] = Counter()
    for word, count in entries:
        for character in word:
            counts[character] += count
    cumulative = np.cumsum(sorted(counts.values(), reverse=True))
    # The margin is for the word boundary symbol and for SentencePiece's float32 arithmetic.
    return int(1.05 * np.searchsorted(cumulative, _CHARACTER_COVERAGE * cumulative[-1])) + 3


def train_subwords(text: Text, size: int, path: Path) -> None:
    """Write a BPE model of `text` to `path`, with up to `size` subwords or just its characters."""
    counts = text.count_words()
    entries = [(text.vocabulary.words[i], counts[i]) for i in np.flatnonzero(counts)]
    with TemporaryDirectory() as directory, path.open("wb") as file:
        table = Path(directory, "counts.tsv")
        table.write_text("".join(f"{word}\t{count}\n" for word, count in entries), "utf-8")
        SentencePieceTrainer.train(
            input=[str(table)],
            input_format="tsv",
            model_writer=file,
            model_type="bpe",
            # SentencePiece fails if the characters that it covers do not fit.
            vocab_size=max(size, RESERVED_COUNT + _BYTE_COUNT + _count_covered_characters(entries)),
            hard_vocab_limit=False,
            byte_fallback=True,
            character_coverage=_CHARACTER_COVERAGE,
            normalization_rule_name="identity",
            split_digits=True,
            pad_id=PADDING,
            bos_id=START,
            eos_id=END,
            unk_id=_UNKNOWN,
            control_symbols=[f"<{index}>" for index in range(HINT_START, _UNKNOWN)],
            num_threads=1,
            minloglevel=2,
        )


class Subwords:
    """The subwords of one language, whose ids start at `offset` in a network's embeddings."""

    def __init__(self, path: Path, offset: int = 0) -> None:
        self._processor = SentencePieceProcessor(model_proto=path.read_bytes())
        self._offset = offset
        self.size: int = self._processor.vocab_size()

    def encode_words(self, words: Sequence[str]) -> Ragged:
        """Return the subword ids of each of `words`."""
        rows = Ragged.from_rows([self._processor.encode(word) for word in words])
        return Ragged(rows.values + self._offset, rows.offsets)

    def is_word_start(self, subword: int) -> bool:
        """Return whether `subword` starts a word or is reserved."""
        index = subword - self._offset
        return index < RESERVED_COUNT or self._processor.id_to_piece(index).startswith("▁")

    def decode_words(self, ids: Sequence[int]) -> list[str]:
        """Return the words that `ids` spell, ignoring the reserved ones."""
        return str(self._processor.decode([i - self._offset for i in ids])).split()


def expand_rows(rows: Ragged, subwords: Ragged) -> Ragged:
    """Return `rows` with each word id replaced by its row of `subwords`."""
    expanded = subwords.take(rows.values)
    return Ragged(expanded.values, expanded.offsets[rows.offsets])
