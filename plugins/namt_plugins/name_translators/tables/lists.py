"""The `mined`, `dictionary` and `copy` name translators."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from math import log
from pathlib import Path
from typing import TYPE_CHECKING

from namt_core.glossary import TYPE_LABELS
from namt_core.name_table import make_name_key
from namt_core.sorted_rows import SortedRows
from namt_core.text import NAME_TYPES, Candidate, NameType
from namt_plugins.name_translators.tables import DictionarySettings
from namt_plugins.name_translators.tables.legal_forms import SOURCE_LEGAL_FORM
from namt_toolkit.garbage_collection import defer_garbage_collection
from namt_toolkit.names.candidates import normalize_counts
from namt_toolkit.names.copying import estimate_copy_probability
from namt_toolkit.names.list_entries import ListEntry
from namt_toolkit.names.ranking import LIST_RANKING_WEIGHT, Evidence

if TYPE_CHECKING:
    from namt_core.lexicon import Lexicon
    from namt_core.model import Model
    from namt_core.plugin import Settings
    from namt_core.training_data import TrainingData
    from namt_plugins.name_translators.tables.target_index import TargetIndex

_OTHER_TYPE_WEIGHT = {"PER": 0.08, "ORG": 0.2, "LOC": 0.2}
"""Weight of an entry of a different type. It is nonzero because taggers confuse types."""
_MIN_OTHER_TYPE_WEIGHTS = (0.0, 0.0, 0.0, 0.3, 0.5)
"""By the length of the source: a longer one is less likely to match a dictionary by chance."""
_SHORTER_NAME_WEIGHT = 0.4
"""Weight of an entry for a company's name without its legal form."""
_MIN_TYPE_WEIGHT = 0.4
_UNTYPED_WEIGHT = 0.8
_UNSEEN_PSEUDOCOUNT = 0.3
# Copying is rarely correct for a name with a lowercase word, or with many words.
_LOWERCASE_COPY_PROBABILITY = 0.05
_COPY_PROBABILITY = {"PER": 0.95, "ORG": 0.6, "LOC": 0.7}


def _build_candidates(
    entries: Iterable[tuple[str, str, float]],
    name_type: NameType,
    limit: int,
    min_type_weight: float = 0.0,
) -> list[Candidate]:
    """Return at most `limit` candidates from (target, type or "", count) entries."""
    counts: dict[str, float] = {}
    for target, entry_type, count in entries:
        type_weight = (
            1.0
            if entry_type == name_type
            else _OTHER_TYPE_WEIGHT[name_type]
            if entry_type
            else _UNTYPED_WEIGHT
        )
        counts[target] = counts.get(target, 0.0) + max(type_weight, min_type_weight) * count
    return normalize_counts(list(counts.items()), _UNSEEN_PSEUDOCOUNT)[:limit]


class MinedNames:
    """Translates with the name pairs mined from the training text."""

    evidence: Evidence = "corpus"
    ranking_weight = LIST_RANKING_WEIGHT

    def __init__(self, settings: Settings) -> None:
        pass

    def load(self, directory: Path, model: Model) -> None:
        """Use the name table of `model`."""
        self._table = model.name_table

    def translate(self, name: str, name_type: NameType, limit: int) -> list[Candidate]:
        """Return at most `limit` mined translations, by descending log-probability."""
        return _build_candidates(
            (pair[1:] for pair in self._table.get_pairs(name)), name_type, limit
        )

    def get_types(self, name: str) -> set[NameType]:
        """Return the types that account for at least half of the occurrences of `name`."""
        if not (pairs := self._table.get_pairs(name)):
            return set()
        counts: Counter[NameType] = Counter()
        for pair in pairs:
            counts[pair.type] += pair.frequency
        return {entry_type for entry_type, count in counts.items() if 2 * count >= counts.total()}

    def has_key_prefix(self, prefix: str) -> bool:
        """See `HasKeyPrefixes`."""
        return self._table.rows.has_prefix(prefix)


class Dictionary:
    """Translates with bilingual name lists."""

    def __init__(self, settings: DictionarySettings) -> None:
        self._settings = settings

    @defer_garbage_collection()
    def train(self, data: TrainingData, directory: Path) -> None:
        """Merge all lists into one table of weights."""
        from namt_plugins.name_translators.tables.merging import merge_lists

        SortedRows(
            (source, target, entry_type or "", f"{weight:.2f}")
            for source, target, entry_type, weight in merge_lists(self._settings, data)
        ).save(directory / "names.tsv")

    def load(self, directory: Path, model: Model) -> None:
        """Load the merged table."""
        self._rows = SortedRows.load(directory / "names.tsv")

    def translate(self, name: str, name_type: NameType, limit: int) -> list[Candidate]:
        """Return at most `limit` listed translations, by descending log-probability."""
        key = make_name_key(name)
        rows = self._rows.get(key) or [
            [text, entry_type, str(_SHORTER_NAME_WEIGHT * float(weight))]
            for text, entry_type, weight in self._rows.get(SOURCE_LEGAL_FORM.sub("", key))
            if entry_type in ("ORG", "")
        ]
        if not rows:
            return []
        # A target has one row for each of its types, and only the best matching row counts.
        rows.sort(key=lambda row: row[1] == name_type)
        entries = {text: (text, entry_type, float(weight)) for text, entry_type, weight in rows}
        min_type_weight = _MIN_OTHER_TYPE_WEIGHTS[min(len(key), len(_MIN_OTHER_TYPE_WEIGHTS) - 1)]
        return _build_candidates(entries.values(), name_type, limit, min_type_weight)

    def get_types(self, name: str) -> set[NameType]:
        """Return the types of the reliable entries for `name`."""
        if not (rows := self._rows.get(make_name_key(name))):
            return set()
        listed = {entry_type for _, entry_type, weight in rows if float(weight) >= _MIN_TYPE_WEIGHT}
        return {entry_type for entry_type in NAME_TYPES if entry_type in listed}

    def has_key_prefix(self, prefix: str) -> bool:
        """See `HasKeyPrefixes`."""
        return self._rows.has_prefix(prefix)

    def iter_entries(self) -> Iterator[ListEntry]:
        """Yield every entry, sorted by source."""
        return map(_parse_entry, self._rows)

    def find_sources(self, target: str) -> list[ListEntry]:
        """Return the entries whose target equals `target`, ignoring case, accents and hyphens."""
        return list(map(_parse_entry, self._target_index.find_rows(target)))

    @cached_property
    def _target_index(self) -> TargetIndex:
        from namt_plugins.name_translators.tables.target_index import TargetIndex

        return TargetIndex(self._rows.data[:])


def _parse_entry(row: list[str]) -> ListEntry:
    source, target, entry_type, count = row
    return ListEntry(source, target, TYPE_LABELS[entry_type], float(count))


class Copier:
    """Copies names between languages that share a script."""

    def __init__(self, settings: Settings) -> None:
        self._lexicon: Lexicon | None = None

    def load(self, directory: Path, model: Model) -> None:
        """Use the lexicon of `model`, if it has one, to recognize words that are translated."""
        self._lexicon = model.lexicon if "lexicon" in model.directories else None

    def translate(self, name: str, name_type: NameType, limit: int) -> list[Candidate]:
        """Return `name` itself, or `[]` if it has no uppercase letter."""
        words = name.split()
        if all(word == word.lower() for word in words):
            return []
        probabilities = [
            _LOWERCASE_COPY_PROBABILITY if w.islower() else _COPY_PROBABILITY[name_type]
            for w in words
        ]
        if self._lexicon:
            probabilities = [
                estimate_copy_probability(self._lexicon, word, prior)
                for word, prior in zip(words, probabilities, strict=True)
            ]
        return [Candidate(" ".join(words), sum(map(log, probabilities)))]
