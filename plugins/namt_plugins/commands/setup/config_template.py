"""Renders the initial config for a corpus and a language pair."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Annotated, Any

import typer
import yaml
from babel.localedata import exists
from jinja2 import Environment, PackageLoader, StrictUndefined

from namt_core.config.loading import validate_config
from namt_core.config.schema import Config
from namt_core.config.yaml_tree import apply_override
from namt_core.errors import NamtError

LanguagesOption = Annotated[
    tuple[str, str] | None,
    typer.Option(
        metavar="SOURCE TARGET", help="Codes such as zh en. By default, the file extensions."
    ),
]

MIN_WORD_ORDER_PAIRS = 20_000
"""A smaller corpus gets no `word_order` feature, whose network it cannot train."""

_LANGUAGE_EXTENSION = re.compile(r"\.([a-z]{2})(?:\.(?:txt|gz|bz2|xz|zst))*$")


def infer_languages(files: Sequence[str]) -> tuple[str, str] | None:
    """Return the language codes in file names such as train.zh and train.en.gz."""
    codes = [
        match[1]
        for file in files
        if (match := _LANGUAGE_EXTENSION.search(file)) and exists(match[1])
    ]
    return (codes[0], codes[1]) if len(codes) == 2 else None


def render_config(
    languages: tuple[str, str],
    corpus: Mapping[str, str],
    tune: tuple[str, str] | None,
    encoding: str,
    names: bool = False,
    pair_count: int = 0,
) -> str:
    """Commented YAML. `corpus` has the keys of a corpus; `tune` is a source and its reference."""
    source, target = (re.split("[-_]", language)[0].lower() for language in languages)
    if names and target == "zh" and source != "en":
        raise NamtError("--names with a Chinese target needs an English source. Leave it out.")
    environment = Environment(
        loader=PackageLoader("namt_plugins.commands.setup"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["yaml"] = _format_yaml_value
    return environment.get_template("config.yaml").render(
        source=source,
        target=target,
        corpus=corpus,
        tune=tune,
        encoding=encoding,
        names=names,
        pair_count=pair_count,
        min_word_order_pairs=MIN_WORD_ORDER_PAIRS,
    )


def parse_config(config: str, overrides: Sequence[str] = ()) -> Config:
    """Validate the YAML text `config`. Relative paths start at the working directory."""
    return validate_config(
        reduce(apply_override, overrides, yaml.safe_load(config)), "The command line"
    )


def _format_yaml_value(value: Any) -> str:
    """As YAML, quoted where need be: the language `no` is not `false`."""
    serialized = yaml.safe_dump(
        [value], default_flow_style=True, allow_unicode=True, width=math.inf
    )
    return serialized.strip()[1:-1]
