"""Cluster failures and their error messages."""

import os
import signal
import socket
import sys
import time
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

from namt_core import Component, hookimpl
from namt_core.errors import NamtError
from namt_core.executor import open_executor
from namt_core.registry import load_installed_registry
from namt_core.training.stage_cache import Stage, StageCache
from namt_plugins.executors.dask import client as dask_client
from namt_toolkit.executors import serialization
from support.dask_cluster import DaskCluster
from support.polling import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def executor(cluster):
    with open_executor("dask", cluster.address) as executor:
        yield executor


@pytest.fixture
def get_train_error(run_namt, tiny_config, tmp_path):
    def get_train_error(*options):
        outcome = run_namt("train", tiny_config, "--out", tmp_path / "model", *options)
        assert outcome.status == 1
        return outcome.err

    return get_train_error


def test_executor_and_scheduler_options_require_each_other(get_train_error):
    assert "Add --scheduler" in get_train_error("--executor", "dask")
    assert "Add --executor dask" in get_train_error("--scheduler", "tcp://127.0.0.1:8786")
    assert "Did you mean 'dask'" in get_train_error("--executor", "Dask")


def test_missing_dask_extra_reports_install_command(get_train_error, monkeypatch):
    monkeypatch.delitem(sys.modules, "namt_plugins.executors.dask.executor", raising=False)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install ".[dask]"' in get_train_error("--executor", "dask", "--scheduler", "unused")


@pytest.mark.parametrize("scheme", ["tcp", "tls", "http"])
def test_unreachable_scheduler_reports_address(get_train_error, monkeypatch, scheme):
    monkeypatch.setattr(dask_client, "CONNECT_TIMEOUT_SECONDS", 0.2)
    with socket.socket() as unused_socket:
        unused_socket.bind(("127.0.0.1", 0))
        address = f"{scheme}://127.0.0.1:{unused_socket.getsockname()[1]}"
        message = get_train_error("--executor", "dask", "--scheduler", address)
    assert f"Cannot connect to a Dask scheduler at {address}" in message


def test_scheduler_without_workers_or_disconnected_raises(get_train_error, tmp_path, monkeypatch):
    monkeypatch.setattr(dask_client, "FIRST_WORKER_TIMEOUT_SECONDS", 0.2)
    monkeypatch.setattr(dask_client, "CONNECT_TIMEOUT_SECONDS", 2)
    with closing(DaskCluster(tmp_path)) as empty_cluster:
        assert f"Start some with 'dask worker {empty_cluster.address}'" in get_train_error(
            *empty_cluster.options
        )
        monkeypatch.setattr(dask_client.SchedulerConnection, "check_workers", lambda *_: None)

        def iter_shards():
            yield 1
            empty_cluster.client.close()
            empty_cluster.scheduler.kill()

        with (
            pytest.raises(NamtError, match="scheduler disconnected"),
            open_executor("dask", empty_cluster.address) as executor,
        ):
            list(executor.map(abs, iter_shards(), "Waiting"))


def test_worker_with_other_version_raises(cluster, executor, get_train_error, monkeypatch):
    monkeypatch.setattr(dask_client, "__version__", "99")
    assert "lacks this run's namt 99 (it has " in get_train_error(*cluster.options)
    with pytest.raises(NamtError, match="Install the same namt"):  # A worker that joins later.
        list(executor.map(abs, [1], "Working"))


def test_worker_without_shared_files_raises(executor, tmp_path):
    with pytest.raises(NamtError, match=r"cannot write to .*unshared\. Set NAMT_CACHE"):
        executor.connection.check_workers(tmp_path / "unshared")
    with pytest.raises(NamtError, match=r"failed on .*corpus: .* at the same paths"):
        list(executor.map(os.stat, [tmp_path / "corpus"], "Reading"))


def test_worker_without_plugin_raises(executor, monkeypatch):
    class Plugin:
        @hookimpl
        def namt_components(self):
            return [Component("feature", "mine", "only_here:Feature")]

    registry = load_installed_registry().load_local_plugins([])
    registry.add_plugin(Plugin(), "only_here", "only-here 1.0")
    monkeypatch.setattr(serialization, "load_installed_registry", lambda: registry)
    with pytest.raises(NamtError, match=r"'mine' is missing.* Install only-here 1\.0 for every"):
        list(executor.map(repr, [registry.get("feature", "mine")], "Working"))


def test_stage_propagates_shard_errors(executor, tmp_path):
    def raise_error(error):
        raise error

    def create_stage(error):
        return Stage(
            "work", 1, lambda context: list(context.executor.map(raise_error, [error], "Failing"))
        )

    with pytest.raises(NamtError, match=r"^Stage failed\. \(From a worker on [^()]+\)$"):
        StageCache(tmp_path).run(create_stage(NamtError("Stage failed.")), executor)
    with pytest.raises(KeyError) as error_info:
        StageCache(tmp_path).run(create_stage(KeyError("bug")), executor)
    assert "in raise_error" in error_info.value.__notes__[0]


def test_map_bounds_pending_shards_and_results(executor, tmp_path):
    consumed = []
    shards = (consumed.append(number) or number for number in range(30))
    for result in replace(executor, scratch_root=tmp_path).map(abs, shards, "Working"):
        assert len(consumed) - result <= 8
        assert len(list(tmp_path.glob("*/*.results"))) <= 8
    assert not list(tmp_path.iterdir())


def test_sigint_cancels_stages_and_shards(cluster, executor, tmp_path):
    client_pid = os.getpid()

    def process_shard(shard):
        (tmp_path / f"shard{shard}").touch()
        if shard == 3:
            os.kill(client_pid, signal.SIGINT)
        time.sleep(0.05)

    def create_stage(shards):
        return Stage(
            "work",
            shards[0],
            lambda context: list(context.executor.map(process_shard, shards, "Working")),
        )

    stage_cache, stages = (
        StageCache(tmp_path),
        {"a": create_stage(range(1000)), "b": create_stage(range(1000, 2000))},
    )
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            stage_cache.run_all(stages, executor)
    finally:
        signal.signal(signal.SIGINT, previous_handler)
    wait_until(cluster.is_idle)
    assert len(list(tmp_path.glob("shard*"))) < 1000
    assert not any(map(stage_cache.has_stage, stages.values()))


def test_map_reruns_shards_of_killed_worker(cluster, executor, tmp_path):
    def compute_square(number):
        if number == 5 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    assert list(executor.map(compute_square, range(20), "Squaring")) == [n**2 for n in range(20)]
    assert len(cluster.list_live_workers()) == 1


def test_cluster_listens_only_on_loopback(cluster):
    for process in (cluster.scheduler, *cluster.workers):
        sockets = psutil.Process(process.pid).net_connections()
        assert {connection.laddr.ip for connection in sockets} == {"127.0.0.1"}
