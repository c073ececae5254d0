"""Table, JSONL, HTML and diff output of findings."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table

from namt_core.characters import strip_invisible
from namt_plugins.checkers.names.job import InputFile, Job
from namt_toolkit.names.findings import Finding, Span, apply_repairs

_UNLIMITED_WIDTH = 10_000


def format_summary(findings: Sequence[Finding], job: Job, ignored_count: int = 0) -> str:
    """Return a one-line count of findings by problem type."""
    unit = "Segments" if job.source.document else "Lines"
    summary = f"{unit} checked: {len(job.source.lines):,}. "
    if findings:
        problems = Counter(finding.problem for finding in findings).most_common()
        kinds = ", ".join(f"{count:,} {problem}" for problem, count in problems)
        fixable = sum(finding.fixable for finding in findings)
        summary += f"Findings: {len(findings):,} ({kinds}). Fixable: {fixable:,}."
    else:
        summary += "No findings."
    return summary + (f" Ignored: {ignored_count:,}." if ignored_count else "")


def _label_finding(finding: Finding, job: Job) -> Finding:
    """Return `finding` with its segment id, and with file line numbers where a format has them."""
    source = job.source.get_segment(finding.source_line - 1)
    target = job.target.get_segment(finding.line - 1) if job.target else None
    return finding._replace(
        line=(target and target.line) or finding.line,
        source_line=(source and source.line) or finding.source_line,
        segment=target.id if target else "",
    )


def write_jsonl(findings: Sequence[Finding], job: Job, file: TextIO) -> None:
    """Write one JSON object per finding."""
    records = (_label_finding(finding, job)._asdict() for finding in findings)
    file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def write_table(findings: Sequence[Finding], job: Job, file: TextIO) -> None:
    """Write a text table of `findings`, or nothing if there are none."""
    rows = [_format_cells(_label_finding(finding, job)) for finding in findings]
    if not rows:
        return
    headings = [
        heading
        for heading in rows[0]
        if heading not in ("Segment", "Source line", "Note") or any(row[heading] for row in rows)
    ]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(strip_invisible(row[heading]) for heading in headings))
    width = None if file.isatty() else _UNLIMITED_WIDTH
    Console(file=file, markup=False, highlight=False, emoji=False, width=width).print(table)


def _format_cells(finding: Finding) -> dict[str, str]:
    start, end = finding.source_span or finding.target_span or (0, 0)
    return {
        "Line": str(finding.line),
        "Segment": finding.segment,
        "Source line": "" if finding.source_line == finding.line else str(finding.source_line),
        "Problem": finding.problem,
        "Type": finding.type or "",
        "Name": finding.name,
        "Span": f"{start}-{end}",
        "Found": finding.found,
        "Suggestion": finding.suggestion,
        "Evidence": finding.evidence,
        "Confidence": f"{finding.confidence:.2f}",
        "Fix": "yes" * finding.fixable,
        "Note": finding.note,
    }


def write_diff(findings: Sequence[Finding], translation: InputFile, file: TextIO) -> None:
    """Write the repairs as a unified diff without context. A document is shown as plain text."""
    hunks = []
    fixed = apply_repairs(translation.lines, findings)
    for index, (old, new) in enumerate(zip(translation.lines, fixed, strict=True)):
        if old != new:
            segment = translation.get_segment(index)
            number = (segment and segment.line) or index + 1
            label = f" {segment.id}" if segment else ""
            hunks.append(f"@@ -{number} +{number} @@{label}\n-{old}\n+{new}\n")
    if hunks:
        file.writelines([f"--- {translation.path}\n+++ {translation.path}\n", *hunks])


def write_html(findings: Sequence[Finding], job: Job, file: TextIO) -> None:
    """Write a standalone HTML page that shows each affected line with its names highlighted."""
    assert job.target
    groups: dict[tuple[int, int], list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[finding.source_line - 1, finding.line - 1].append(finding)
    lines = [
        {
            "location": _label_finding(group[0], job),
            "source": _split_highlights(job.source.lines[row], (f.source_span for f in group)),
            "translation": _split_highlights(
                job.target.lines[column], (f.target_span for f in group)
            ),
            "findings": group,
        }
        for (row, column), group in groups.items()
    ]
    # Deferred: the import takes 0.07 s, and only this format needs it.
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("namt_plugins.checkers.names"),
        autoescape=True,
        undefined=StrictUndefined,
    )
    page = templates.get_template("report.html")
    file.write(page.render(summary=format_summary(findings, job), lines=lines))


def _split_highlights(line: str, spans: Iterable[Span | None]) -> Iterator[tuple[str, str]]:
    """Split `line` into (plain text, highlighted text) pairs, skipping overlapping spans."""
    offset = 0
    for start, end in sorted(filter(None, spans)):
        if start >= offset:
            yield line[offset:start], line[start:end]
            offset = end
    yield line[offset:], ""
