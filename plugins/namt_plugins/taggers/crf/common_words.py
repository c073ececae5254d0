"""Rejects doubtful names that the lexicon corpora have only as common words."""

from collections.abc import Sequence

import numpy as np

from namt_core.ragged import Ragged
from namt_core.search.rule_index import compute_prefix_hashes
from namt_core.text import Name
from namt_plugins.taggers.crf.corpus_statistics import COMMON, LookupTable
from namt_plugins.taggers.crf.units import Units

_MIN_OVERRIDING_CONFIDENCE = 0.9
"""At this confidence the context prevails, as it must for a person named 高峰 ("peak")."""


def remove_common_words(
    lines: Sequence[str], names: Sequence[Sequence[Name]], gazetteer: LookupTable
) -> list[list[Name]]:
    """Return the `names` of the normalized `lines`, except those that are common words."""
    texts = [line[n.start : n.end] for line, row in zip(lines, names, strict=True) for n in row]
    if not texts:
        return [[] for _ in lines]
    units = Units.split(texts)
    hashes = compute_prefix_hashes(Ragged(units.compute_keys(), units.offsets))
    flags = gazetteer.get_values(np.append(0, hashes)[units.offsets[1:]])
    # Capitals distinguish names in a cased script, and one character may be an abbreviation.
    is_common = iter(
        flag == COMMON and len(text) > 1 and text == text.lower()
        for flag, text in zip(flags.tolist(), texts, strict=True)
    )
    return [
        [n for n in row if not next(is_common) or n.confidence >= _MIN_OVERRIDING_CONFIDENCE]
        for row in names
    ]
