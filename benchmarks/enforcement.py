"""Compares the ways of putting names into the `transformer` engine, on lines that name a person.

usage: python benchmarks/enforcement.py MODEL SET [METHOD...]

SET.zh, SET.en, SET.refB.en, SET.docs and SET.names.tsv make up an evaluation set. A method is
`none`, `repair` (of that output, as by `namt check --fix`), or a value of `engine.terms`, such as
`hints,constraints`.
"""

import time
from functools import cache
from pathlib import Path

import typer
from sacrebleu import BLEU

from namt_core import Translator
from namt_core.lines import read_lines
from namt_core.storage.model_directory import load_model
from namt_plugins.checkers.names import CheckSettings
from namt_plugins.checkers.names.checker import NameChecker
from namt_toolkit.corpora.evaluation_sets import read_reference_names
from namt_toolkit.names.findings import apply_repairs
from namt_toolkit.names.matching import locate_name


def main(model: Path, stem: Path, methods: list[str], every: int = 1) -> None:
    """Print BLEU, name accuracy and CPU time for each method, on every `every`th such line."""
    columns = [read_lines(Path(f"{stem}.{end}")) for end in ("zh", "docs", "en", "refB.en")]
    names = read_reference_names(Path(f"{stem}.names.tsv"), len(columns[0]))
    indices = [i for i, row in enumerate(names) if any(name.type == "PER" for name in row)][::every]
    source, docs, *references = ([column[i] for i in indices] for column in columns)

    @cache
    def translate_lines(method: str) -> list[str]:
        if method == "repair":
            checker, output = NameChecker(CheckSettings()), translate_lines("none")
            checker.load(Path(), load_model(model))
            return apply_repairs(output, checker.check(source, output, docs))
        without_names = ["names=null", "proposers=[chinese_numbers]"]
        overrides = without_names if method == "none" else [f"engine.terms=[{method}]"]
        return Translator.load(model, overrides=overrides).translate(source, docs=docs)

    print(f"{len(source)} lines\nmethod\tBLEU\tnames\tPER\tCPU seconds")
    for method in methods:
        start_time = time.process_time()
        output = translate_lines(method)
        seconds = time.process_time() - start_time
        mentions = [
            (name.type, bool(locate_name(name.text, line)))
            for index, line in zip(indices, output, strict=True)
            for name in names[index]
        ]
        people = [is_found for name_type, is_found in mentions if name_type == "PER"]
        accuracy = sum(is_found for _, is_found in mentions) / len(mentions)
        bleu = BLEU(lowercase=True).corpus_score(output, references).score
        scores = f"{bleu:.2f}\t{100 * accuracy:.1f}\t{100 * sum(people) / len(people):.1f}"
        print(f"{method}\t{scores}\t{seconds:.0f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
