"""Time and peak memory of `namt train` by stage, at the usual size and far above it. Linux only.

python benchmarks/scale.py train configs/zh-en/names.yaml WORK
python benchmarks/scale.py train configs/zh-en/names.yaml WORK --pairs 2000000
python benchmarks/scale.py train configs/zh-en/names.yaml WORK --words 100000000
python benchmarks/scale.py load WORK/model TEXT

The stage cache is WORK/cache, so a new directory trains from nothing, and an old one resumes.
Kernels are compiled into it too, unless NAMT_KERNELS is set.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import psutil
import typer
import yaml

from copies import iter_mutated_lines
from namt_core.config.loading import load_config
from namt_core.corpus import ParallelText, Text
from namt_core.lines import read_lines
from namt_core.training import build_training_data
from namt_toolkit.corpora.texts import concatenate_texts
from namt_toolkit.output_files import open_atomic
from process_monitor import ProcessMonitor

app = typer.Typer(help=__doc__, add_completion=False)


def write_lines(path: Path, lines: Iterable[str]) -> str:
    if not path.exists():
        with open_atomic(path) as file:
            file.writelines(f"{line}\n" for line in lines)
    return str(path.resolve())


def generate_pairs(text: ParallelText, pairs: int, work: Path) -> dict[str, Any]:
    """Each corpus of sentences grows by the same factor. Lexicons stay as they are."""
    corpora, factor = {}, pairs / text.is_sentence.sum()
    for part in (part for part in text.parts if not part.lexicon):
        lines = range(part.start, part.end)
        count = round(factor * len(lines))
        corpora[part.name] = {"tsv": None, "target_first": None, "docs": None, "encoding": "utf-8"}
        for side in ("source", "target"):
            varied = iter_mutated_lines(getattr(text, side), lines, count)
            corpora[part.name][side] = write_lines(work / f"{part.name}.{count}.{side}", varied)
    return {"train": corpora}


def generate_monolingual(
    text: ParallelText, monolingual: list[Text], words: int, work: Path
) -> Any:
    """One more monolingual file, of copies of all the target language's sentences."""
    runs = [range(part.start, part.end) for part in text.parts if not part.lexicon]
    target_text = concatenate_texts([*map(text.target.slice_lines, runs), *monolingual])
    count = round(len(target_text) * words / len(target_text.words.values))
    file = write_lines(
        work / f"words.{count}", iter_mutated_lines(target_text, range(len(target_text)), count)
    )
    return {"monolingual": {"copies": {"file": file, "encoding": "utf-8"}}}


def write_scaled_config(config: Path, pairs: int, words: int, work: Path) -> Path:
    data = build_training_data(load_config(config), ["text", "monolingual"])
    changes = generate_pairs(data.text, pairs, work) if pairs else {}
    if words:
        changes |= generate_monolingual(data.text, list(data.monolingual.values()), words, work)
    content = {"extends": str(config.resolve()), "data": changes}
    (work / "config.yaml").write_text(yaml.safe_dump(content), "utf-8")
    return work / "config.yaml"


@app.command()
def train(
    config: Path,
    work: Annotated[Path, typer.Argument(help="For the text, the stages and the model.")],
    pairs: Annotated[int, typer.Option(min=0, help="Grow the corpora to so many pairs.")] = 0,
    words: Annotated[int, typer.Option(min=0, help="Add so much monolingual text.")] = 0,
    overrides: Annotated[list[str] | None, typer.Option("--set")] = None,
) -> None:
    """The larger text is made first, and that is not timed."""
    work.mkdir(parents=True, exist_ok=True)
    if pairs or words:
        config = write_scaled_config(config, pairs, words, work)
    options = [f"--set={override}" for override in overrides or []]
    arguments = ["train", config, "--out", work / "model", *options]
    ProcessMonitor(arguments, {"NAMT_CACHE": str(work / "cache")}).report_usage()


@app.command()
def load(model: Path, text: Path, lines: int = 100) -> None:
    """What `namt translate` reads of a model that is not in the system's file cache."""
    files = [path for path in model.rglob("*") if path.is_file()]
    print(f"the model: {sum(path.stat().st_size for path in files) / 1e9:.2f} GB")
    for path in files:
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    command = [sys.executable, "-m", "namt_core", "translate", str(model), "--threads", "1"]
    start, pipes = time.perf_counter(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with psutil.Popen(command, encoding="utf-8", bufsize=1, **pipes) as process:
        for number, line in enumerate(read_lines(text)[:lines], 1):
            process.stdin.write(f"{line}\n")
            if not process.stdout.readline():
                raise typer.Exit(process.wait())
            if number in (1, lines):
                memory = process.memory_info()
                print(
                    f"after line {number}: {time.perf_counter() - start:.1f} s, "
                    f"{sum(process.cpu_times()[:2]):.1f} CPU-s, "
                    f"{process.io_counters().read_bytes / 1e9:.2f} GB read from disk, "
                    f"{(memory.rss - memory.shared) / 1e9:.2f} GB own, "
                    f"{memory.rss / 1e9:.2f} GB resident"
                )


if __name__ == "__main__":
    app()
