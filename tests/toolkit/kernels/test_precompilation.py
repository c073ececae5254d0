import time
from types import SimpleNamespace

import pytest

from namt_toolkit.executors.local import LocalExecutor
from namt_toolkit.kernels.precompilation import precompile_engine


def create_config(marker_path, needs_compilation=True, memory=8 * 10**9):
    def compile_kernels(config):
        marker_path.touch()
        time.sleep(600)

    engine = SimpleNamespace(
        needs_compilation=lambda: needs_compilation, compile_kernels=compile_kernels
    )
    use = SimpleNamespace(create=lambda: engine)
    return SimpleNamespace(require_use=lambda slot: use, memory=memory)


@pytest.mark.slow
def test_precompile_engine_with_unfinished_compilation_kills_it_on_exit(tmp_path):
    marker_path, deadline = tmp_path / "started", time.monotonic() + 60
    with precompile_engine(create_config(marker_path), LocalExecutor(2)):
        while not marker_path.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
    assert marker_path.exists()


@pytest.mark.parametrize(
    ("worker_count", "settings"),
    [(1, {}), (2, {"needs_compilation": False}), (2, {"memory": 10**9})],
)
def test_precompile_engine_without_need_or_capacity_starts_no_process(
    tmp_path, monkeypatch, worker_count, settings
):
    pools = []
    monkeypatch.setattr("namt_toolkit.kernels.precompilation.ProcessPool", pools.append)
    with precompile_engine(create_config(tmp_path, **settings), LocalExecutor(worker_count)):
        assert not pools
