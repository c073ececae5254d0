"""Feature columns (hashed attributes of each unit) and the templates that combine them."""

from collections.abc import Sequence
from functools import cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from namt_core.contracts import Tokenizer
from namt_core.ragged import compute_offsets
from namt_plugins.taggers.crf.corpus_statistics import CorpusStatistics, match_entries
from namt_plugins.taggers.crf.units import Script, Units, hash_spans
from namt_toolkit.names.annotations import PartOfSpeechTagger

_UNIT_COLUMNS = ("unit", "shape", "level", "name", "common", "prefix", "suffix", "ending")
_WORD_COLUMNS = (
    *("position", "length", "word", "word_level", "pos", "word_end"),
    *("before", "pos_before", "after", "pos_after", "after_end", "later"),
)
_COLUMNS = _UNIT_COLUMNS + _WORD_COLUMNS

# A signed suffix is the offset, in units, at which the column is read. A template is inactive where
# its first column is 0: affixes of single characters, and word columns without a segmenter.
_TEMPLATES = """
    unit; unit-1; unit+1; unit-2; unit+2
    unit-2 unit-1; unit-1 unit; unit unit+1; unit+1 unit+2; unit-1 unit+1; unit-1 unit unit+1
    shape; shape-1 shape shape+1; shape shape+1 shape+2; shape shape-1 shape-2
    level shape shape-1; level-1 level level+1; unit level+1 level+2
    name shape level; name common; name-1 name; name name+1; common-1 common common+1
    prefix shape; suffix shape; ending shape; prefix unit shape; ending unit-1; ending unit+1
    position unit; position word; position pos length; position pos name; position word_level pos
    position word_end pos; position before; position after; position after_end; position later
    position pos_before pos; position pos pos_after; position before pos; position after pos
    position unit pos; position-1 unit-1; position+1 unit+1
"""


def _parse_template(template: str) -> list[tuple[int, int]]:
    parts = []
    for part in template.split():
        name = part.rstrip("+-12")
        parts.append((_COLUMNS.index(name), int(part[len(name) :] or 0)))
    return parts + [(-1, 0)] * (3 - len(parts))


TEMPLATES = np.array(
    [_parse_template(text) for text in _TEMPLATES.strip().replace("\n", ";").split(";")]
)
"""Shape [template, 3, 2]: each part is (column, unit offset), with column -1 if unused."""


def extract_features(
    lines: Sequence[str], tokenizer: Tokenizer, statistics: CorpusStatistics
) -> tuple[Units, NDArray]:
    """Split raw `lines` into units and return them with int32 [unit, column] feature values."""
    lines = [tokenizer.normalize(line) for line in lines]
    units = Units.split(lines)
    columns = np.zeros((len(units.starts), len(_COLUMNS)), np.int32)
    if len(columns):
        features = _extract_unit_features(units, statistics)
        if isinstance(tokenizer, PartOfSpeechTagger):
            features |= _extract_word_features(lines, units, tokenizer, statistics)
        for name, values in features.items():
            columns[:, _COLUMNS.index(name)] = values
    return units, columns


def _extract_unit_features(units: Units, statistics: CorpusStatistics) -> dict[str, NDArray]:
    starts, ends, keys = units.starts, units.ends, units.compute_keys()
    lengths, first = ends - starts, units.scripts[starts]
    shape = 64 * first + 8 * units.scripts[ends - 1] + np.minimum(lengths, 3)
    names, common = match_entries(statistics.gazetteer, keys, units.offsets)
    prefix_ends = np.minimum(starts + 3, ends)
    return {
        "unit": keys,
        "shape": np.where(first == Script.SYMBOL.value, keys, shape),
        "level": statistics.unit_levels.get_values(keys) + 1,
        "name": names,
        "common": common,
        "prefix": hash_spans(units.folded, starts, prefix_ends) * (lengths > 1),
        "suffix": hash_spans(units.folded, np.maximum(ends - 4, starts), ends) * (lengths > 1),
        "ending": hash_spans(units.folded, np.maximum(ends - 2, starts), ends) * (lengths > 1),
    }


def _extract_word_features(
    lines: Sequence[str], units: Units, segmenter: PartOfSpeechTagger, statistics: CorpusStatistics
) -> dict[str, NDArray]:
    # A line break is a pseudo-word, so that context features never cross lines.
    breaks = [("\n", "")]
    tagged = [pair for line in lines for pair in segmenter.parts_of_speech(line) + breaks]
    word_offsets = compute_offsets([len(word) for word, _ in tagged])
    starts, ends = word_offsets[:-1], word_offsets[1:]
    words = hash_spans(units.folded, starts, ends)
    tags = np.array([_hash_pos_tag(tag) for _, tag in tagged])
    word_ends = units.folded[ends - 1]
    word_indices = units.find_covering_spans(starts)
    next_indices = word_indices + 1
    second_next_indices = np.where(
        tags[next_indices] == _hash_pos_tag(""), next_indices, next_indices + 1
    )
    return {
        "position": 1
        + 2 * (units.starts == starts[word_indices])
        + (units.ends >= ends[word_indices]),
        "length": np.minimum(ends - starts, 5)[word_indices],
        "word": words[word_indices],
        "word_level": statistics.word_levels.get_values(words)[word_indices],
        "pos": tags[word_indices],
        "word_end": word_ends[word_indices],
        "before": words[word_indices - 1],
        "pos_before": tags[word_indices - 1],
        "after": words[next_indices],
        "pos_after": tags[next_indices],
        "after_end": word_ends[next_indices],
        "later": words[second_next_indices],
    }


@cache
def _hash_pos_tag(tag: str) -> int:
    return crc32(tag.encode())
