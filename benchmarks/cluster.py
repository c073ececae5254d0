"""Dask's CPU overhead, and the speed-up of two one-core workers over one. Linux only.

python benchmarks/cluster.py TRAIN.zh TRAIN.en MODEL TEXT TEXT_DOCS

It trains the config of `namt init`, without tuning, on a sample of the corpus, and translates TEXT
with MODEL. Each job runs on one local thread, on two workers and on one. Run it on idle cores.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import dask
import psutil
import typer
from distributed import Client, LocalCluster

from namt_core import Translator
from namt_core.config.schema import Config
from namt_core.executor import Executor, open_executor
from namt_core.files import get_cache_directory
from namt_core.lines import iter_lines, read_lines
from namt_core.training.planner import plan_model_stages
from namt_core.training.stage_cache import StageCache, read_stage_record
from namt_plugins.commands.setup.config_template import parse_config, render_config
from namt_toolkit.executors.local import LocalExecutor
from serial_fractions import TimingExecutor, print_estimates

WARMUP_PAIRS, WARMUP_LINES = 300, 120
DASK_SETTINGS = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.gil.enabled": False,
}
"""The settings of docs/how-to/cluster.md."""


class Measurement(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    digest: str


def list_processes() -> list[psutil.Process]:
    """The scheduler is in this process, and the workers are its children."""
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def measure_job(name: str, job: Callable[[], object]) -> Measurement:
    def get_cpu_seconds() -> float:
        return sum(sum(process.cpu_times()[:4]) for process in list_processes())

    cpu, wall = get_cpu_seconds(), time.perf_counter()
    digest = sha256(repr(job()).encode()).hexdigest()
    result = Measurement(get_cpu_seconds() - cpu, time.perf_counter() - wall, digest)
    print(f"{name}: {result.cpu_seconds:.1f} CPU-s, {result.wall_seconds:.1f} s", flush=True)
    return result


def pin_processes(client: Client, cores: list[int]) -> None:
    """Give each worker one of `cores`. The scheduler and the client share them."""
    core_by_pid = dict(zip(client.run(os.getpid).values(), cores, strict=True))
    for process in list_processes():
        allowed = [core_by_pid[process.pid]] if process.pid in core_by_pid else cores
        for thread in process.threads():
            os.sched_setaffinity(thread.id, allowed)


def write_sample_config(corpus: tuple[Path, Path], pair_count: int, directory: Path) -> Config:
    files = {side: directory / f"{pair_count}.{side}" for side in ("source", "target")}
    for path, sample_path in zip(corpus, files.values(), strict=True):
        lines = islice(iter_lines(path), pair_count)
        sample_path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    paths = {side: str(path) for side, path in files.items()}
    return parse_config(render_config(("zh", "en"), paths, None, "utf-8"))


def train_stages(config: Config, executor: Executor) -> list[object]:
    """Run every stage in an empty cache, and return the hashes of their files."""
    with TemporaryDirectory(dir=get_cache_directory()) as root:
        directories = StageCache(Path(root)).run_all(plan_model_stages(config), executor)
        return [read_stage_record(path)["files"] for path in directories.values() if path]


def prepare_translation(
    model: Path, lines: list[str], docs: list[str], executor: Executor
) -> Callable[[], object]:
    """Load the model by translating the first lines, and return a job that translates the rest."""
    translator = Translator.load(model)

    def translate_lines(span: slice) -> object:
        return list(translator.stream(lines[span], docs=docs[span], executor=executor))

    measure_job("  loading the model", partial(translate_lines, slice(WARMUP_LINES)))
    return partial(translate_lines, slice(WARMUP_LINES, None))


@contextmanager
def start_cluster(dask_defaults: bool) -> Iterator[tuple[LocalCluster, Client]]:
    with (
        dask.config.set({} if dask_defaults else DASK_SETTINGS),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit=0,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield cluster, client


def print_comparison(name: str, local: Measurement, two: Measurement, one: Measurement) -> None:
    print(
        f"{name}: CPU overhead {two.cpu_seconds / local.cpu_seconds - 1:.0%} on two workers and "
        f"{one.cpu_seconds / local.cpu_seconds - 1:.0%} on one, "
        f"speed-up {one.wall_seconds / two.wall_seconds:.2f}, "
        f"{'the same' if local.digest == two.digest == one.digest else 'DIFFERENT'} results"
    )


def main(
    train_source: Path,
    train_target: Path,
    model: Path,
    text: Path,
    docs: Path,
    pairs: int = 60_000,
    dask_defaults: bool = False,
) -> None:
    cores, lines, ids = sorted(os.sched_getaffinity(0))[:2], read_lines(text), read_lines(docs)
    training: list[Measurement] = []
    translation: list[Measurement] = []
    get_cache_directory().mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=get_cache_directory()) as directory:
        warmup_config, config = (
            write_sample_config((train_source, train_target), count, Path(directory))
            for count in (WARMUP_PAIRS, pairs)
        )

        def measure_jobs(name: str, executor: Executor) -> None:
            training.append(
                measure_job(f"Training, {name}", lambda: train_stages(config, executor))
            )
            job = prepare_translation(model, lines, ids, executor)
            translation.append(measure_job(f"Translation, {name}", job))

        warm_up = partial(train_stages, warmup_config, LocalExecutor(1))
        measure_job("  loading libraries and kernels", warm_up)
        train_stages(warmup_config, fixed_costs := TimingExecutor(1))
        measure_jobs("local", timing_executor := TimingExecutor(1))
        with start_cluster(dask_defaults) as (cluster, client):
            measure_job("  loading libraries and kernels", partial(client.run, warm_up))
            for worker_count in (2, 1):
                cluster.scale(worker_count)
                while len(client.nthreads()) != worker_count or len(cluster.workers) > worker_count:
                    time.sleep(0.1)
                pin_processes(client, cores[:worker_count])
                with open_executor("dask", cluster.scheduler_address, threads=1) as executor:
                    measure_jobs(f"{worker_count} worker(s)", executor)
        print_comparison(f"Training on {pairs:,} pairs", *training)
        print_comparison(f"Translating {len(lines) - WARMUP_LINES:,} lines", *translation)
        overhead = max(training[1].cpu_seconds / training[0].cpu_seconds, 1)
        timing_executor.subtract_fixed_costs(fixed_costs)
        print_estimates(plan_model_stages(config), timing_executor, pairs - WARMUP_PAIRS, overhead)


if __name__ == "__main__":
    typer.run(main)
