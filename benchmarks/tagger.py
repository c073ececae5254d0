"""F1 on exact span and type, and speed, of a config's tagger on annotated files.

usage: python benchmarks/tagger.py CONFIG LABELS... [--side target] [--set KEY=VALUE]
"""

import time
from pathlib import Path
from typing import Annotated

import typer

from namt_core.config.loading import load_config
from namt_core.text import NAME_TYPES, LanguageSide
from namt_core.training import build_training_data
from namt_toolkit.cli_options import SetOption
from namt_toolkit.names.annotations import compute_name_f1, read_annotations


def main(
    config: Path,
    labels: list[Path],
    side: Annotated[LanguageSide, typer.Option()] = "source",
    overrides: SetOption = None,
) -> None:
    tagger = build_training_data(load_config(config, overrides or []), ["tagger"]).tagger
    assert tagger is not None, "The config has no tagger."
    tagger.tag(["Warm up."], side)
    print("file", "F1", *NAME_TYPES, "lines per CPU-second", sep="\t")
    for path in labels:
        rows = read_annotations(path)
        started = time.process_time()
        predicted = tagger.tag([row.text for row in rows], side)
        speed = len(rows) / (time.process_time() - started)
        groups = [NAME_TYPES, *([name_type] for name_type in NAME_TYPES)]
        scores = [f"{compute_name_f1(rows, predicted, types):.1f}" for types in groups]
        print(path.name, *scores, f"{speed:.0f}", sep="\t")


if __name__ == "__main__":
    typer.run(main)
