"""Every command that writes a file leaves the previous file intact when a fault stops it."""

import signal
import subprocess
import sys

import psutil
import pytest

from conftest import TOY_DATA
from support.fault_injection import INTERRUPTED, KILLED, Fault, open_runner
from support.named_system import NAME_MEMORY_OVERRIDES

pytestmark = pytest.mark.slow

COMMANDS = [
    "translate MODEL -i ZH -o OUT",
    "check MODEL --source ZH --translation EN -o OUT --format html",
    "check MODEL --source ZH --translation EN --fix OUT",
    "names tag MODEL -i ZH -o OUT",
    "names translate MODEL --type PER -i ZH -o OUT",
    "names extract MODEL --source ZH -o OUT",
    "rerank MODEL --source ZH --nbest LIST -o OUT",
    "align --source ZH --target EN -o OUT --threads 1",
    "align --source ZH --target EN --no-links --tokens OUT --threads 1",
    "export MODEL --moses OUT",
    "tune MODEL --source ZH --ref EN --out OUT --threads 1",
]


@pytest.fixture(scope="module")
def run():
    with open_runner() as run:
        yield run


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", COMMANDS)
def test_command_fault_preserves_previous_output(run, train_tiny, tmp_path, command):
    directory, cache = tmp_path / "results", tmp_path / "cache"
    directory.mkdir()
    (tmp_path / "list").write_text("".join(f"{n} ||| A text. ||| f= 0 ||| 0\n" for n in range(10)))
    files = {"ZH": TOY_DATA / "test.zh", "EN": TOY_DATA / "test.en", "LIST": tmp_path / "list"}
    files |= {"MODEL": train_tiny(*NAME_MEMORY_OVERRIDES), "OUT": directory / "out"}
    arguments = [files.get(word, word) for word in command.split()]
    reference_run = run(arguments, directory, cache)
    assert reference_run.status == 0, reference_run.stderr
    previous_files, last_index = read_files(directory), len(reference_run.changes) - 1

    for fault, status in [
        (Fault("full", "", 0, 10), 1),
        (Fault("ctrl-c", "", last_index // 2), INTERRUPTED),
        (Fault("ctrl-c", "", last_index), INTERRUPTED),
    ]:
        result = run(arguments, directory, cache, fault)
        assert result.status == status, result.stderr
        assert status == INTERRUPTED or "free space" in result.stderr
        assert read_files(directory) == previous_files
    assert run(arguments, directory, cache, Fault("kill", "", 0, 100)).status == KILLED
    assert previous_files.items() <= read_files(directory).items()


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_translate_waiting_for_input_exits_on_signal(tiny_model, tmp_path, signal_number):
    (tmp_path / "out").write_text("earlier")
    command = [sys.executable, "-m", "namt_core", "translate", tiny_model, "-o", tmp_path / "out"]
    with subprocess.Popen(
        [*command, "--threads", "2"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        # Exceeds the pipe buffer, so the write returns only once the command is reading.
        child.stdin.write((b" " * 999 + b"\n") * 200)
        child.stdin.flush()
        child.send_signal(signal_number)
        assert child.wait(60) > 0
        assert b"Traceback" not in child.stderr.read()
    assert read_files(tmp_path) == {tmp_path / "out": b"earlier"}


BUSY_WORKERS = """
import os
from namt_toolkit.executors.local import LocalExecutor

def work(shard):
    os.write(1, b"busy\\n")
    return sum(range(10**14))  # It holds the GIL, as the aligner's library does.

list(LocalExecutor(2).map(work, [1, 2], "Working"))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can kill a worker in native code.")
def test_workers_exit_when_parent_is_killed():
    with subprocess.Popen([sys.executable, "-c", BUSY_WORKERS], stdout=subprocess.PIPE) as parent:
        assert [parent.stdout.readline() for _ in range(2)] == [b"busy\n"] * 2
        workers = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
        try:
            parent.communicate(timeout=30)  # Returns when every process has closed the pipe.
        except subprocess.TimeoutExpired:
            for worker in workers:
                worker.kill()
            raise
