"""Training data for the transliterator: word pairs, and the names in target-language text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from namt_core.corpus import Text
from namt_core.training_data import TrainingData
from namt_plugins.name_translators.transliteration.alignment import MAX_CHUNK_LENGTH
from namt_plugins.name_translators.transliteration.parts import MAX_WORD_LENGTH, split_parts
from namt_toolkit.names.capitalization import CAPITAL_INITIAL
from namt_toolkit.names.list_files import ListedName
from namt_toolkit.names.matching import fold_name

_WORD = re.compile(r"[^\W\d_]{2,}(?:['’][^\W\d_]{2,})?|[OD]['’][^\W\d_]+")
_CAPITALIZED = re.compile(
    rf"{CAPITAL_INITIAL}(?:[^\W\d_]+(?:['’][^\W\d_]{{2,}})?|(?<=[OD])['’][^\W\d_]+)"
)


def count_word_pairs(names: Iterable[tuple[str, str, int]]) -> Counter[tuple[str, str]]:
    """Count the word pairs of (source, target, count) names whose sides have equally many parts."""
    pairs: Counter[tuple[str, str]] = Counter()
    for source, target, count in names:
        if source.isalpha() and target.isalpha():
            sources, targets = [source], [target]
        else:
            sources, targets = split_parts(source)[::2], split_parts(target)[::2]
        if len(sources) != len(targets):
            continue
        for part, word in zip(sources, targets, strict=True):
            is_alignable = len(word) / MAX_CHUNK_LENGTH <= len(part) <= MAX_WORD_LENGTH
            if is_alignable and part.isalpha() and _is_name(word):
                pairs[part, word] += count
    return pairs


def normalize_letters(word: str) -> str:
    """Return `word` as the speller writes it: lowercase, and unaccented if it is Latin."""
    if word.isascii() and word.isalpha():
        return word.lower()
    folded = fold_name(word).replace(" ", "'")
    return folded if len(folded) == len(word) else word.lower()


def collect_known_names(
    data: TrainingData, listed: Iterable[ListedName]
) -> Iterator[tuple[str, str, int]]:
    """Yield (letters, most frequent spelling, count) for each usually capitalized word."""
    capitalized: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    for text in (data.text.target, *data.monolingual.values()):
        for chunk in text.iter_chunks():
            capitalized.update(_CAPITALIZED.findall(_join_lines(chunk)))
        totals.update(dict(zip(text.vocabulary.words, text.count_words().tolist(), strict=True)))
    # A name list that is also a corpus shows how names are spelled, not how frequent they are.
    only_listed = {name.target for name in listed if capitalized[name.target] == 1}
    best: dict[str, tuple[str, int]] = {}
    for word, count in capitalized.most_common():
        if _is_name(word) and 2 * count > totals[word.lower()] and word not in only_listed:
            best.setdefault(normalize_letters(word), (word, count))
    return ((letters, word, count) for letters, (word, count) in best.items())


def _join_lines(text: Text) -> str:
    return np.insert(text.raw.values, text.raw.offsets[:-1], ord("\n")).tobytes().decode()


def _is_name(word: str) -> bool:
    return bool(_WORD.fullmatch(word)) and not word[0].islower() and not word.isupper()
