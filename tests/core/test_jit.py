import os
import subprocess
import sys
from importlib import import_module

import pytest

from namt_core.kernel_key import compute_kernel_key

CALLEE = """
from namt_core.jit import inline

@inline
def get_value():
    return {}
"""
CALLER = """
from namt_core.jit import kernel
from callee_module import get_value

@kernel
def call_callee():
    return get_value()
"""
PROGRAM = """
from caller_module import call_callee
print(call_callee(), sum(call_callee.stats.cache_hits.values()))
"""


@pytest.fixture
def install(tmp_path):
    """A file stands where Numba would make its directories, since root may write anywhere."""
    directory = tmp_path / "install"
    directory.mkdir()
    (directory / "callee_module.py").write_text(CALLEE.format(1))
    (directory / "caller_module.py").write_text(CALLER)
    (directory / "__pycache__").touch()
    return directory


def run_program(install, kernels, program=PROGRAM):
    blocked = str(install / "__pycache__")
    variables = {"NAMT_KERNELS": str(kernels), "HOME": blocked, "XDG_CACHE_HOME": blocked}
    command = [sys.executable, "-c", program]
    env = os.environ | variables
    return subprocess.run(command, cwd=install, env=env, capture_output=True, text=True, check=True)


@pytest.mark.slow
def test_kernel_in_read_only_install_recompiles_only_after_callee_edit(install, tmp_path):
    kernels = tmp_path / "kernels"
    assert [run_program(install, kernels).stdout for _ in range(2)] == ["1 0\n", "1 1\n"]
    (install / "callee_module.py").write_text(CALLEE.format(22))
    assert run_program(install, kernels).stdout == "22 0\n"


@pytest.mark.slow
def test_kernel_from_disk_cache_imports_no_compiler(install, tmp_path):
    (install / "callee_module.py").write_text(
        "import numpy as np" + CALLEE.format("np.argmax(np.arange(2))").replace("inline", "kernel")
    )
    program = f"{PROGRAM}import sys; print('numba.np.linalg' in sys.modules)"
    outputs = [run_program(install, tmp_path / "kernels", program).stdout for _ in range(2)]
    assert outputs == ["1 0\nTrue\n", "1 1\nFalse\n"]


@pytest.mark.slow
def test_kernel_without_writable_directory_still_runs(install):
    result = run_program(install, install / "__pycache__" / "kernels")
    assert result.stdout == "1 0\n"
    assert result.stderr.count("Set NAMT_KERNELS") == 1


@pytest.mark.parametrize(
    ("statement", "expression"),
    [
        ("from library.callee import get_value", "get_value()"),
        ("from .callee import get_value", "get_value()"),
        ("from library import get_value as alias", "alias()"),
        ("from . import callee", "callee.get_value()"),
        ("import library.callee", "library.callee.get_value()"),
        ("from library.constants import *", "VALUE"),
        ("from library import constants", "constants.VALUE"),
    ],
)
def test_kernel_key_after_dependency_edit_changes(tmp_path, monkeypatch, statement, expression):
    keys = []
    for index, value in enumerate([1, 1, 2]):
        package = tmp_path / str(index) / "library"
        package.mkdir(parents=True)
        header = "from namt_core.jit import inline, kernel\n"
        (package / "__init__.py").write_text("from .callee import get_value\n")
        (package / "constants.py").write_text(f"VALUE = {value}\n")
        (package / "callee.py").write_text(f"{header}@inline\ndef get_value(): return {value}\n")
        # The import follows the kernel, so the callee is undefined when the decorator runs.
        caller = f"{header}@kernel\ndef call(): return {expression}\n{statement}\n"
        (package / "caller.py").write_text(caller)
        monkeypatch.syspath_prepend(package.parent)
        keys.append(compute_kernel_key(import_module("library.caller").call))
        for name in [name for name in sys.modules if name.partition(".")[0] == "library"]:
            del sys.modules[name]
    assert keys[0] == keys[1] != keys[2]
