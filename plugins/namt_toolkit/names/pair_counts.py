"""Counts the name pairs of the training text."""

from collections import Counter, defaultdict
from collections.abc import Callable

from numpy.typing import NDArray

from namt_core.corpus import ParallelText
from namt_core.name_table import MinedPair, NameTable, make_name_key, strip_qualifier
from namt_core.text import NAME_TYPES


def count_name_pairs(
    text: ParallelText, pairs: NDArray, normalize: Callable[[str], str]
) -> NameTable:
    """Build a table from the `NAME_PAIR` records `pairs`, applying `normalize` to sources.

    Targets that differ only in case are merged under their most frequent spelling.
    """
    surface_counts: Counter[tuple[str, str, int]] = Counter()
    for pair, source_start, source_end, target_start, target_end, type_id, _ in pairs.tolist():
        source = text.source.get_surface_text(pair, source_start, source_end)
        target = text.target.get_surface_text(pair, target_start, target_end)
        surface_counts[source, target, type_id] += 1
    counts: Counter[tuple[str, str, int]] = Counter()
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for (source, target, type_id), count in surface_counts.items():
        target = strip_qualifier(target)
        key = make_name_key(strip_qualifier(normalize(source)))
        counts[key, target.lower(), type_id] += count
        spellings[target.lower()][target] += count
    return NameTable(
        MinedPair(source, spellings[target].most_common(1)[0][0], NAME_TYPES[type_id], count)
        for (source, target, type_id), count in counts.items()
    )
