"""Every feature through the command line, Python and HTTP, on one line and on many.

python benchmarks/interfaces.py MODEL $NAMT_DATA/zh-en/test $NAMT_DATA/zh-en/wmt22/news

A set is SET.zh, SET.en and perhaps SET.docs, with the model's language codes. Times are CPU
time on one thread. The command line's include starting and loading. One line through Python or
HTTP is the median of 21 different lines, and HTTP counts the server's time alone.
"""

import http.client
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import typer

from interface_features import FEATURES, Feature, Text, read_sets
from namt_core import Translator
from namt_core.storage.model_directory import load_model
from server import start_server

SINGLE_LINES = 21
REQUEST_LINES = 20
Timings = tuple[float, float]
"""Seconds for one line, and lines a second for many."""


def time_command(model: Path, feature: Feature, text: Text) -> float:
    with TemporaryDirectory() as directory:
        files = text.write(Path(directory)) | {"MODEL": model}
        words = [str(files.get(word, word)) for word in feature.command.split()]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run = subprocess.run([sys.executable, "-m", "namt_core", *words], capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if run.returncode:
        sys.exit(run.stderr.decode())
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure_cli(model: Path, feature: Feature, text: Text) -> Timings:
    # The first run may compile kernels.
    latency = min(time_command(model, feature, text.slice_lines(0, 1)) for _ in range(2))
    return latency, len(text.source) / time_command(model, feature, text)


def measure_warm_calls(
    work: Callable[[Text], Any], clock: Callable[[], float], text: Text
) -> Timings:
    def time_call(part: Text) -> float:
        start = clock()
        work(part)
        return clock() - start

    latency = statistics.median(
        time_call(text.slice_lines(index, index + 1)) for index in range(SINGLE_LINES)
    )
    rest = text.slice_lines(SINGLE_LINES, len(text.source))
    return latency, len(rest.source) / time_call(rest)


def measure_python(model: Path, feature: Feature, text: Text) -> Timings | None:
    if not (call := feature.python):
        return None
    translator = Translator.load(model)
    return measure_warm_calls(lambda part: call(translator, part), time.process_time, text)


def measure_http(model: Path, feature: Feature, text: Text) -> Timings | None:
    if not (request := feature.http):
        return None
    with (
        start_server(model, 1) as (port, server),
        closing(http.client.HTTPConnection("127.0.0.1", port)) as connection,
    ):

        def send_requests(batch: Text) -> None:
            for start in range(0, len(batch.source), REQUEST_LINES):
                path, body = request(batch.slice_lines(start, start + REQUEST_LINES))
                headers = {"Content-Type": "application/json"}
                connection.request("POST", path, json.dumps(body), headers)
                response = connection.getresponse()
                if (content := response.read()) and response.status != 200:
                    sys.exit(content.decode())

        # Linux's id for the CPU clock of another process. psutil's has steps of 10 ms.
        clock = ~server.pid << 3 | 2
        return measure_warm_calls(send_requests, lambda: time.clock_gettime(clock), text)


def report_first_load(model: Path) -> None:
    """An empty cache has not seen the model, as if it had just been copied."""
    size = sum(path.stat().st_size for path in model.rglob("*"))
    with TemporaryDirectory() as cache, patch.dict(os.environ, NAMT_CACHE=cache):
        for which in ("first", "second"):
            start = time.process_time()
            load_model(model)
            print(
                f"Checking {size / 1e9:.1f} GB, {which} load: {time.process_time() - start:.2f} s"
            )


def main(model: Path, sets: list[Path], only: list[str] | None = None, lines: int = 10**9) -> None:
    loaded = load_model(model)
    text = read_sets(sets, loaded, lines)
    report_first_load(model)
    print("\nEach cell has the time for one line, and then the lines a second for all.\n")
    print("| Feature | Lines | Command line | Python | HTTP |\n|---|---|---|---|---|")
    for name, feature in FEATURES.items():
        if (only and name not in only) or not feature.is_applicable(loaded.config):
            continue
        feature_text = feature.prepare(text, model)
        feature_text = feature_text.slice_lines(
            0, len(feature_text.source) // feature.subsample_factor
        )
        cells = [name, f"{len(feature_text.source):,}"]
        for measure, unit in ((measure_cli, "s"), (measure_python, "ms"), (measure_http, "ms")):
            latency, throughput = measure(model, feature, feature_text) or (None, None)
            scale = 1000 if unit == "ms" else 1
            cells.append(f"{latency * scale:.1f} {unit}; {throughput:,.0f}/s" if throughput else "")
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    typer.run(main)
