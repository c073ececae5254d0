"""Text with annotated names: JSONL files, and corpora of word/tag pairs."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple, Protocol, runtime_checkable

from pydantic import BaseModel, Field, ValidationError

from namt_core.config.fields import InputFile
from namt_core.errors import NamtError
from namt_core.lines import iter_lines
from namt_core.plugin import Settings
from namt_core.text import NAME_TYPES, Name, NameType

_EXAMPLE = '{"text": "Ann left.", "names": [[0, 3, "PER"]]}'


@runtime_checkable
class PartOfSpeechTagger(Protocol):
    """Optional tokenizer interface. Name taggers use the tags as features."""

    def parts_of_speech(self, text: str) -> list[tuple[str, str]]:
        """Split normalized `text` into (word, tag) pairs whose words concatenate to `text`."""


class AnnotatedLine(NamedTuple):
    """A line and its names, sorted and non-overlapping."""

    text: str
    names: list[Name]


class _Row(BaseModel):
    text: str
    names: list[tuple[Annotated[int, Field(ge=0)], int, NameType]]


def read_annotations(path: Path, encoding: str = "utf-8") -> list[AnnotatedLine]:
    """Read one JSON object per non-blank line.

    Raises:
        NamtError: The file is empty, a line is malformed, or a name's offsets are invalid.
    """
    rows = [
        _parse_row(line, f"{path}, line {line_number}")
        for line_number, line in enumerate(iter_lines(path, encoding), 1)
        if line.strip()
    ]
    if not rows:
        raise NamtError(f"{path} is empty. Check the file, or remove it from the config.")
    return rows


def _parse_row(line: str, location: str) -> AnnotatedLine:
    try:
        row = _Row.model_validate_json(line)
    except ValidationError as error:
        first_error = error.errors()[0]
        description = " ".join([*map(str, first_error["loc"][:1]), first_error["msg"]])
        raise NamtError(f"{location}: {description}. Write each line as {_EXAMPLE}") from error
    names = sorted({Name(*name) for name in row.names})
    previous_end = 0
    for name in names:
        if not previous_end <= name.start < name.end <= len(row.text):
            raise NamtError(
                f"{location}: the name at [{name.start}, {name.end}] is empty, overlaps another or "
                f"exceeds the text's {len(row.text)} characters. Correct its offsets."
            )
        previous_end = name.end
    return AnnotatedLine(row.text, names)


def format_annotation(text: str, names: Sequence[Name]) -> str:
    """Return a JSON line in the format of `read_annotations`."""
    return json.dumps({"text": text, "names": [name[:3] for name in names]}, ensure_ascii=False)


def compute_name_f1(
    rows: Sequence[AnnotatedLine],
    predictions: Sequence[Sequence[Name]],
    types: Sequence[NameType] = NAME_TYPES,
) -> float:
    """Return the F1 of `predictions` in percent, requiring exact span and type."""
    expected, predicted = (
        {(line, *name[:3]) for line, row in enumerate(names) for name in row if name.type in types}
        for names in ([row.names for row in rows], predictions)
    )
    return 200 * len(expected & predicted) / max(len(expected) + len(predicted), 1)


class TaggedCorpus(Settings):
    """A corpus of space-separated word/tag pairs, in a language written without spaces."""

    file: InputFile
    names: dict[str, NameType] = Field(min_length=1)
    """Maps the tags that mark a name, or part of a name, to the name type."""

    def sentences(self, encoding: str = "utf-8") -> Iterator[list[tuple[str, str]]]:
        """Yield the (word, tag) pairs of each non-blank line."""
        for line_number, line in enumerate(iter_lines(self.file.path, encoding), 1):
            pairs = [item.rpartition("/")[::2] for item in line.split()]
            if not all(word and tag for word, tag in pairs):
                raise NamtError(
                    f"{self.file}, line {line_number}: a word has no tag. Write each as word/tag."
                )
            if pairs:
                yield pairs
