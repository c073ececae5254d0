"""Fixtures for all tests: a toy Chinese-English system, and the command line."""

import io
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from namt_core.files import get_kernel_directory

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
TOY_DATA = ROOT / "plugins" / "namt_plugins" / "commands" / "demo" / "data"

TINY_CONFIG = f"""\
source: {{language: zh, tokenizer: chinese}}
target: {{language: en, tokenizer: latin, writer: truecase}}
data:
  train:
    toy:
      source: {TOY_DATA / "train.zh"}
      target: {TOY_DATA / "train.en"}
      docs: {TOY_DATA / "train.docs"}
  tune:
    source: {TOY_DATA / "tune.zh"}
    references: [{TOY_DATA / "tune.en"}]
aligner: thot
decoder: hiero
language_models:
  main: {{use: ngram, order: 3}}
proposers: [chinese_numbers]
tuning: {{tuner: mert, metrics: [bleu], iterations: 2, size: 20}}
"""


@pytest.fixture(scope="session", autouse=True)
def _isolate_cache(tmp_path_factory):
    """Give each test run an empty stage cache, and keep the compiled kernels."""
    os.environ.setdefault("NAMT_KERNELS", str(get_kernel_directory()))
    os.environ["NAMT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


class CommandResult(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run_namt(capsys, monkeypatch):
    """`run_namt("translate", model, stdin="...")` runs a command in this process."""
    from namt_core.cli import run

    def run_namt(*arguments, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), "utf-8"))
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return CommandResult(status, *capsys.readouterr())

    return run_namt


@pytest.fixture(scope="session")
def tiny_config(tmp_path_factory):
    """The path of a YAML config on the demo's corpus. Others may `extends` it."""
    path = tmp_path_factory.mktemp("tiny") / "tiny.yaml"
    path.write_text(TINY_CONFIG, "utf-8")
    return path


@pytest.fixture(scope="session")
def train_tiny(tiny_config, tmp_path_factory):
    """`train_tiny("decoder=phrase", ...)` trains with those overrides and gives the directory."""
    from namt_core.config.loading import load_config
    from namt_core.storage.model_directory import save_model
    from namt_core.training import train
    from namt_toolkit.executors.local import LocalExecutor

    directories = {}

    def train_tiny(*overrides):
        if overrides not in directories:
            directory = tmp_path_factory.mktemp("model") / "model"
            save_model(
                train(load_config(tiny_config, overrides), executor=LocalExecutor(1)), directory
            )
            directories[overrides] = directory
        return directories[overrides]

    return train_tiny


@pytest.fixture(scope="session")
def tiny_model(train_tiny):
    """The directory of the tuned toy model. Do not change it."""
    return train_tiny()


@pytest.fixture(scope="session")
def tiny_translator(tiny_model):
    from namt_core import Translator

    return Translator.load(tiny_model)
