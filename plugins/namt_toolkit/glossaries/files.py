"""Opens the `--glossary` files of a command, and writes glossary files."""

from collections.abc import Sequence
from pathlib import Path

from namt_core.contracts.glossary_format import ExtraColumns
from namt_core.errors import NamtError
from namt_core.glossary import Glossary
from namt_core.glossary_entries import Entry, LanguagePair
from namt_core.progress import log
from namt_core.registry import create_component, load_installed_registry
from namt_toolkit.glossaries.usage import ReportingGlossary
from namt_toolkit.output_files import open_atomic


def open_glossaries(
    paths: Sequence[Path] | None,
    encodings: Sequence[str] | None,
    default_encoding: str,
    languages: LanguagePair,
) -> ReportingGlossary:
    """Merge the files at `paths` into one glossary, in which an earlier file takes precedence.

    Args:
        paths: The values of `--glossary`.
        encodings: The values of `--glossary-encoding`: none, one for all files, or one for each.
        default_encoding: The value of `--encoding`.
        languages: The languages of the model, or the result of `guess_languages`.

    Raises:
        NamtError: A file is invalid or ambiguous.
    """
    paths, encodings = paths or [], encodings or [default_encoding]
    if len(encodings) not in (1, len(paths)):
        raise NamtError(
            f"Got {len(encodings)} --glossary-encoding options for {len(paths)} --glossary "
            "options. Give one for all files, or one for each file in the same order."
        )
    entries: list[Entry] = []
    for index, path in enumerate(paths):
        try:
            glossary = Glossary.read(path, encodings[index % len(encodings)], languages)
        except NamtError as error:
            raise NamtError(str(error).replace("--encoding", "--glossary-encoding")) from error
        if not glossary:
            log.warning("%s has no entries for %s to %s, so it has no effect.", path, *languages)
        entries += glossary.entries
    return ReportingGlossary.from_entries(entries)


def write_glossary(
    path: Path | None,
    entries: Sequence[Entry],
    languages: LanguagePair,
    format_name: str | None = None,
    extra_columns: ExtraColumns | None = None,
) -> None:
    """Write `entries` to `path`, or to standard output if it is None.

    Args:
        path: The file, which is replaced atomically.
        entries: The entries, in order.
        languages: The source and target language codes.
        format_name: A `glossary_format`. By default the extension of `path`, or else TSV.
        extra_columns: Additional columns for the formats that are tables.
    """
    known_names = load_installed_registry().list_names("glossary_format")
    suffixes = [suffix[1:].lower() for suffix in (path.suffixes[-2:] if path else ())]
    name = format_name or next((s for s in reversed(suffixes) if s in known_names), "tsv")
    glossary_format = create_component("glossary_format", name.lower())
    data = glossary_format.serialize(entries, languages, extra_columns or {})
    with open_atomic(path) as file:
        file.buffer.write(data)
