"""Name mentions in a document, and the short forms of person names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from namt_core.text import Name, Proposal, Sentence
from namt_toolkit.names.matching import fold_name

_PART = re.compile(r"[^\s·?]+")
_MAX_UNSPACED_LENGTH = 6


@dataclass(frozen=True)
class Mention:
    """An occurrence of a name at the tokens [start, end) of a sentence."""

    index: int
    """The index of the sentence in the document."""
    name: Name
    start: int
    end: int
    key: str
    """The normalized, lowercase text."""

    def get_proposals(self, sentence: Sentence) -> list[Proposal]:
        """Return the proposals of `sentence` for this mention."""
        return [p for p in sentence.proposals if p.name == self.name]


class ShortForm(NamedTuple):
    """A part of a person name that can stand for the full name."""

    key: str
    part_index: int
    """The index of this part, of `part_count` in the full name."""
    part_count: int
    is_given_name: bool = False
    """Set only for names without spaces, whose given names consist of common words."""


def make_span_key(sentence: Sentence, start: int, end: int) -> str:
    """Return the words of tokens [start, end), with spaces only where the line has them."""
    tokens = sentence.tokens[start:end]
    gaps = [" " * (a.end < b.start) for a, b in pairwise(tokens)]
    return "".join(token.word + gap for token, gap in zip(tokens, [*gaps, ""], strict=True))


def iter_tagged_mentions(index: int, sentence: Sentence) -> Iterator[Mention]:
    """Yield a mention for each name of `sentence`, which is at `index` in its document."""
    for name in sentence.names:
        start, end = sentence.find_token_span(name.start, name.end)
        yield Mention(index, name, start, end, make_span_key(sentence, start, end))


def generate_short_forms(key: str) -> list[ShortForm]:
    """Return the possible short forms of the person name `key`."""
    parts = _PART.findall(key)
    if len(parts) > 1:
        return [
            ShortForm(part, index, len(parts)) for index, part in enumerate(parts) if len(part) > 1
        ]
    if len(key) > _MAX_UNSPACED_LENGTH or key.isascii():
        return []
    # Without spaces, the surname is the first character or two, and the rest is the given name.
    splits = (2,) if len(key) > 3 else (1,) if len(key) > 1 else ()
    forms = [ShortForm(key[:split], 0, 2) for split in splits]
    return forms + [ShortForm(key[split:], 1, 2, True) for split in splits if len(key) - split > 1]


def derive_short_translation(full: str, form: ShortForm, candidates: list[str]) -> str | None:
    """Return the words of the translation `full` that correspond to `form`, or None.

    Name order can differ between languages, so similarity to the short form's own `candidates` can
    override its position.
    """
    words = full.replace("·", " ").split()
    if len(words) < 2:
        # Chinese repeats an East Asian name in full where English has only the surname.
        return None if fold_name(full) else full
    extra = len(words) - form.part_count
    if form.part_index == form.part_count - 1:
        # Particles go with the surname, as in "Le Maire".
        by_position = " ".join(words[form.part_index :]) if extra >= 0 else words[-1]
    else:
        by_position = words[min(form.part_index, len(words) - 1)]

    def compute_similarity(word: str) -> float:
        ratios = (
            SequenceMatcher(None, fold_name(word), fold_name(candidate)).ratio()
            for candidate in candidates
        )
        return max(ratios, default=0.0)

    alternative = max(words, key=compute_similarity)
    return (
        alternative
        if compute_similarity(alternative) > max(compute_similarity(by_position), 0.5) + 0.2
        else by_position
    )
