"""Maps words to dense ids for rule tables, and to 64-bit keys for language models."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

# Tokens contain no whitespace, so input text cannot collide with these symbols.
UNKNOWN_WORD, START_WORD, END_WORD = " <unk>", " <s>", " </s>"
TYPE_WORDS = {"PER": " PER", "ORG": " ORG", "LOC": " LOC"}
RESERVED = (UNKNOWN_WORD, START_WORD, END_WORD, *TYPE_WORDS.values())

UNKNOWN, START, END, FIRST_TYPE, FIRST_WORD = 0, 1, 2, 3, len(RESERVED)
"""Ids in every vocabulary. The id of `NAME_TYPES[i]` is `FIRST_TYPE + i`."""


def hash_word(word: str) -> int:
    """Return the signed 64-bit key of `word`, which is the same in every model."""
    digest = blake2b(word.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


class Vocabulary:
    """A mapping between words and ids: the `RESERVED` symbols, then `words` in order."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self.words = [*RESERVED, *words]

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self.ids

    @cached_property
    def ids(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def keys(self) -> NDArray:
        """int64[len(self)]: `hash_word` of each word, indexed by id."""
        return np.fromiter(map(hash_word, self.words), np.int64, len(self.words))

    def add(self, word: str) -> int:
        """Return the id of `word`, adding the word if it is new."""
        index = self.ids.setdefault(word, len(self.words))
        if index == len(self.words):
            self.words.append(word)
            self.__dict__.pop("keys", None)
        return index

    def encode(self, words: Sequence[str]) -> NDArray:
        """Return the int32 ids of `words`, with `UNKNOWN` for out-of-vocabulary words."""
        return np.array([self.ids.get(word, UNKNOWN) for word in words], np.int32)

    def decode(self, ids: NDArray) -> list[str]:
        """Return the word for each id."""
        return [self.words[index] for index in ids.tolist()]

    def save(self, directory: Path, name: str) -> None:
        """Write `<name>.txt` and `<name>.keys.npy` to `directory`."""
        text = "".join(f"{word}\n" for word in self.words[FIRST_WORD:])
        (directory / f"{name}.txt").write_bytes(text.encode())
        np.save(directory / f"{name}.keys.npy", self.keys)

    @staticmethod
    def load(directory: Path, name: str) -> "Vocabulary":
        """Read the files that `save` wrote."""
        return _StoredVocabulary(directory, name)


class _StoredVocabulary(Vocabulary):
    """Splits its text into words on first use, since many readers need only `keys`."""

    def __init__(self, directory: Path, name: str) -> None:
        self.text = (directory / f"{name}.txt").read_bytes()
        self.keys = np.load(directory / f"{name}.keys.npy")

    @cached_property
    def words(self) -> list[str]:  # type: ignore[override]
        return [*RESERVED, *self.text.decode().split("\n")[:-1]]


_shared_vocabularies: WeakValueDictionary[bytes, Vocabulary] = WeakValueDictionary()


def load_shared_vocabulary(directory: Path, name: str) -> Vocabulary:
    """As `Vocabulary.load`, but equal files give one object. Do not add words to it."""
    vocabulary = _StoredVocabulary(directory, name)
    return _shared_vocabularies.setdefault(vocabulary.text, vocabulary)
