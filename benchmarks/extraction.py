"""Hiero rule extraction and scoring in CPU seconds, beside Moses's tools on the same sample.

python benchmarks/extraction.py configs/zh-en/baseline.yaml --moses-tools MOSES/bin
python benchmarks/extraction.py configs/zh-en/baseline.yaml --every 1 [--copies 5]
"""

import os
import resource
import subprocess
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import typer

from copies import mutate_text
from namt_core.config.loading import load_config
from namt_core.corpus import ParallelText, Text
from namt_core.ragged import Ragged
from namt_core.training import build_training_data
from namt_core.training_data import TrainingData
from namt_toolkit.alignment.lexicon_estimation import estimate_lexicon
from namt_toolkit.corpora.texts import concatenate_texts
from namt_toolkit.executors.local import LocalExecutor
from namt_toolkit.formats.escaping import escape_word

# Steps 5 and 6 of train-model.perl -hierarchical, without its compression.
MOSES_STEPS = """
extract-rules target source links extract
sort extract > extract.sorted
sort extract.inv > extract.inv.sorted
score extract.sorted lex.f2e half.f2e --Hierarchical
score extract.inv.sorted lex.e2f half.e2f --Hierarchical --Inverse
sort half.e2f > half.e2f.sorted
consolidate half.f2e half.e2f.sorted rule-table --Hierarchical
"""


def measure_cpu_seconds() -> float:
    return sum(os.times()[:4])


def append_mutated_copies(text: Text, copies: int) -> Text:
    return concatenate_texts([mutate_text(text, n) for n in range(copies)]) if copies > 1 else text


def sample_pairs(data: TrainingData, every: int, copies: int = 1) -> TrainingData:
    text, pairs = data.text, np.arange(0, len(data.text), every)
    parts = [
        part._replace(start=first - (-part.start // every), end=first - (-part.end // every))
        for first in range(0, copies * len(pairs), len(pairs))
        for part in text.parts
    ]
    source, target = (
        append_mutated_copies(s.take(pairs), copies) for s in (text.source, text.target)
    )
    links = Ragged.concatenate([data.links.take(pairs)] * copies)
    sampled_data = replace(data, executor=LocalExecutor(1))
    vars(sampled_data).update(
        text=ParallelText(source, target, np.full(len(source), -1), tuple(parts)),
        links=links,
        lexicon=estimate_lexicon(source, target, links),
        names=None,
    )
    return sampled_data


def run_namt(data: TrainingData, work_directory: Path) -> int:
    """Up to a saved table, with its index. Returns the number of rules."""
    rules = data.config.require_use("grammar").create().extract(data)
    rules.save(work_directory)
    return len(rules)


def write_for_moses(data: TrainingData, work_directory: Path) -> None:
    def write(name: str, lines: list[str]) -> None:
        (work_directory / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")

    spellings = []
    for name, side in ("source", data.text.source), ("target", data.text.target):
        spellings.append(np.array(["NULL", *map(escape_word, side.vocabulary.words[1:])], object))
        write(name, [" ".join(spellings[-1][row]) for row in side.words.rows()])
    write("links", [" ".join(f"{i}-{j}" for i, j in row) for row in data.links.rows()])
    lexicon = data.lexicon
    source, target = spellings[0][lexicon.pairs >> 32], spellings[1][lexicon.pairs & 0xFFFFFFFF]
    write("lex.f2e", list(map("{} {} {}".format, target, source, lexicon.forward)))
    write("lex.e2f", list(map("{} {} {}".format, source, target, lexicon.backward)))


def run_moses(tools: Path, work_directory: Path) -> int:
    path = os.pathsep.join([str(tools.resolve()), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "LC_ALL": "C"}
    steps = ["sh", "-ec", MOSES_STEPS]
    subprocess.run(
        steps, cwd=work_directory, env=environment, check=True, stderr=subprocess.DEVNULL
    )
    with (work_directory / "rule-table").open("rb") as table:
        return sum(1 for _ in table)


def report_speed(name: str, pairs: int, rules: int, seconds: float) -> None:
    print(f"{name}: {rules:,} rules in {seconds:.2f} CPU-s, {pairs / seconds:,.0f} pairs a second")


def main(
    config: Path,
    moses_tools: Annotated[
        Path | None, typer.Option(help="A directory with extract-rules, score and consolidate.")
    ] = None,
    every: Annotated[int, typer.Option(min=1, help="Take one training pair in so many.")] = 70,
    copies: Annotated[int, typer.Option(min=1, help="Repeat them with new words.")] = 1,
    overrides: Annotated[list[str] | None, typer.Option("--set")] = None,
) -> None:
    full_data = build_training_data(load_config(config, overrides or []), ["text", "links"])
    data = sample_pairs(full_data, every, copies)
    pairs = len(data.text)
    print(f"{pairs:,} pairs, {len(data.text.source.words.values):,} source words")
    with TemporaryDirectory() as scratch:
        work_directory = Path(scratch)
        run_namt(
            sample_pairs(full_data, max(1, len(full_data.text) // 50)), work_directory
        )  # Loads the kernels.
        start = measure_cpu_seconds()
        rules = run_namt(data, work_directory)
        namt_seconds = measure_cpu_seconds() - start
        report_speed("namt", pairs, rules, namt_seconds)
        print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")
        if moses_tools:
            write_for_moses(data, work_directory)
            start = measure_cpu_seconds()
            rules = run_moses(moses_tools, work_directory)
            moses_seconds = measure_cpu_seconds() - start
            report_speed("Moses", pairs, rules, moses_seconds)
            print(f"namt is {moses_seconds / namt_seconds:.0f} times as fast")


if __name__ == "__main__":
    typer.run(main)
