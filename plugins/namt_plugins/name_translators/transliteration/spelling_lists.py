"""Collects the target language's name words from text, spelling lists and packages."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from math import log10

from namt_core.config.fields import InputFile
from namt_core.errors import NamtError
from namt_core.lines import iter_lines
from namt_core.training_data import TrainingData
from namt_plugins.name_translators.transliteration import TransliterationSettings
from namt_plugins.name_translators.transliteration.examples import (
    collect_known_names,
    normalize_letters,
)
from namt_plugins.name_translators.transliteration.known_words import KnownWord
from namt_toolkit.names.list_files import ListedName
from namt_toolkit.names.packages import iter_wikidata_spellings, require_package

_FREQUENCY_ROW = re.compile(r"([^\t]+?) *\t *([0-9](?:\.[0-9]+)?)")
_MAX_UNLISTED_ZIPF = 3.5
"""A more frequent word is a common word, unless a list or the corpus has it as a name."""


def collect_known_words(
    settings: TransliterationSettings,
    data: TrainingData,
    listed: Iterable[ListedName],
    pair_targets: Iterable[str],
) -> Iterator[KnownWord]:
    """Yield each name word once. `pair_targets` are the normalized targets of training pairs."""
    corpus = {row[0]: row[1:] for row in collect_known_names(data, listed)}
    lists: list[Iterable[str]] = [
        _read_spellings(file, data.config.data.encoding) for file in settings.spellings
    ]
    if "rigour" in settings.packages:
        lists.append(iter_wikidata_spellings())
    list_counts: Counter[str] = Counter()
    for words in lists:
        list_counts.update(set(map(normalize_letters, words)))
    zipfs = _read_wordfreq(data) if "wordfreq" in settings.packages else {}
    if settings.frequencies:
        zipfs |= _read_frequency_file(settings.frequencies, data.config.data.encoding)
    rare_words = (letters for letters, zipf in zipfs.items() if zipf <= _MAX_UNLISTED_ZIPF)
    for letters in {*corpus, *list_counts, *pair_targets, *rare_words}:
        if len(letters) > 1 and letters.replace("'", "").isalpha():
            spelling, count = corpus.get(letters) or (letters.title(), 0)
            yield KnownWord(letters, spelling, count, list_counts[letters], zipfs.get(letters, 0))


def _read_spellings(file: InputFile, encoding: str) -> Iterator[str]:
    words = [line.partition("\t")[0].strip() for line in iter_lines(file.path, encoding)]
    if not any(word.isalpha() for word in words):
        raise NamtError(f"{file} has no names. Write one word per line, before any tab.")
    return filter(None, words)


def _read_frequency_file(file: InputFile, encoding: str) -> dict[str, float]:
    zipfs: dict[str, float] = {}
    for number, line in enumerate(iter_lines(file.path, encoding), 1):
        if row := _FREQUENCY_ROW.fullmatch(line.strip()):
            letters = normalize_letters(row[1])
            zipfs[letters] = max(zipfs.get(letters, 0.0), float(row[2]))
        elif line.strip():
            raise NamtError(
                f"{file}, line {number}: expected a word, a tab and a Zipf value below 10."
            )
    return zipfs


def _read_wordfreq(data: TrainingData) -> dict[str, float]:
    require_package("wordfreq")
    from wordfreq import get_frequency_dict

    try:
        frequencies = get_frequency_dict(data.config.target.language)
    except LookupError as error:
        raise NamtError(f"{error}. Remove wordfreq from the transliterator's packages.") from error
    # The dictionary is in descending order, so the most frequent accent variant is written last.
    return {
        normalize_letters(word): round(log10(frequency) + 9, 1)
        for word, frequency in reversed(frequencies.items())
        if word.isalpha()
    }
