"""The `user_lists` name translator: files that are read when a model loads, without training."""

from __future__ import annotations

import os
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_config_path

from namt_core.errors import NamtError
from namt_core.name_table import make_name_key
from namt_core.sorted_rows import SortedRows
from namt_core.text import Candidate, NameType
from namt_toolkit.names.candidates import normalize_counts
from namt_toolkit.names.list_files import ListedName, read_list_file
from namt_toolkit.names.ranking import Evidence

if TYPE_CHECKING:
    from namt_core.model import Model

_VARIABLE = "NAMT_NAME_LISTS"
_RANK_DECAY = 0.5
_OTHER_TYPE_WEIGHT = 0.2


class UserLists:
    """Translates with the lists in `$NAMT_NAME_LISTS`, or else in the user's config directory."""

    evidence: Evidence = "list"
    ranking_weight = 100.0

    def load(self, directory: Path, model: Model) -> None:
        """Read the lists."""
        self._entries: dict[str, list[ListedName]] = defaultdict(list)
        for path in _find_list_files(model):
            for entry in read_list_file(path, model.source_tokenizer.normalize):
                self._entries[entry.source].append(entry)
        self._keys = SortedRows([key] for key in self._entries)

    def translate(self, name: str, name_type: NameType, limit: int) -> list[Candidate]:
        """Return at most `limit` listed translations. An earlier row has a higher probability."""
        counts: dict[str, float] = {}
        for rank, entry in enumerate(self._entries.get(make_name_key(name), ())):
            type_weight = 1.0 if entry.type in (name_type, None) else _OTHER_TYPE_WEIGHT
            counts.setdefault(entry.target, type_weight * _RANK_DECAY**rank)
        return normalize_counts(list(counts.items()))[:limit]

    def get_types(self, name: str) -> set[NameType]:
        """Return the types with which `name` is listed. An untyped row counts as ORG."""
        return {entry.type or "ORG" for entry in self._entries.get(make_name_key(name), ())}

    def has_key_prefix(self, prefix: str) -> bool:
        """See `HasKeyPrefixes`."""
        return self._keys.has_prefix(prefix)


def _find_list_files(model: Model) -> list[Path]:
    language_pair = f"{model.config.source.language}-{model.config.target.language}"
    default = user_config_path("namt") / "names" / language_pair
    paths = [Path(path) for path in os.environ.get(_VARIABLE, "").split(os.pathsep) if path]
    files = []
    for path in paths or filter(Path.is_dir, [default]):
        if not path.exists():
            raise NamtError(f"{_VARIABLE}: {path} does not exist. Name a list or a directory.")
        files += sorted(filter(_is_list_file, path.iterdir())) if path.is_dir() else [path]
    return files


def _is_list_file(path: Path) -> bool:
    """Return whether `path` is a table, and not an editor's lock file or a hidden file."""
    return path.suffix.lower() in (".csv", ".tsv", ".txt") and path.name[0] not in ".~"
