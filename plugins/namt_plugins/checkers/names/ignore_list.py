"""The `--ignore` file: findings that the user has dismissed."""

import json
from collections.abc import Iterable
from pathlib import Path

from namt_core.errors import NamtError
from namt_core.lines import iter_lines
from namt_core.progress import log
from namt_toolkit.names.findings import Finding, Span

_MAX_LISTED_LINES = 10

_Key = tuple[str, str | None, Span | None]
"""A finding's name, found text and source span. None matches any value."""


class IgnoreList:
    """Lines that are each a JSONL finding, `name<TAB>found`, a name alone or a # comment."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._line_numbers: dict[_Key, int] = {}
        for number, line in enumerate(iter_lines(path) if path else (), 1):
            if line.lstrip().startswith("{"):
                self._line_numbers[_parse_finding(line, f"{path}, line {number}")] = number
            elif line.strip() and not line.lstrip().startswith("#"):
                name, found, *_ = map(_normalize_spacing, f"{line}\t".split("\t"))
                self._line_numbers[name, found or None, None] = number

    def remove_ignored(self, findings: Iterable[Finding]) -> list[Finding]:
        """Return the findings that no line matches, and log the lines that match no finding."""
        remaining, used_keys = [], set[_Key]()
        for finding in findings:
            name, found = _normalize_spacing(finding.name), _normalize_spacing(finding.found)
            keys: list[_Key] = [(name, found, span) for span in (None, finding.source_span)]
            matching = self._line_numbers.keys() & [*keys, (name or found, None, None)]
            used_keys |= matching
            if not matching:
                remaining.append(finding)
        if unused := sorted(n for key, n in self._line_numbers.items() if key not in used_keys):
            numbers = ", ".join(map(str, unused[:_MAX_LISTED_LINES]))
            log.info(
                "%s: these lines match no finding: %s%s. A line is JSON, or a name, a tab and "
                "the found text.",
                *(self._path, numbers, " and more" * (len(unused) > _MAX_LISTED_LINES)),
            )
        return remaining


def _normalize_spacing(text: str) -> str:
    return " ".join(text.split())


def _parse_finding(line: str, location: str) -> _Key:
    try:
        record = json.loads(line)
        name, found = _normalize_spacing(record["name"]), _normalize_spacing(record["found"])
        # Dismissing one omission of a name must not dismiss the others.
        span = None if found else record.get("source_span")
        return name, found, (int(span[0]), int(span[1])) if span else None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise NamtError(
            f"{location}: expected a JSON object with 'name' and 'found'. "
            "Copy a whole line from the output of 'namt check --format jsonl'."
        ) from error
