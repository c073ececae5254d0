"""Reads the Chinese-English lists in reverse, for a model that translates English into Chinese."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

import regex

from namt_core.glossary import TYPE_LABELS
from namt_core.name_table import make_name_key, strip_qualifier
from namt_core.training_data import TrainingData
from namt_plugins.name_translators.tables import DictionarySettings, cedict
from namt_plugins.name_translators.tables.frequencies import iter_running_text
from namt_plugins.name_translators.tables.sources import read_curated_lists, read_noisy_lists
from namt_plugins.name_translators.tables.trust import Row, make_target_key
from namt_toolkit.formats.cedict import read_entries
from namt_toolkit.formats.package_tables import read_table
from namt_toolkit.names.list_files import ListedName
from namt_toolkit.names.packages import NotedName, require_package

_HAN = regex.compile(r"\p{Han}")
_SECONDARY_GLOSS = re.compile(r"\((?:Tw|HK|old|Cantonese|slang|coll\.)|variant of|^see |^abbr\. ")
_ENUMERATION = re.compile(r"(?:[A-Z]\w+(?: [A-Z]\w+)?(?:, |,? (?=and ))){2,}and [A-Z]")
"""A gloss such as "Beijing, Shanghai and Guangzhou", whose source is not the name of its first."""
_WELL_KNOWN_WEIGHT = 3.0
_SECONDARY_FACTOR = 0.2
"""Multiplies the weight of a regional, old or abbreviated Chinese form."""
_MAX_TOKENS = 4
_WORDFREQ_CORPUS_SIZE = 2e7


def is_reversed(data: TrainingData) -> bool:
    """Return whether the config translates English into Chinese."""
    return [code.split("-")[0] for code in data.config.languages] == ["en", "zh"]


def collect_reversed_rows(settings: DictionarySettings, data: TrainingData) -> dict[str, list[Row]]:
    """Return the rows of all lists by English name. A large list may have either column order."""
    model = data.model
    rows: dict[str, list[Row]] = defaultdict(list)

    def add_row(list_name: str, name: NotedName, weight: float | None = None) -> None:
        english, chinese = map(strip_qualifier, name[:2])
        if _HAN.search(english):
            english, chinese = chinese, english
        if list_name != "files":
            chinese = model.target_tokenizer.normalize(chinese)
            if len(chinese) < 2 or not _HAN.search(chinese):
                return
        source = make_name_key(model.source_tokenizer.normalize(english))
        row = Row(list_name, chinese, make_target_key(chinese), name.type, name.note, weight)
        for key in dict.fromkeys([source, source.removeprefix("the ")]):
            rows[key].append(row)

    curated_lists = read_curated_lists(settings, data)
    if settings.cedict:
        curated_lists["cedict"] = _iter_cedict_names()
    if settings.well_known:
        curated_lists["well_known"] = _iter_well_known_names()
    for list_name, weighted_names in curated_lists.items():
        for name, weight in weighted_names:
            add_row(list_name, NotedName(*name), weight)
    for list_name, names in read_noisy_lists(settings, data).items():
        for noted_name in names:
            add_row(list_name, noted_name)
    for source, row in list(_derive_name_parts(rows)):
        rows[source].append(row)
    return rows


def _iter_cedict_names() -> Iterator[tuple[ListedName, float]]:
    entries = read_entries()
    primary = {entry.source for entry in entries if not _SECONDARY_GLOSS.search(entry.glosses)}
    enumerations = {entry.source for entry in entries if _ENUMERATION.match(entry.glosses)}
    for name, weight in cedict.extract_proper_nouns():
        if name.source not in enumerations:
            yield name, weight * (1.0 if name.source in primary else _SECONDARY_FACTOR)


def _iter_well_known_names() -> Iterator[tuple[ListedName, float]]:
    for sources, targets, label in read_table(__package__, "well_known.tsv"):
        for rank, chinese in enumerate(sources.split("|")):
            weight = _WELL_KNOWN_WEIGHT * (_SECONDARY_FACTOR if rank else 1.0)
            for english in targets.split("|"):
                yield ListedName(chinese, english, TYPE_LABELS[label]), weight


def _derive_name_parts(rows_by_source: dict[str, list[Row]]) -> Iterator[tuple[str, Row]]:
    """Yield the given name and the surname of each full name that is transliterated by word."""
    for source, rows in rows_by_source.items():
        words = source.split()
        for row in rows:
            parts = row.target.split("·")
            if 1 < len(parts) == len(words) and row.type in ("PER", None):
                for index in (0, -1):
                    if len(parts[index]) > 1 and "alias" not in row.note:
                        key = make_target_key(parts[index])
                        yield words[index], Row("parts", parts[index], key, "PER", "")


def count_chinese_targets(
    settings: DictionarySettings, data: TrainingData, targets: Collection[str]
) -> dict[str, float]:
    """Count each of `targets` as whole tokens in the running text, and in wordfreq if enabled."""
    counts: Counter[str] = Counter()
    for text in iter_running_text(data):
        for chunk in text.iter_chunks():
            words = phrases = chunk.vocabulary.decode(chunk.words.values)
            for offset in range(1, _MAX_TOKENS + 1):
                counts.update(phrase for phrase in phrases if phrase in targets)
                phrases = [a + b for a, b in zip(phrases, words[offset:], strict=False)]
    frequencies: dict[str, float] = {}
    if "wordfreq" in settings.packages:
        require_package("wordfreq")
        from wordfreq import get_frequency_dict

        frequencies = get_frequency_dict("zh")
    return {t: counts[t] + _WORDFREQ_CORPUS_SIZE * frequencies.get(t, 0.0) for t in targets}
