"""Times of the command line: help, start-up, raw text in to text out, and 100-best lists.

python benchmarks/translation.py MODEL $NAMT_DATA/zh-en/test.zh
"""

import os
import subprocess
from pathlib import Path

import numpy as np
import typer
from numpy.typing import NDArray

from namt_core.lines import read_lines
from namt_core.storage.model_directory import load_model


def read_clocks() -> NDArray:
    """Return the wall-clock seconds, and the CPU seconds of finished child processes."""
    times = os.times()
    return np.array([times.elapsed, times.children_user + times.children_system])


def time_command(*command: object, lines: list[str], runs: int) -> NDArray:
    """Return the minimum wall-clock seconds and the minimum CPU seconds of `runs` runs."""
    text, times = "".join(f"{line}\n" for line in lines).encode(), []
    for _ in range(runs):
        start = read_clocks()
        subprocess.run(list(map(str, command)), input=text, capture_output=True, check=True)
        times.append(read_clocks() - start)
    return np.min(times, axis=0)


def format_times(seconds: NDArray) -> str:
    return f"{seconds[0]:.2f} s, {seconds[1]:.2f} CPU-s"


def main(model: Path, source: Path, lines: int = 1000, runs: int = 2, namt: str = "namt") -> None:
    """`namt` is the executable to time, such as that of another release."""
    text, tokenizer = read_lines(source)[:lines], load_model(model).source_tokenizer
    word_count = sum(len(tokenizer.tokenize(line)) for line in text[1:])
    print(f"namt --help: {format_times(time_command(namt, '--help', lines=[], runs=5))}")
    translate = namt, "translate", model
    time_command(*translate, "--nbest", 2, lines=text[:20], runs=1)  # Compiles the kernels.
    start_up = time_command(*translate, lines=text[:1], runs=3)
    print(f"start to first translation: {format_times(start_up)}")

    def time_translation(*options: object) -> NDArray:
        return time_command(*translate, *options, lines=text, runs=runs) - start_up

    seconds_by_threads = {threads: time_translation("--threads", threads) for threads in (1, 2)}
    for threads, seconds in seconds_by_threads.items():
        speed = f"{word_count / seconds[0]:,.0f} words a second"
        print(f"{threads} threads: {format_times(seconds)} after start-up, {speed}")
    seconds = time_translation("--threads", 1, "--nbest", 100)
    ratio = seconds[1] / seconds_by_threads[1][1]
    print(f"100-best: {format_times(seconds)}, {ratio:.2f} times the CPU time of 1-best")


if __name__ == "__main__":
    typer.run(main)
