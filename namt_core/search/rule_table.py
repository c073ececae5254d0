"""Translation rules, grouped by source side, for every decoder.

A symbol is a word id, a name type id, or a gap (nonterminal). On the source side `FIRST_GAP`
precedes `SECOND_GAP` and the two are never adjacent; the target side has the same gaps in either
order. A rule has at least one source symbol that is not a gap, and at most two name types. Name
types are aligned one-to-one with equal types on the other side.
"""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.array_io import release_pages
from namt_core.ragged import Ragged, map_array
from namt_core.search.rule_index import build_pattern_index
from namt_core.vocabulary import Vocabulary, load_shared_vocabulary

FIRST_GAP, SECOND_GAP = -1, -2
MAX_SOURCE_SYMBOLS = 16


@dataclass(frozen=True, eq=False)
class QuantizedFeatures:
    """A float32 matrix, stored as `codebooks[column, codes[row, column]]`. Index it by rows."""

    codes: NDArray
    """uint8[row_count, column_count]."""
    codebooks: NDArray
    """float32[column_count, 256]."""

    def __getitem__(self, rows: int | slice | NDArray) -> NDArray:
        return self.codebooks[np.arange(len(self.codebooks)), self.codes[rows]]


@dataclass(frozen=True, eq=False)
class RuleTable:
    """A phrase table or hierarchical grammar in columnar arrays."""

    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary
    sources: Ragged
    """The source symbols of each group, int32. Rows are distinct."""
    group_offsets: NDArray
    """Group g has the rules [group_offsets[g], group_offsets[g + 1]); int64."""
    targets: Ragged
    """Each rule's target symbols, int32."""
    links: NDArray
    """For each target symbol, a uint16 with bit i set if source symbol i is linked. 0 for gaps."""
    name_types: NDArray
    """For each target symbol, a uint8: 0, or 1 + the index in `NAME_TYPES` of the name it is in."""
    counts: NDArray
    """The training count of each rule, float32."""
    features: NDArray | QuantizedFeatures
    """float32, a row for each rule and a column for each of `weights`."""
    weights: dict[str, float]
    """The initial weight of each feature, by name."""
    extras: dict[str, NDArray] = field(default_factory=dict)
    """Other arrays with a row for each rule, such as orientation counts, for features to read."""

    def __post_init__(self) -> None:
        for name in ("sources", "targets"):
            values, offsets = getattr(self, name)
            if len(values) < 2**31:
                vars(self)[name] = Ragged(values, offsets.astype(np.int32, copy=False))

    def __len__(self) -> int:
        return self.targets.size

    @cached_property
    def index(self) -> NDArray:
        """The hash index of the source sides; see `build_pattern_index`."""
        return build_pattern_index(self.sources)

    def has_word(self, word: str) -> bool:
        """Return whether `word` is the entire source side of some rule."""
        return bool(self._stands_alone[self.source_vocabulary.ids.get(word, 0)])

    @cached_property
    def _stands_alone(self) -> NDArray:
        """bool[vocabulary size]. The attribute name determines the file name."""
        has_rule = np.zeros(len(self.source_vocabulary), np.bool_)
        has_rule[self.sources.values[self.sources.offsets[:-1][self.sources.lengths == 1]]] = True
        return has_rule

    def save(self, directory: Path) -> None:
        """Write the table and its index to `directory`."""
        self.source_vocabulary.save(directory, "source_words")
        self.target_vocabulary.save(directory, "target_words")
        self.sources.save(directory, "sources")
        # Build the index first, because it needs the most memory.
        arrays = {name.strip("_"): getattr(self, name) for name in (*_DERIVED, *_ARRAYS)}
        if isinstance(self.features, QuantizedFeatures):
            arrays |= {"features": self.features.codes, "codebooks": self.features.codebooks}
        self.targets.save(directory, "targets")
        release_pages(self.sources.values)
        release_pages(self.targets.values)
        for name, array in (arrays | {f"extra.{n}": a for n, a in self.extras.items()}).items():
            np.save(directory / f"{name}.npy", array)
            release_pages(array)
        metadata = {"weights": self.weights, "extras": list(self.extras)}
        (directory / "rules.json").write_text(json.dumps(metadata), "utf-8")

    @classmethod
    def load(cls, directory: Path) -> "RuleTable":
        """Memory-map a table written by `save`."""
        metadata = json.loads((directory / "rules.json").read_bytes())
        table = cls(
            load_shared_vocabulary(directory, "source_words"),
            load_shared_vocabulary(directory, "target_words"),
            sources=Ragged.load(directory, "sources"),
            targets=Ragged.load(directory, "targets"),
            weights=metadata["weights"],
            extras={
                name: map_array(directory / f"extra.{name}.npy") for name in metadata["extras"]
            },
            **{name: map_array(directory / f"{name}.npy") for name in _ARRAYS},
        )
        for name in _DERIVED:
            vars(table)[name] = map_array(directory / f"{name.strip('_')}.npy")
        if (path := directory / "codebooks.npy").exists():
            vars(table)["features"] = QuantizedFeatures(vars(table)["features"], map_array(path))
        return table


_ARRAYS = ("group_offsets", "links", "name_types", "counts", "features")
_DERIVED = ("index", "_stands_alone")
