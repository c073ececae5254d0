"""Local worker processes, and stages that run concurrently in them."""

import logging
import os
import time

import numpy as np
import psutil
import pytest

from namt_core.errors import NamtError
from namt_core.progress import log
from namt_core.training.stage_cache import Stage, StageCache
from namt_toolkit.executors.local import LocalExecutor
from namt_toolkit.executors.serialization import read_serialized, write_serialized
from support.polling import wait_until


def test_read_serialized_maps_large_arrays_copy_on_write(tmp_path):
    records = np.zeros(10_000, np.dtype([("a", np.int8), ("b", np.int64)], align=True))
    records["b"] = np.arange(len(records))
    write_serialized(
        [np.ones(70_001, np.uint8), records, records["b"][::2]], tmp_path / "serialized"
    )
    _, mapped, strided = read_serialized(tmp_path / "serialized", mapped=True)
    assert mapped.dtype.isalignedstruct and mapped.flags.aligned and not mapped.flags.owndata
    assert strided.tolist() == list(range(0, 10_000, 2))
    mapped["b"] = 0
    assert np.array_equal(read_serialized(tmp_path / "serialized")[1], records)


@pytest.mark.slow
def test_map_preserves_order_and_forwards_logs_and_errors(caplog):
    def process_shard(number):
        if number == 6:
            raise NamtError("Six")
        log.info("Shard %d", number)
        return number, os.getpid()

    results = LocalExecutor(2).map(process_shard, iter(range(99)), "Working")
    with caplog.at_level(logging.INFO, "namt"):
        numbers, pids = zip(*(next(results) for _ in range(6)), strict=True)
    assert numbers == tuple(range(6))
    assert caplog.messages == [f"Shard {number}" for number in numbers]
    assert os.getpid() not in pids
    with pytest.raises(NamtError, match="Six"):
        next(results)


@pytest.mark.slow
def test_run_all_runs_independent_stages_concurrently(tmp_path):
    def create_barrier_stage(name, other_name):
        def build_stage(context):
            (tmp_path / name).touch()
            deadline = time.monotonic() + 120
            while not (tmp_path / other_name).exists():
                assert time.monotonic() < deadline
                time.sleep(0.05)
            (context.output_directory / "name").write_text(name)

        return Stage(name, name, build_stage)

    def join_names(context):
        names = [(directory / "name").read_text() for directory in context.inputs.values()]
        (context.output_directory / "name").write_text("".join(names))

    last = Stage(
        "both",
        1,
        join_names,
        {"a": create_barrier_stage("a", "b"), "b": create_barrier_stage("b", "a")},
    )
    directories = StageCache(tmp_path / "stages").run_all(
        {"both": last}, LocalExecutor(2), max_concurrent_stages=2
    )
    assert (directories["both"] / "name").read_text() == "ab"


@pytest.mark.slow
def test_run_all_failing_stage_kills_concurrent_stage(tmp_path):
    def sleep_until_killed(context):
        (tmp_path / "new").write_text(str(os.getpid()))
        (tmp_path / "new").rename(tmp_path / "pid")
        time.sleep(600)

    def raise_error(context):
        while not (tmp_path / "pid").exists():
            time.sleep(0.05)
        raise NamtError("Stage failed.")

    stages = {"a": Stage("a", 1, sleep_until_killed), "b": Stage("b", 2, raise_error)}
    with pytest.raises(NamtError, match="Stage failed"):
        StageCache(tmp_path / "stages").run_all(stages, LocalExecutor(2), max_concurrent_stages=2)
    wait_until(lambda: not psutil.pid_exists(int((tmp_path / "pid").read_text())))
