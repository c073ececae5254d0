"""`namt score`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
import yaml
from rich.console import Console
from rich.table import Table
from typer.core import TyperCommand

from namt_core import significance
from namt_core.config.fields import Of, Use
from namt_core.config.loading import validate_settings
from namt_core.corpus import Reference
from namt_core.errors import NamtError
from namt_core.metrics import create_metric, line_statistics
from namt_core.plugin import Settings
from namt_core.registry import load_installed_registry
from namt_plugins.metrics.standard.inputs import read_inputs
from namt_toolkit.cli_options import EncodingOption, PluginOption
from namt_toolkit.evaluation.metric_reporting import ReferenceFreeMetric, get_details, get_signature

_DEFAULT_METRICS = ("bleu", "chrf", "ter", "nist")
_NAME_METRIC = "name_accuracy"
_SOURCE_METRIC = "fidelity"

Result = dict[str, Any]


class Format(StrEnum):
    """Output formats of `namt score`."""

    TABLE = "table"
    JSON = "json"


class _MetricSpec(Settings):
    metric: Annotated[Use, Of("metric")]


class _MultiReferenceCommand(TyperCommand):
    """Parses B in `--ref A B` as a second reference. Typer would parse it as another system."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        expanded_args: list[str] = []
        option = ""
        for argument in args:
            if argument.startswith("-"):
                option = argument.partition("=")[0]
            elif option in ("--ref", "-r") and expanded_args[-1] != option:
                expanded_args.append(option)
            expanded_args.append(argument)
        return super().parse_args(ctx, expanded_args)


def score(
    systems: Annotated[
        list[Path],
        typer.Argument(metavar="HYP...", help="Translations. The first is the baseline."),
    ],
    ref: Annotated[
        list[Path] | None, typer.Option("--ref", "-r", help="One reference file or more.")
    ] = None,
    source: Annotated[
        Path | None, typer.Option(help="The source text. Adds the metric fidelity.")
    ] = None,
    languages: Annotated[
        str | None,
        typer.Option(metavar="SOURCE:TARGET", help="For --source. By default, from the scripts."),
    ] = None,
    metrics: Annotated[
        list[str] | None,
        typer.Option(
            "--metric", "-m", help="A name, or '{use: NAME, KEY: VALUE}'. May be repeated."
        ),
    ] = None,
    names: Annotated[
        Path | None, typer.Option(help="The names to get right: line, type, rare or common, name.")
    ] = None,
    lowercase: Annotated[bool, typer.Option("--lowercase", help="Ignore case.")] = False,
    output_format: Annotated[Format, typer.Option("--format")] = Format.TABLE,
    samples: Annotated[
        int, typer.Option(min=100, max=100_000, help="Bootstrap samples.")
    ] = significance.DEFAULT_SAMPLE_COUNT,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the bootstrap.")] = 1,
    encoding: EncodingOption = "utf-8",
    plugins: PluginOption = None,
) -> None:
    """Score translations with BLEU, chrF, TER and NIST, or with any other metrics.

    Each score has a 95% interval, and each later system is tested against the first.
    """
    if not (ref or source):
        raise NamtError("Give references with --ref FILE, or the source text with --source FILE.")
    metric_specs = metrics or [
        *_DEFAULT_METRICS * bool(ref),
        *[_NAME_METRIC] * bool(names),
        *[_SOURCE_METRIC] * bool(source),
    ]
    uses = {text: _parse_metric_spec(text, lowercase, plugins or []) for text in metric_specs}
    if not ref:
        for use in uses.values():
            _require_reference_free(use)
    outputs, references = read_inputs(systems, ref or [], source, names, languages, encoding)
    results = {
        text: _evaluate_systems(use, outputs, references, samples, seed)
        for text, use in uses.items()
    }
    report = [
        {"system": str(path), "metrics": {text: column[row] for text, column in results.items()}}
        for row, path in enumerate(systems)
    ]
    if output_format == Format.JSON:
        print(json.dumps(report, indent=1, ensure_ascii=False))
    else:
        _print_table(systems, results)


score.command_class = _MultiReferenceCommand  # type: ignore[attr-defined]


def _parse_metric_spec(text: str, lowercase: bool, plugins: list[Path]) -> Use:
    try:
        raw_value = yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise NamtError(f"--metric {text}: give a name, or '{{use: NAME, KEY: VALUE}}'.") from error
    context = {"registry": load_installed_registry().load_local_plugins(plugins)}
    use = validate_settings(_MetricSpec, {"metric": raw_value}, "--metric", context).metric
    if (
        lowercase
        and "lowercase"
        in use.component.settings.model_fields.keys() - use.settings.model_fields_set
    ):
        return Use(use.component, use.settings.model_copy(update={"lowercase": True}))
    return use


def _require_reference_free(use: Use) -> None:
    metric = use.create()
    if not isinstance(metric, ReferenceFreeMetric) or metric.needs_references:
        raise NamtError(f"The metric '{use.name}' needs references. Add --ref FILE.")


def _evaluate_systems(
    use: Use, outputs: list[list[str]], references: list[Reference], samples: int, seed: int
) -> list[Result]:
    metric = create_metric(use, references)
    statistics = [line_statistics(metric, output, references) for output in outputs]
    results: list[Result] = []
    for system_statistics in statistics:
        result: Result = significance.estimate(metric, system_statistics, samples, seed)._asdict()
        if results:
            result["change"] = significance.compare(
                metric, statistics[0], system_statistics, samples, seed
            )._asdict()
        result |= {
            "details": get_details(metric, system_statistics.sum(axis=0)),
            "signature": get_signature(use, references),
        }
        results.append(result)
    return results


def _print_table(systems: list[Path], results: dict[str, list[Result]]) -> None:
    comparison_headings = ["Change", "p"] if len(systems) > 1 else []
    table = Table(
        "Metric",
        "System",
        "Score",
        "95% interval",
        *comparison_headings,
        "",
        box=None,
        pad_edge=False,
    )
    for name, column in results.items():
        for path, result in zip(systems, column, strict=True):
            cells = [f"{result['score']:.2f}", f"{result['low']:.2f} to {result['high']:.2f}"]
            if change := result.get("change"):
                cells += [f"{change['difference']:+.2f}", f"{change['p_value']:.3f}"]
            else:
                cells += [""] * len(comparison_headings)
            notes = ", ".join(f"{label} {value:.4g}" for label, value in result["details"].items())
            table.add_row(name, str(path), *cells, notes)
    # Use a width at which no score or path is truncated.
    console = Console(markup=False, highlight=False, emoji=False, width=10_000)
    with console.capture() as capture:
        console.print(table)
    print("\n".join(line.rstrip() for line in capture.get().split("\n")))
    for name, column in results.items():
        print(f"{name}: {column[0]['signature']}")
