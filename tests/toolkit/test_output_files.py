"""No command overwrites a file that it reads, or a file of a model."""

import io
import shutil
import sys
from pathlib import Path

import pytest
from xopen import xopen

from conftest import TOY_DATA
from namt_core import Component, NamtError, hookimpl
from namt_core.cli import run
from namt_core.file_guard import guard_files
from namt_core.lines import read_lines
from namt_core.registry import Registry
from namt_toolkit.output_files import open_atomic

COMMANDS = [
    "translate MODEL -i FILE -o OUT",
    "translate MODEL -i ZH --docs FILE -o OUT",
    "translate MODEL -i ZH --plugin FILE -o OUT",
    "rerank MODEL --source ZH --nbest FILE -o OUT",
    "names translate MODEL --type PER -i FILE -o OUT",
    "names tag MODEL -i FILE -o OUT",
    "names extract MODEL --source FILE -o OUT",
    "check MODEL --source ZH --translation FILE -o OUT",
    "check MODEL --source FILE --translation ZH --fix OUT",
    "check MODEL --source FILE --translation FILE --fix OUT",
    "align --source ZH --target FILE -o OUT",
    "align FILE -o OUT",
]


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "mine.txt").write_text("mine\n")
    return path


@pytest.mark.parametrize("link", [None, Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize("command", COMMANDS)
def test_command_output_is_input_is_rejected_before_any_work(run_namt, file, command, link):
    output = file.with_name("link") if link else file
    if link:
        link(output, file)
    files = {"MODEL": "missing-model", "FILE": file, "OUT": output, "ZH": TOY_DATA / "test.zh"}
    result = run_namt(*(files.get(word, word) for word in command.split()))
    assert (result.status, file.read_text()) == (1, "mine\n")
    assert f"would overwrite {output}" in result.err


def test_command_output_is_standard_input_is_rejected(file, monkeypatch, capsys):
    with file.open() as standard_input:
        monkeypatch.setattr(sys, "stdin", standard_input)
        assert run(["translate", "missing-model", "-o", str(file)]) == 1
    assert "would overwrite" in capsys.readouterr().err


def test_command_appending_standard_output_to_input_is_rejected(tiny_model, file, monkeypatch):
    with file.open("a") as standard_output:
        monkeypatch.setattr(sys, "stdout", standard_output)
        assert run(["translate", str(tiny_model), "-i", str(file)]) == 1
    assert file.read_text() == "mine\n"


def test_align_output_is_corpus_of_config_is_rejected(run_namt, tiny_config, file):
    result = run_namt("align", tiny_config, "--set", f"data.train.toy.docs={file}", "-o", file)
    assert "would overwrite" in result.err


def test_align_token_file_is_input_is_rejected(run_namt, tmp_path):
    (source := tmp_path / "source.tokens").write_text("A b\n")
    result = run_namt("align", "--source", source, "--target", source, "--tokens", tmp_path)
    assert ("would overwrite" in result.err, source.read_text()) == (True, "A b\n")


def test_export_input_from_previous_export_is_rejected(run_namt, tiny_model, file):
    command = ["export", tiny_model, "--moses", file.parent / "moses", "--filter"]
    assert run_namt(*command, file).status == 0
    assert "would overwrite" in run_namt(*command, file.parent / "moses" / "input.txt").err


@pytest.mark.parametrize("name", ["weights.json", "namt-model.json", "rules/rules.json"])
def test_command_output_is_file_of_any_model_is_rejected(run_namt, tiny_model, tmp_path, name):
    other_model = shutil.copytree(tiny_model, tmp_path / "other")
    result = run_namt("translate", tiny_model, "-o", other_model / name, stdin="你好")
    assert "a file of a model" in result.err
    assert (other_model / name).read_bytes() == (tiny_model / name).read_bytes()
    for _ in range(2):
        assert run_namt("translate", other_model, "-o", other_model / "out.txt").status == 0


def test_plugin_command_without_own_check_is_guarded(run_namt, file, monkeypatch):
    def copy_file(source: Path, destination: Path):
        with open_atomic(destination) as output:
            output.write(source.read_text().upper())

    class Plugin:
        @hookimpl
        def namt_components(self):
            return [Component("command", "copy", copy_file)]

    (registry := Registry()).add_plugin(Plugin(), "copy", "test")
    monkeypatch.setattr("namt_core.cli.load_installed_registry", lambda: registry)
    assert "would overwrite" in run_namt("copy", file, file).err
    assert run_namt("copy", file, file.with_name("copy")).status == 0
    assert (file.read_text(), file.with_name("copy").read_text()) == ("mine\n", "MINE\n")


def test_open_atomic_input_read_after_opening_is_rejected(file):
    with guard_files(io.StringIO()), pytest.raises(NamtError), open_atomic(file):
        read_lines(file)
    assert list(file.parent.iterdir()) == [file]


def test_open_atomic_in_place_keeps_every_backup(file):
    for text in ("first", "second"):
        with guard_files(io.StringIO()):
            read_lines(file)
            with open_atomic(file, in_place_of=file) as output:
                output.write(text)
    contents = {path.name: path.read_text() for path in file.parent.iterdir()}
    assert contents == {"mine.txt": "second", "mine.txt.bak": "mine\n", "mine.txt.bak2": "first"}


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_translate_compression_suffix_compresses_output(run_namt, tiny_model, tmp_path, suffix):
    expected = run_namt("translate", tiny_model, stdin="他访问北京。\n").out
    run_namt("translate", tiny_model, "-o", tmp_path / f"out.{suffix}", stdin="他访问北京。\n")
    with xopen(tmp_path / f"out.{suffix}", threads=0) as file:
        assert file.read() == expected != ""
