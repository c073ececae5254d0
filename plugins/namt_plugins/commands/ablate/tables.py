"""The table of results, for a terminal, a spreadsheet, Markdown and LaTeX."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import astuple

from rich import box
from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from namt_plugins.commands.ablate.results import SIGNIFICANCE, Gain, Results, Score

LEGEND = (
    "In brackets: the difference from the parent row, with * where its 95% interval "
    f"excludes 0 and approximate randomization gives p < {SIGNIFICANCE}. "
    "After ±: the standard deviation over tuning seeds."
)

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # After a line break, a bare [ or * would be read as its argument.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)
_CSV_HEADER = (
    *("row", "parent", "test_set", "metric", "score", "low", "high", "spread"),
    *("gain", "gain_low", "gain_high", "p_value", "seeds", "signature", "error"),
)


def format_score(score: Score) -> str:
    """Format the mean and, with several seeds, the standard deviation."""
    return f"{score.mean:.2f}" + ("" if score.spread is None else f" ±{score.spread:.2f}")


def format_gain(gain: Gain) -> str:
    """Format the difference in parentheses, with `*` if it is significant."""
    return f"({gain.difference:+.2f}{'*' if gain.significant else ''})"


def format_cell(score: Score) -> str:
    """Format a score and its gain as one table cell."""
    return format_score(score) + (f" {format_gain(score.gain)}" if score.gain else "")


def build_cells(results: Results, test_set: str) -> list[list[str]]:
    """Return the table's cells: the header, then one line per row."""
    lines = [["Row", "Parent", *results.higher_is_better]]
    for row in results.rows:
        cells = [
            "failed" if row.error else format_cell(row.scores[test_set][metric])
            for metric in results.higher_is_better
        ]
        lines.append([row.name, row.parent or "", *cells])
    return lines


def build_claim_cells(results: Results) -> list[list[str]]:
    """Return the cells of the table of claims: the header, then one line per claim."""
    lines = [["Claim", "Rows", "Gain, with its 95% interval", "p", "Seeds", "Reported", "Verdict"]]
    for claim in results.claims:
        evidence = ["", "", ""]
        if gain := claim.gain:
            interval = (
                f"{gain.difference:+.2f} {claim.metric} ({gain.low:+.2f} to {gain.high:+.2f})"
            )
            evidence = [interval, f"{gain.p_value:.3f}", str(claim.seed_count)]
        reported = "" if claim.reported is None else f"{claim.reported:+g}"
        rows = f"'{claim.row}' against '{claim.against}'"
        lines.append([claim.statement, rows, *evidence, reported, claim.verdict])
    return lines


def iter_terminal_tables(results: Results, test_set: str, width: int) -> Iterator[Table]:
    """Yield as many tables as are needed to show every metric within `width` columns."""
    header, *lines = build_cells(results, test_set)
    widths = [3 + max(map(cell_len, column)) for column in zip(header, *lines, strict=True)]
    metrics_per_table = max(1, (width - min(sum(widths[:2]), width // 2)) // max(widths[2:]))
    for first in range(2, len(header), metrics_per_table):
        columns = [0, 1, *range(first, min(first + metrics_per_table, len(header)))]
        table = Table(title=Text(test_set), box=box.SIMPLE_HEAD, title_justify="left")
        for column in columns:
            table.add_column(Text(header[column]), overflow="fold", no_wrap=column > 1)
        for line in lines:
            table.add_row(*(Text(line[column]) for column in columns))
        yield table


def format_markdown(results: Results) -> str:
    """Return one Markdown table per test set, and one of the claims."""
    parts = []
    for test_set in results.signatures:
        parts += [
            f"## {_escape_markdown(test_set)}",
            format_markdown_table(build_cells(results, test_set)),
        ]
    parts.append(_escape_markdown(LEGEND))
    if results.claims:
        parts += ["## Claims", format_markdown_table(build_claim_cells(results))]
    return "\n\n".join(parts) + "\n"


def format_markdown_table(cells: list[list[str]]) -> str:
    """Format `cells`, whose first line is the header, with their text escaped."""
    header, *lines = _join_cells(cells, _escape_markdown, "| {} |", " | ")
    return "\n".join([header, "|---" * len(cells[0]) + "|", *lines])


def format_latex(results: Results) -> str:
    """Return one LaTeX tabular per test set."""
    parts = [f"% {LEGEND}"]
    for test_set in results.signatures:
        header, *lines = _join_cells(build_cells(results, test_set), _escape_latex, r"{} \\", " & ")
        columns = "l" * (2 + len(results.higher_is_better))
        parts += ["", f"% Test set: {test_set}", rf"\begin{{tabular}}{{{columns}}}"]
        parts += [r"\hline", header, r"\hline", *lines, r"\hline", r"\end{tabular}"]
    return "\n".join(parts) + "\n"


def format_csv(results: Results) -> str:
    """Return CSV with one record per row, test set and metric."""
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(_CSV_HEADER)
    for row in results.rows:
        for test_set, signatures in results.signatures.items():
            for metric, signature in signatures.items():
                values = (
                    [None] * 8 if row.error else _list_score_values(row.scores[test_set][metric])
                )
                seeds = " ".join(map(str, row.seeds))
                line = (
                    row.name,
                    row.parent,
                    test_set,
                    metric,
                    *values,
                    seeds,
                    signature,
                    row.error,
                )
                writer.writerow(map(_format_csv_value, line))
    return file.getvalue()


def _list_score_values(score: Score) -> list[float | None]:
    gain = astuple(score.gain) if score.gain else [None] * 4
    return [score.mean, score.low, score.high, score.spread, *gain]


def _format_csv_value(value: str | float | None) -> str | float | None:
    if isinstance(value, str):
        # Prevent formula injection when the file is opened in a spreadsheet.
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return None if value is None else round(value, 4)


def _join_cells(
    lines: list[list[str]], escape: Callable[[str], str], line_format: str, separator: str
) -> list[str]:
    return [line_format.format(separator.join(map(escape, line))) for line in lines]


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text)


def _escape_latex(text: str) -> str:
    return text.translate(_LATEX)
