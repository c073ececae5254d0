"""The server under load beside batch translation: throughput, failures, latency and memory.

python benchmarks/server.py MODEL $NAMT_DATA/zh-en/tune.zh
"""

import http.client
import json
import math
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

import psutil
import typer

from namt_core import Translator
from namt_core.lines import read_lines


class Response(NamedTuple):
    is_correct: bool
    characters: int
    seconds: float


def time_batch(model: Path, lines: list[str], threads: int) -> tuple[list[str], float]:
    """The translations, and characters a second on a second pass, when caches are warm."""
    translator = Translator.load(model)
    translator.translate(lines, threads=threads)
    start = time.perf_counter()
    texts = translator.translate(lines, threads=threads)
    return texts, sum(map(len, lines)) / (time.perf_counter() - start)


@contextmanager
def start_server(model: Path, threads: int) -> Iterator[tuple[int, psutil.Process]]:
    namt = [sys.executable, "-c", "from namt_core.cli import main; main()"]
    command = [*namt, "serve", str(model), "--port", "0", "--threads", str(threads)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            for log_line in server.stderr:
                if address := re.search(r"Serving on .*:(\d+)/", log_line):
                    yield int(address[1]), psutil.Process(server.pid)
                    return
                print(log_line, end="", file=sys.stderr)
            sys.exit("The server did not start.")
        finally:
            server.terminate()


def run_client(
    port: int,
    pairs: list[tuple[str, str]],
    request_indices: Iterator[int],
    deadline: float = math.inf,
) -> list[Response]:
    """One line a request, on one connection, each as soon as the last is answered."""
    responses = []
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        for request_index in request_indices:
            if (start := time.perf_counter()) > deadline:
                break
            line, expected = pairs[request_index % len(pairs)]
            body = json.dumps({"q": line, "source": "auto", "target": "en"})
            connection.request("POST", "/translate", body, {"Content-Type": "application/json"})
            text = json.load(connection.getresponse()).get("translatedText")
            responses.append(Response(text == expected, len(line), time.perf_counter() - start))
    return responses


def main(model: Path, source: Path, clients: int = 32, seconds: int = 60, threads: int = 2) -> None:
    lines = read_lines(source)
    texts, batch_speed = time_batch(model, lines, threads)
    pairs, request_indices, memory = list(zip(lines, texts, strict=True)), count(), []
    with start_server(model, threads) as (port, server), ThreadPoolExecutor(clients) as pool:
        # As for batch, a first pass fills the caches and pages the model in.
        list(
            pool.map(
                lambda client_index: run_client(
                    port, pairs, iter(range(client_index, len(pairs), clients))
                ),
                range(clients),
            )
        )
        start = time.perf_counter()
        jobs = [
            pool.submit(run_client, port, pairs, request_indices, start + seconds)
            for _ in range(clients)
        ]
        for _ in range(6):
            time.sleep(seconds / 6)
            memory.append(round(server.memory_info().rss / 2**20))
        responses = [response for job in jobs for response in job.result()]
        speed = sum(response.characters for response in responses) / (time.perf_counter() - start)
    failed = sum(not response.is_correct for response in responses)
    print(f"batch: {batch_speed:,.0f} characters a second on {threads} threads")
    print(f"server: {speed:,.0f} characters a second, {speed / batch_speed:.0%} of batch")
    print(f"requests: {len(responses):,} from {clients} clients; {failed} failed or differed")
    print(f"median latency: {statistics.median(response.seconds for response in responses):.2f} s")
    print(f"resident MB after each sixth of the run: {memory}")


if __name__ == "__main__":
    typer.run(main)
