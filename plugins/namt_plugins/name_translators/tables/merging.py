"""Merges bilingual lists into one table, weighted by trust and by target frequency."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from namt_core.training_data import TrainingData
from namt_plugins.name_translators.tables import DictionarySettings
from namt_plugins.name_translators.tables.frequencies import (
    count_in_corpus,
    estimate_wordfreq_count,
)
from namt_plugins.name_translators.tables.reversed_lists import (
    collect_reversed_rows,
    count_chinese_targets,
    is_reversed,
)
from namt_plugins.name_translators.tables.sources import MIN_FREQUENCY_WEIGHTS, collect_rows
from namt_plugins.name_translators.tables.trust import (
    Features,
    Row,
    TrustModel,
    extract_features,
    iter_labels,
    make_target_key,
)
from namt_toolkit.names.list_entries import ListEntry
from namt_toolkit.names.packages import require_package

_FREQUENCY_EXPONENT = 0.25
_FREQUENCY_PSEUDOCOUNT = 2.0
_MIN_WEIGHT = 0.03
_MIN_RELATIVE_WEIGHT = 0.04


def merge_lists(settings: DictionarySettings, data: TrainingData) -> Iterator[ListEntry]:
    """Yield one entry for each source, target and type of the lists that `settings` enables."""
    rows_by_source = (collect_reversed_rows if is_reversed(data) else collect_rows)(settings, data)
    targets = {row.target for rows in rows_by_source.values() for row in rows}
    counts = _count_targets(settings, data, targets)
    mined_keys: dict[str, set[str]] = defaultdict(set)
    for pair in data.model.name_table:
        mined_keys[pair.source].add(make_target_key(pair.target))
    features = [extract_features(source, rows, counts) for source, rows in rows_by_source.items()]
    examples: dict[tuple[Features, bool], float] = defaultdict(float)
    for (source, rows), row_features in zip(rows_by_source.items(), features, strict=True):
        for index, label, weight in iter_labels(rows, mined_keys.get(source, ())):
            examples[row_features[index], label] += weight
    predict_trust = cache(TrustModel(examples).predict_trust)
    romanize = data.model.source_tokenizer.romanize
    for (source, rows), row_features in zip(rows_by_source.items(), features, strict=True):
        weighted_rows = [
            Row(*row[:-1], row.weight or predict_trust(row_features[index]))
            for index, row in enumerate(rows)
        ]
        yield from _merge_rows(source, weighted_rows, counts, romanize)


def _count_targets(
    settings: DictionarySettings, data: TrainingData, targets: set[str]
) -> Mapping[str, float]:
    if is_reversed(data):
        return count_chinese_targets(settings, data, targets)
    counts = count_in_corpus(data, targets)
    if "wordfreq" not in settings.packages:
        return counts
    require_package("wordfreq")
    return {t: counts[t] + estimate_wordfreq_count(t) for t in targets}


def _merge_rows(
    source: str, rows: Sequence[Row], counts: Mapping[str, float], romanize: Callable[[str], str]
) -> Iterator[ListEntry]:
    if len(rows) == 1:  # Most sources have one row, which needs no comparison.
        if (weight := rows[0].weight or 0.0) >= _MIN_WEIGHT:
            yield ListEntry(source, rows[0].target, rows[0].type, weight)
        return
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        groups[row.key].append(row)
    frequencies = {
        key: _FREQUENCY_PSEUDOCOUNT + max(counts.get(row.target, 0) for row in group)
        for key, group in groups.items()
    }
    frequency_weights = {
        key: (frequency / max(frequencies.values())) ** _FREQUENCY_EXPONENT
        for key, frequency in frequencies.items()
    }
    has_rival_agreement = 1 < len(groups) < len({(row.key, row.list_name) for row in rows})
    romanized_key = make_target_key(romanize(source)) if has_rival_agreement else None
    weights = {
        key: _sum_weights(group, is_romanization=key == romanized_key)
        * max(frequency_weights[key], *(MIN_FREQUENCY_WEIGHTS.get(r.list_name, 0) for r in group))
        for key, group in groups.items()
    }
    for key, group in groups.items():
        if weights[key] >= max(_MIN_WEIGHT, _MIN_RELATIVE_WEIGHT * max(weights.values())):
            target = _select_spelling(group, counts)
            types = sorted({row.type for row in group if row.type})
            for name_type in types or [None]:  # type: ignore[list-item]
                yield ListEntry(source, target, name_type, weights[key])


def _sum_weights(rows: Sequence[Row], is_romanization: bool) -> float:
    """Sum over lists. Lists romanize by rule, so their agreement on that counts only once."""
    weight_by_list: dict[str, float] = defaultdict(float)
    for row in rows:
        weight_by_list[row.list_name] = max(weight_by_list[row.list_name], row.weight or 0.0)
    return max(weight_by_list.values()) if is_romanization else sum(weight_by_list.values())


def _select_spelling(rows: Sequence[Row], counts: Mapping[str, float]) -> str:
    def rank_spelling(row: Row) -> tuple[float, ...]:
        is_curated = (row.weight or 0.0) >= 1
        count = counts.get(row.target, 0) if row.target.isascii() else -1
        return is_curated, count, not row.target.isupper(), row.weight or 0.0

    return (max(rows, key=rank_spelling) if len(rows) > 1 else rows[0]).target
