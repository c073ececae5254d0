"""Reads the files of `namt score`."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, repeat
from pathlib import Path

from namt_core.corpus import Reference
from namt_core.errors import NamtError
from namt_core.lines import read_lines, require_same_length
from namt_core.progress import log
from namt_core.registry import create_component, load_installed_registry
from namt_plugins.metrics.standard.scripts import detect_tokenization
from namt_toolkit.corpora.evaluation_sets import read_reference_names
from namt_toolkit.facts.word_classes import HasWordClasses

_SAMPLE_LINE_COUNT = 2000
_ID = re.compile(r"(?=.*\d)[!-~]+")


def read_inputs(
    systems: Sequence[Path],
    reference_paths: Sequence[Path],
    source: Path | None,
    names: Path | None,
    languages: str | None,
    encoding: str,
) -> tuple[list[list[str]], list[Reference]]:
    """Return the lines of each of `systems`, and a `Reference` for each line."""
    paths = [*reference_paths, *filter(None, [source]), *systems]
    files = {path: read_lines(path, encoding) for path in paths}
    require_same_length(*((path, len(lines)) for path, lines in files.items()))
    if not (line_count := len(files[paths[0]])):
        raise NamtError(f"{paths[0]} is empty. Give a file with at least one line.")
    outputs = [files[path] for path in systems]
    texts: list[tuple[str, ...]] = [()] * line_count
    for path in reference_paths:
        rows = _split_references(path, files[path], outputs[0])
        texts = [previous + row for previous, row in zip(texts, rows, strict=True)]
    line_names = read_reference_names(names, line_count, encoding) if names else repeat(())
    if source is None:
        return outputs, list(map(Reference, texts, line_names))
    pair = (
        _parse_languages(languages) if languages else _detect_languages(files[source], outputs[0])
    )
    return outputs, list(map(Reference, texts, line_names, files[source], repeat(pair)))


def _get_usual_tab_count(lines: Sequence[str]) -> int:
    counts = Counter(line.strip().count("\t") for line in lines if line.strip())
    return max(counts, key=lambda count: (counts[count], -count), default=0)


def _split_references(path: Path, lines: list[str], output: list[str]) -> list[tuple[str, ...]]:
    """Return each line's references. Tabs separate them if most lines have more than `output`."""
    tab_count = _get_usual_tab_count(lines)
    if tab_count <= _get_usual_tab_count(output):
        return [(line,) for line in lines]
    rows = [tuple(cell for cell in line.split("\t") if cell.strip()) or ("",) for line in lines]
    for line_number, row in enumerate(rows, 1):
        if len(row) > tab_count + 1:
            raise NamtError(
                f"{path}, line {line_number}: {len(row)} tab-separated references, but most lines "
                f"have {tab_count + 1}. Remove the tab, or put each reference in its own file."
            )
    columns = list(zip(*(row for row in rows if len(row) == tab_count + 1), strict=True))
    has_ids = any(all(map(_ID.fullmatch, column)) for column in columns)
    if len(set(map(detect_tokenization, columns))) > 1 or has_ids:
        raise NamtError(
            f"{path} has tab-separated columns, and not all are references: one has ids or another "
            "language. Keep only the columns of references."
        )
    log.info("Read %d tab-separated references from %s.", tab_count + 1, path)
    return rows


def _parse_languages(text: str) -> tuple[str, str]:
    codes = text.split(":" if ":" in text else "-")
    if len(codes) != 2 or not all(codes):
        raise NamtError(f"--languages {text}: expected a source and a target code, as in zh:en.")
    return codes[0], codes[1]


def _detect_languages(source: list[str], output: list[str]) -> tuple[str, str] | None:
    """Return the two languages if their scripts identify them, and they differ."""
    codes = load_installed_registry().list_names("language")
    languages = {code: create_component("language", code) for code in codes}
    patterns = {
        code: language.script_pattern
        for code, language in languages.items()
        if isinstance(language, HasWordClasses)
    }

    def detect_language(lines: list[str]) -> str | None:
        text = "\n".join(islice(lines, _SAMPLE_LINE_COUNT))
        counts = {code: len(re.findall(pattern, text)) for code, pattern in patterns.items()}
        best = [code for code, count in counts.items() if count == max(counts.values()) > 0]
        return best[0] if len(best) == 1 else None

    source_code, target_code = detect_language(source), detect_language(output)
    if source_code is None or target_code is None or source_code == target_code:
        return None
    log.info("Assuming --languages %s:%s.", source_code, target_code)
    return source_code, target_code
