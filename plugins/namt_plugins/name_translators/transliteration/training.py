"""Trains the transliterator's tables."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from math import log
from pathlib import Path

from namt_core.contracts import LmEstimator
from namt_core.corpus import Text
from namt_core.errors import NamtError
from namt_core.sorted_rows import SortedRows
from namt_core.training_data import TrainingData
from namt_plugins.name_translators.transliteration import TransliterationSettings
from namt_plugins.name_translators.transliteration.alignment import align_characters
from namt_plugins.name_translators.transliteration.examples import (
    count_word_pairs,
    normalize_letters,
)
from namt_plugins.name_translators.transliteration.known_words import save_known_words
from namt_plugins.name_translators.transliteration.pairs import iter_large_lists, mark_phonetic
from namt_plugins.name_translators.transliteration.speller import train_speller
from namt_plugins.name_translators.transliteration.spelling_lists import collect_known_words
from namt_plugins.name_translators.transliteration.weights import ScoringWeights
from namt_toolkit.garbage_collection import defer_garbage_collection
from namt_toolkit.names.list_files import read_names
from namt_toolkit.names.matching import fold_name

_SMOOTHING = 0.01
"""Fraction of transliteration characters assumed to follow the general text distribution."""


@defer_garbage_collection()
def train_transliterator(
    settings: TransliterationSettings, data: TrainingData, directory: Path
) -> None:
    """Train the transliterator on listed and mined names, and write its tables to `directory`."""
    estimator = settings.language_model.create()
    if not isinstance(estimator, LmEstimator):
        raise NamtError("The transliterator needs a language_model that is estimated from text.")
    listed = list(read_names(settings.files, data))
    mined = [pair for pair in data.model.name_table if pair.type != "ORG"]
    pairs = count_word_pairs((name.source, name.target, 1) for name in listed)
    pairs |= count_word_pairs((pair.source, pair.target, pair.frequency) for pair in mined)
    trusted = set(pairs)
    pairs += count_word_pairs(iter_large_lists(settings, data))
    held_out = {
        name.source for name in read_names([settings.held_out] if settings.held_out else [], data)
    }
    pairs = Counter({pair: count for pair, count in pairs.items() if pair[0] not in held_out})
    corpus_counts = _count_characters(data.text.source)
    romanize = data.model.source_tokenizer.romanize
    characters = sorted({*corpus_counts, *"".join(source for source, _ in pairs)})
    readings = {c: romanize(c).lower() for c in characters if c.isalpha()}
    aligned = _align_foreign_pairs(pairs, trusted, readings)
    pairs = Counter(
        {
            (source, target): count
            for (source, target), count in pairs.items()
            if (source, target) in trusted or (source, normalize_letters(target)) in aligned
        }
    )
    known = list(collect_known_words(settings, data, listed, (target for _, target in aligned)))
    words = [(source, chunks) for (source, _), chunks in aligned.items()]
    names = (word.letters for word in known if word.corpus_count or word.list_count)
    train_speller(words, readings, names, estimator, directory)
    save_known_words(known, directory)
    ScoringWeights().save(directory)
    sources = [source for source, _ in aligned]
    SortedRows((*pair, count) for pair, count in pairs.items()).save(directory / "words.tsv")
    SortedRows(_compute_foreign_log_odds(sources, corpus_counts)).save(
        directory / "foreignness.tsv"
    )


def _align_foreign_pairs(
    pairs: Iterable[tuple[str, str]], trusted: set[tuple[str, str]], readings: Mapping[str, str]
) -> dict[tuple[str, str], list[str]]:
    """Return the chunks by (source, normalized target), for trusted or phonetic foreign pairs."""
    pinyin = {character: fold_name(reading) for character, reading in readings.items()}
    # Exclude native names: they are romanized by rule and would teach only that rule.
    foreign = sorted(
        {
            (source, letters)
            for source, target in pairs
            if (letters := normalize_letters(target)).replace("'", "")
            != "".join(map(pinyin.__getitem__, source))
        }
    )
    chunks = align_characters(foreign) if foreign else []
    words = [(source, row) for (source, _), row in zip(foreign, chunks, strict=True)]
    trusted = {(source, normalize_letters(target)) for source, target in trusted}
    return {
        pair: row
        for pair, row, is_phonetic in zip(
            foreign, chunks, mark_phonetic(words, readings), strict=True
        )
        if is_phonetic or pair in trusted
    }


def _count_characters(text: Text) -> Counter[str]:
    counts: Counter[str] = Counter()
    for word, count in zip(text.vocabulary.words, text.count_words().tolist(), strict=True):
        for character in word:
            counts[character] += count
    return counts


def _compute_foreign_log_odds(
    sources: Iterable[str], corpus_counts: Counter[str]
) -> Iterator[tuple[str, str]]:
    """Yield each character's log-likelihood ratio of transliterations to general text."""
    foreign = Counter("".join(sources))
    scale = (corpus_counts.total() + 1) / (foreign.total() + 1)
    for character, count in foreign.items():
        yield character, f"{log(_SMOOTHING + scale * count / (corpus_counts[character] + 1)):.2f}"
