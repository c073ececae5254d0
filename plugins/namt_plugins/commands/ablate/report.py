"""Writing an experiment's tables and its HTML report."""

import json
from base64 import b64encode
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from namt_plugins.commands.ablate import tables
from namt_plugins.commands.ablate.colors import get_gain_color
from namt_plugins.commands.ablate.results import Results
from namt_toolkit.output_files import open_atomic

FILES = ("results.json", "results.csv", "results.md", "results.tex", "report.html")


def write_result_files(results: Results, browser: list[dict[str, Any]], directory: Path) -> None:
    """Write each of `FILES`. `browser` is the sentence browser's data per test set."""
    contents = (
        json.dumps(asdict(results), indent=1, ensure_ascii=False) + "\n",
        tables.format_csv(results),
        tables.format_markdown(results),
        tables.format_latex(results),
        render_html(results, browser),
    )
    for name, content in zip(FILES, contents, strict=True):
        with open_atomic(directory / name) as file:
            file.write(content)


def format_yaml(config: dict[str, Any]) -> str:
    """Format a resolved config as YAML."""
    return yaml.safe_dump(config, allow_unicode=True, sort_keys=False, default_flow_style=None)


def render_html(results: Results, browser: list[dict[str, Any]]) -> str:
    """Render the self-contained HTML report."""
    environment = Environment(
        loader=PackageLoader("namt_plugins.commands.ablate"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters["yaml"] = format_yaml
    return environment.get_template("report.html").render(
        results=results,
        browser=browser,
        plots=_render_plots(results),
        times=_collect_stage_times(results),
        claims=tables.build_claim_cells(results),
        legend=tables.LEGEND,
        format_score=tables.format_score,
        format_gain=tables.format_gain,
        get_gain_color=get_gain_color,
    )


def can_plot() -> bool:
    """Return whether matplotlib is installed. Without it, the report omits its plots."""
    return find_spec("matplotlib") is not None


def _render_plots(results: Results) -> dict[str, str]:
    """Return base64-encoded SVG plots by test set."""
    if not can_plot():
        return {}
    from namt_plugins.commands.ablate.plot import render_gain_plot

    plots = {name: render_gain_plot(results, name) for name in results.signatures}
    return {name: b64encode(svg.encode()).decode() for name, svg in plots.items() if svg}


def _collect_stage_times(results: Results) -> dict[str, dict[str, tuple[float, bool]]]:
    """Return by stage and row the seconds summed over seeds, and whether all were cached."""
    times: dict[str, dict[str, tuple[float, bool]]] = {}
    for row in results.rows:
        for stage in row.stages:
            seconds, cached = times.setdefault(stage.name, {}).get(row.name, (0.0, True))
            times[stage.name][row.name] = seconds + stage.seconds, cached and stage.cached
    # Sort translation and scoring last, even after stages that only later rows have.
    return dict(
        sorted(times.items(), key=lambda item: item[0].startswith(("translate.", "score.")))
    )
