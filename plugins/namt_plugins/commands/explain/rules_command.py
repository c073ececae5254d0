"""`namt rules`."""

import json
from dataclasses import asdict
from enum import StrEnum
from itertools import groupby
from typing import Annotated

import typer

from namt_core.errors import NamtError
from namt_core.storage.model_directory import load_model
from namt_toolkit.cli_options import ModelArgument, PluginOption, SetOption
from namt_toolkit.explanation.rules import Rule, find_rules
from namt_toolkit.formats.terminal import escape_controls, format_table


class Format(StrEnum):
    """The output formats of `namt rules`."""

    TABLE = "table"
    JSONL = "jsonl"


def list_rules(
    model: ModelArgument,
    phrase: Annotated[list[str], typer.Argument(help="Source text, in any segmentation.")],
    gaps: Annotated[
        bool, typer.Option("--gaps", help="Include the rules with gaps or name slots.")
    ] = False,
    features: Annotated[
        bool, typer.Option("--features", help="Add a column for each feature of the rule table.")
    ] = False,
    limit: Annotated[int, typer.Option(min=1, help="Rules for each source side.")] = 20,
    output_format: Annotated[Format, typer.Option("--format")] = Format.TABLE,
    overrides: SetOption = None,
    plugins: PluginOption = None,
) -> None:
    """List the rules of a source phrase, in the order in which search ranks them."""
    text = " ".join(phrase)
    rules = find_rules(load_model(model, plugins or [], overrides or []), text, gaps)
    if not rules:
        hint = "Try its words one by one" + ("" if gaps else ", or add --gaps")
        raise NamtError(f"The model has no rule for {text!r}. {hint}.")
    for source, group in groupby(rules, lambda rule: rule.source):
        source_rules = list(group)
        shown = source_rules[:limit]
        if output_format == Format.JSONL:
            print(*(json.dumps(asdict(rule), ensure_ascii=False) for rule in shown), sep="\n")
            continue
        names = list(shown[0].features) if features else []
        rows = [["score", "count", "target", *names], *(_format_rule(r, names) for r in shown)]
        print(f"{escape_controls(source)}: {len(shown)} of {len(source_rules)} rules")
        print(*format_table(rows, "  ", left_columns={2}), "", sep="\n")


def _format_rule(rule: Rule, feature_names: list[str]) -> list[str]:
    score = "filtered" if rule.score is None else f"{rule.score:.2f}"
    values = [f"{rule.features[name]:.2f}" for name in feature_names]
    return [score, f"{rule.count:,.1f}", rule.target, *values]
