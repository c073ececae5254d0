"""Result formats, on synthetic translations with titles and text that need escaping."""

import csv
import io
import json
import re
from base64 import b64decode
from xml.etree import ElementTree

import pytest
from rich.console import Console

from namt_core.corpus import EvaluationSet, Reference, ReferenceName
from namt_core.metrics import line_statistics
from namt_plugins.commands.ablate import report, tables
from namt_plugins.commands.ablate.browser import split_at_names
from namt_plugins.commands.ablate.comparison import RowComparator
from namt_plugins.commands.ablate.experiment import load_experiment
from namt_plugins.commands.ablate.runner import Run

SCRIPT, FORMULA, LATEX = "</script><script>alert(1)</script>", "=SUM(A1)", "[50%_a&b] $x^$|\\"
WANG = ReferenceName("Wang Yi", "PER", True)
REFERENCES = [Reference(("Wang Yi left the city",), (WANG,)), Reference(("it rains all day",))]
BEFORE = ["King one left the city", "it rains all day"]
AFTER = ["wang yi left the city", f"it rains {SCRIPT}"]


@pytest.fixture(scope="module")
def comparator(write_experiment):
    rows = {name: {"set": {"seed": 2}} for name in (SCRIPT, FORMULA, LATEX)}
    metrics = {"TER": "ter", "<b>": "chrf"}
    claims = {SCRIPT: {"row": FORMULA}}
    experiment = load_experiment(write_experiment(rows, metrics=metrics, claims=claims))
    comparator = RowComparator(experiment, {"toy": EvaluationSet(["王毅离城", SCRIPT], REFERENCES)})
    for row in experiment.rows.values():
        output = AFTER if row.parent else BEFORE
        statistics = {
            title: line_statistics(metric, output, REFERENCES)
            for title, metric in comparator.metrics.items()
        }
        comparator.add_run(Run(row.name, 1, {"toy": output}, {"toy": statistics}))
    return comparator


@pytest.fixture(scope="module")
def page(comparator):
    return report.render_html(comparator.build_results(), comparator.build_views())


def test_csv_escapes_formulas_and_keeps_numbers(comparator):
    lines = list(csv.DictReader(io.StringIO(tables.format_csv(comparator.build_results()))))
    assert [line["row"] for line in lines[::2]] == ["base", SCRIPT, f"'{FORMULA}", LATEX]
    assert [float(lines[2][key]) for key in ("score", "gain")] == pytest.approx([22.2222, 0])


def test_latex_and_markdown_escape_titles(comparator):
    latex = r"{[}50\%\_a\&b{]} \$x\textasciicircum{}\$\textbar{}\textbackslash{} & base & 22.22"
    assert latex in tables.format_latex(comparator.build_results())
    markdown = tables.format_markdown(comparator.build_results())
    assert r"| \[50%\_a\&b\] \$x^\$\|\\ | base | 22.22" in markdown
    assert "<script>" not in markdown


def test_terminal_tables_at_narrow_width_keep_cells_intact(comparator):
    console = Console(width=50, file=io.StringIO())
    console.print(*tables.iter_terminal_tables(comparator.build_results(), "toy", console.width))
    for score in comparator.build_results().rows[1].scores["toy"].values():
        assert tables.format_cell(score) in console.file.getvalue()


@pytest.mark.slow
def test_html_is_self_contained_and_escapes_text(page):
    assert "<script>alert" not in page
    assert all(link.startswith(("#", "data:")) for link in re.findall('(?:src|href)="(.*?)"', page))
    [data] = json.loads(re.search('type="application/json">(.*?)</script>', page)[1])
    assert data["source"][1] == SCRIPT


@pytest.mark.slow
@pytest.mark.skipif(not report.can_plot(), reason="needs matplotlib")
def test_plot_keeps_titles_as_text(page):
    plot = ElementTree.fromstring(b64decode(re.search('base64,(.*?)"', page)[1]))
    assert {SCRIPT, LATEX, "TER (lower is better)"} <= set(plot.itertext())


def test_browser_view_has_gains_and_missed_names(comparator):
    base, row, *_ = comparator.build_views()[0]["rows"]
    assert row["gains"][0] > 0 > row["gains"][1]
    assert (base["missed"], row["missed"]) == ([[WANG], []], [[], []])
    assert row["output"][0] == ["", "wang yi", " left the city"]


def test_split_at_names_with_overlap_keeps_all_text():
    names = [ReferenceName(text, "ORG", False) for text in ("New York", "York Times", "York")]
    segments = split_at_names("The New York Times.", names)
    assert "".join(segments) == "The New York Times."
    assert "".join(segments[1::2]) == "New York Times"
