"""Name lists for training. Unlike a glossary, a list may have several targets per source."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from namt_core.config.fields import InputFile
from namt_core.errors import NamtError
from namt_core.glossary import TYPE_LABELS, LanguagePair
from namt_core.lines import iter_lines
from namt_core.name_table import make_name_key, strip_qualifier
from namt_core.text import NAME_TYPES, NameType
from namt_core.training_data import TrainingData
from namt_toolkit.formats.glossary_tables import read_table
from namt_toolkit.names.packages import NotedName


class ListedName(NamedTuple):
    """An entry of a name list."""

    source: str
    """The result of `make_name_key`."""
    target: str
    type: NameType | None = None


def read_names(files: Sequence[InputFile], data: TrainingData) -> Iterator[ListedName]:
    """Yield the rows of CSV or TSV `files`: source, target and optional type."""
    normalize = data.model.source_tokenizer.normalize
    for file in files:
        yield from read_list_file(
            file.path, normalize, data.config.data.encoding, data.config.languages
        )


def read_list_file(
    path: Path,
    normalize: Callable[[str], str],
    encoding: str = "utf-8",
    languages: LanguagePair | None = None,
) -> Iterator[ListedName]:
    """Yield the rows of one CSV or TSV file, applying `normalize` to each source."""
    concepts, _ = read_table(path, encoding).parse_concepts(languages)
    for concept in concepts:
        source, target = concept.source.preferred, concept.target.preferred
        if not source or not target:
            raise NamtError(
                f"{path}, line {concept.row}: expected source, target and optional PER, ORG or LOC."
            )
        key = make_name_key(strip_qualifier(normalize(source)))
        yield ListedName(key, strip_qualifier(target), concept.type)


def read_noted_names(path: Path, encoding: str = "utf-8") -> Iterator[NotedName]:
    """Yield the rows of a large TSV list: source, target, and optional type and note.

    A type other than PER, ORG or LOC counts as none. Sources are not normalized.
    """
    for number, line in enumerate(iter_lines(path, encoding), 1):
        cells = [*map(str.strip, line.split("\t")), "", "", ""]
        if '"' in line:
            cells = [c[1:-1].replace('""', '"') if c[:1] == c[-1:] == '"' else c for c in cells]
        source, target, label, note = cells[:4]
        if source and target and (label or target not in NAME_TYPES):
            yield NotedName(source, target, TYPE_LABELS.get(label.upper()), note)
        elif line.strip():
            raise NamtError(
                f"{path}, line {number}: expected a source, a tab and a target. "
                "List a CSV file under `files`."
            )
