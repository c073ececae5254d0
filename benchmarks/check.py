"""How well `namt check` finds faults in names, and what `--fix` does to systems' output.

usage: python benchmarks/check.py MODEL SET [SYSTEM_OUTPUT...]

SET.zh, SET.en, SET.refB.en, SET.docs and SET.names.tsv make up an evaluation set.
"""

import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
from sacrebleu import BLEU

from namt_core.lines import read_lines
from namt_core.storage.model_directory import load_model
from namt_plugins.checkers.names import CheckSettings
from namt_plugins.checkers.names.checker import NameChecker
from namt_plugins.checkers.names.job import InputFile, Job
from namt_toolkit.corpora.evaluation_sets import read_reference_names
from namt_toolkit.names.findings import Finding, apply_repairs
from namt_toolkit.names.matching import locate_name

REGROUP_PROBABILITY = 0.3
SENTENCE_END = re.compile(r"(?<=[。！？])(?![”’）])|(?<=[a-z]{3}[.!?]) (?=[A-Z])")
ROUNDS = 5
"""Faults are spread over this many copies of a reference, so that most of a document is right."""


class Fault(NamedTuple):
    index: int
    line: str


class CheckBenchmark:
    def __init__(self, model: Path, stem: Path) -> None:
        self.checker = NameChecker(CheckSettings())
        self.checker.load(Path(), load_model(model))
        self.source, self.docs, *self.references = (
            read_lines(Path(f"{stem}.{end}")) for end in ("zh", "docs", "en", "refB.en")
        )
        self.names = read_reference_names(Path(f"{stem}.names.tsv"), len(self.source), "utf-8")

    def check(self, translation: list[str]) -> list[Finding]:
        return self.checker.check(self.source, translation, self.docs)

    def match_lines(self, translation: list[str]) -> list:
        documents = self.checker.match(self.source, translation, self.docs)
        return [line for document in documents for line in document]

    def iter_faults(self, reference: list[str], kind: str, rng: random.Random) -> Iterator[Fault]:
        """One fault for each person who stands once in a line."""
        people = [[name.text for name in names if name.type == "PER"] for names in self.names]
        for index, line in enumerate(reference):
            spans = sorted(
                {detected[0] for p in people[index] if len(detected := locate_name(p, line)) == 1}
            )
            rows = zip(people, self.docs, strict=True)
            other_names = [p for row, doc in rows if doc != self.docs[index] for p in row]
            for start, end in spans:
                if kind == "deleted":
                    yield Fault(index, line[:start] + line[end:].lstrip())
                elif kind == "replaced":
                    yield Fault(index, line[:start] + rng.choice(other_names) + line[end:])
                # Adjacent spans may be two halves of one name.
                elif later := [span for span in spans if span[0] > end + 1]:
                    first, last = rng.choice(later)
                    swapped = line[first:last] + line[end:first] + line[start:end]
                    yield Fault(index, line[:start] + swapped + line[last:])

    def iter_undetected(self, reference: list[str], faults: list[Fault]) -> Iterator[Fault]:
        """A fault is noticed if its line gets a finding that the untouched line does not."""
        baseline_findings = {(f.line, f.problem, f.name, f.found) for f in self.check(reference)}
        while faults:
            chosen = {fault.index: fault for fault in faults[:: min(ROUNDS, 1 + len(faults) // 20)]}
            faults = [fault for fault in faults if chosen.get(fault.index) is not fault]
            lines = [
                chosen[line_index].line if line_index in chosen else line
                for line_index, line in enumerate(reference)
            ]
            detected = {(f.line, f.problem, f.name, f.found) for f in self.check(lines)}
            flagged = {line - 1 for line, *_ in detected - baseline_findings}
            yield from (fault for fault in chosen.values() if fault.index not in flagged)

    def find_misses(self, output: list[str]) -> list[tuple[int, str]]:
        names = (
            (line_index, name.text) for line_index, row in enumerate(self.names) for name in row
        )
        return [
            (line_index, name)
            for line_index, name in names
            if not locate_name(name, output[line_index])
        ]

    def format_scores(self, output: list[str]) -> str:
        bleu = BLEU(lowercase=True, force=True).corpus_score(output, self.references).score
        miss_rate = len(self.find_misses(output)) / sum(map(len, self.names))
        persons = [
            bool(locate_name(name.text, line))
            for names, line in zip(self.names, output, strict=True)
            for name in names
            if name.type == "PER"
        ]
        return f"{bleu:.2f}\t{100 - 100 * miss_rate:.1f}\t{100 * sum(persons) / len(persons):.1f}"

    def count_flagged_misses(self, output: list[str], findings: list[Finding]) -> tuple[int, int]:
        """A flag is about a miss if the reference renders the flagged name where the miss is."""
        reference_spans = {
            (index, match.mention.start): line.target.get_character_span(match.words)
            for index, line in enumerate(self.match_lines(self.references[0]))
            for match in line.matches
            if match.words
        }
        pairs = {
            (miss, finding)
            for miss, (index, name) in enumerate(self.find_misses(output))
            for finding in findings
            if finding.line == index + 1 and finding.source_span
            if (reference_span := reference_spans.get((index, finding.source_span[0])))
            for start, end in locate_name(name, self.references[0][index])
            if start < reference_span[1] and reference_span[0] < end
        }
        return len({miss for miss, _ in pairs}), len({finding for _, finding in pairs})


def report_references(benchmark: CheckBenchmark, seed: int) -> None:
    for number, reference in enumerate(benchmark.references, 1):
        problems = Counter(finding.problem for finding in benchmark.check(reference))
        flags = problems.total() - problems["unverified"]
        names = sum(len(line.matches) for line in benchmark.match_lines(reference))
        print(f"reference {number}, untouched: {flags} flags, {names} names, {flags / names:.1%}")
        print(f"  {dict(problems)}")
        counts = []
        for kind in ("deleted", "swapped", "replaced"):
            faults = list(benchmark.iter_faults(reference, kind, random.Random(seed)))
            counts.append(
                (len(faults) - len(list(benchmark.iter_undetected(reference, faults))), len(faults))
            )
            print(f"  {kind}: {counts[-1][0]} of {len(faults)} flagged")
        flagged, total = map(sum, zip(*counts, strict=True))
        print(f"  all: {flagged / total:.1%}")


def report_systems(benchmark: CheckBenchmark, systems: list[Path]) -> None:
    print(
        "system\tBLEU\tnames\tPER\tfixed: BLEU\tnames\tPER\t"
        "repairs\tmisses\tflagged\tflags\tof misses"
    )
    for path in systems:
        output = read_lines(path)
        findings = benchmark.check(output)
        flagged, true_flags = benchmark.count_flagged_misses(output, findings)
        scores = (
            benchmark.format_scores(output),
            benchmark.format_scores(apply_repairs(output, findings)),
        )
        repairs = sum(finding.fixable for finding in findings)
        counts = repairs, len(benchmark.find_misses(output)), flagged, len(findings), true_flags
        print(path.stem, *scores, *counts, sep="\t")


def regroup_lines(lines: list[str], documents: list[str], rng: random.Random) -> list[list[str]]:
    """Return [text, document id] rows, with lines merged and split at random within documents."""
    rows: list[list[str]] = []
    for line, document in zip(lines, documents, strict=True):
        for index, sentence in enumerate(filter(None, SENTENCE_END.split(line))):
            probability = 1 - REGROUP_PROBABILITY if index else REGROUP_PROBABILITY
            if rows and rows[-1][1] == document and rng.random() < probability:
                rows[-1][0] += (
                    sentence if sentence[0] > "~" and " " not in sentence else f" {sentence}"
                )
            else:
                rows.append([sentence, document])
    return rows


def report_alignment(benchmark: CheckBenchmark, outputs: list[list[str]], seed: int) -> None:
    """Compare the findings of regrouped texts with those of the aligned lines."""
    rng = random.Random(seed)

    def count_findings(findings: list[Finding]) -> Counter:
        return Counter((finding.problem, finding.name, finding.found) for finding in findings)

    aligned = [count_findings(benchmark.check(output)) for output in outputs]
    for regroups_source in (False, True):
        kept = added = 0
        for output, expected in zip(outputs, aligned, strict=True):
            source, docs = benchmark.source, benchmark.docs
            if regroups_source:
                source, docs = map(list, zip(*regroup_lines(source, docs, rng), strict=True))
            target = [text for text, _ in regroup_lines(output, benchmark.docs, rng)]
            job = Job(InputFile(Path("source"), source), InputFile(Path("target"), target), docs)
            actual = count_findings(benchmark.checker.check_job(job))
            kept, added = kept + (actual & expected).total(), added + (actual - expected).total()
        total = sum(expected.total() for expected in aligned)
        sides = "both sides" if regroups_source else "translation"
        print(f"regrouped {sides}: of {total}, kept {kept / total:.1%}, added {added / total:.1%}")


def main(
    model: Path,
    stem: Path,
    systems: Annotated[list[Path] | None, typer.Argument()] = None,
    seed: int = 1,
) -> None:
    benchmark = CheckBenchmark(model, stem)
    # Loading is left out, and no name of the set is remembered from it.
    benchmark.checker.check(["张三和斯米尔诺夫斯基在东河化工厂。"], ["Someone Else"])
    started = time.process_time()
    benchmark.check(benchmark.references[0])
    print(f"{len(benchmark.source) / (time.process_time() - started):.0f} lines per CPU-second")
    report_references(benchmark, seed)
    if systems:
        report_systems(benchmark, systems)
        report_alignment(benchmark, [read_lines(path) for path in systems], seed)


if __name__ == "__main__":
    typer.run(main)
