"""What one model's extra components cost in speed, such as sparse features and an adapted LM.

python benchmarks/compare_models.py PLAIN RICH $NAMT_DATA/zh-en/tune.zh $NAMT_DATA/zh-en/tune.docs
"""

import time
from pathlib import Path

import typer

from namt_core import Translator
from namt_core.lines import read_lines


def measure_cpu_seconds(model: Path, text: list[str], docs: list[str]) -> float:
    """The model is reloaded, since rules are scored on first use. Rerankers are left out."""
    translator = Translator.load(model, overrides=["rerankers=[]"])
    translator.translate(text[-1:])
    start_time = time.process_time()
    translator.translate(text, docs=docs, threads=1)
    return time.process_time() - start_time


def main(
    plain: Path, rich: Path, source: Path, docs: Path, lines: int = 300, rounds: int = 3
) -> None:
    """The models run alternately, and the fastest round of each counts."""
    text, ids = read_lines(source)[:lines], read_lines(docs)[:lines]
    times = [
        [measure_cpu_seconds(model, text, ids) for model in (plain, rich)] for _ in range(rounds)
    ]
    before, after = map(min, zip(*times, strict=True))
    print(f"{plain}: {before:.2f} CPU-s\n{rich}: {after:.2f} CPU-s")
    print(f"Speed lost: {1 - before / after:.0%}. Ratio of CPU times: {after / before:.2f}")


if __name__ == "__main__":
    typer.run(main)
