"""A MkDocs hook that generates each experiment's verdicts, table and plot from its scores file."""

import re
from base64 import b64encode
from dataclasses import replace
from pathlib import Path

from namt_core.config.yaml_tree import read_yaml
from namt_plugins.commands.ablate.plot import render_gain_plot
from namt_plugins.commands.ablate.results import POOLED, ClaimResult, Results
from namt_plugins.commands.ablate.scores import read_scores
from namt_plugins.commands.ablate.tables import (
    build_claim_cells,
    format_cell,
    format_markdown_table,
)

ROOT = Path(__file__).parents[2]
MARKER = re.compile(r"^<!-- experiment: ([\w-]+) -->$", re.MULTILINE)


def on_page_markdown(markdown: str, **_: object) -> str:
    """Replace each marker with the results of `configs/experiments/NAME.yaml`."""
    return MARKER.sub(
        lambda match: format_experiment(
            ROOT / "configs" / "experiments" / f"{match[1]}.yaml",
            ROOT / "docs" / "reference" / "scores" / f"{match[1]}.json",
        ),
        markdown,
    )


def format_experiment(experiment_path: Path, scores_path: Path) -> str:
    """Return the Markdown of one experiment, whose scores may be missing or incomplete."""
    declared = read_yaml(experiment_path)
    is_run = scores_path.exists()
    results = read_scores(scores_path) if is_run else Results(experiment_path.stem, {}, {}, {}, [])
    measured = {claim.statement: claim for claim in results.claims}
    claims = [
        measured.get(statement) or ClaimResult(statement, "", "", "", claim.get("reported"))
        for statement, claim in declared.get("claims", {}).items()
    ]
    # The rows that a claim compares are in the experiment file.
    cells = [line[:1] + line[2:] for line in build_claim_cells(replace(results, claims=claims))]
    parts = [format_markdown_table(cells)] if claims else []
    if not results.rows:
        return "\n\n".join([*parts, "This experiment has not been run for this release."])
    parts.append(format_markdown_table(build_score_cells(results, list(declared["rows"]))))
    if plot := render_gain_plot(results, list(results.signatures)[-1]):
        source = f"data:image/svg+xml;base64,{b64encode(plot.encode()).decode()}"
        parts.append(f'<img alt="Each row\'s gain over its parent" src="{source}">')
    version = results.versions["namt"]
    parts.append(f"Measured with namt {version}: [scores file](scores/{scores_path.name}).")
    return "\n\n".join(parts)


def build_score_cells(results: Results, declared_rows: list[str]) -> list[list[str]]:
    """Return a table with a column for each test set and metric, and a line for each row."""
    test_sets = [name for name in results.signatures if name != POOLED]
    columns = [(name, metric) for metric in results.higher_is_better for name in test_sets]
    lines = [["Row", "Parent", "Seeds", *(f"{metric}, {name}" for name, metric in columns)]]
    for row in results.rows:
        cells = ["failed" if row.error else format_cell(row.scores[s][m]) for s, m in columns]
        lines.append([row.name, row.parent or "", str(len(row.seeds)), *cells])
    # A grid's rows have its title as their prefix.
    return lines + [
        [title, "", "0", *["not run"] * len(columns)]
        for title in declared_rows
        if not any(row.name == title or row.name.startswith(f"{title}: ") for row in results.rows)
    ]
