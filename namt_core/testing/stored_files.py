"""Retrains a component and checks the files that it writes."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from namt_core.contracts import Trainable
from namt_core.testing.component_fixture import ComponentFixture, require, train_inputs
from namt_core.training.stage_cache import hash_file


@contextmanager
def retrain_component(
    fixture: ComponentFixture, scratch_directory: Path
) -> Iterator[ComponentFixture]:
    """Yield a fixture with a new instance, retrained and with its directory moved as in a model.

    Fails if the component writes a pickle, or modifies its files before the context exits.
    """
    data, slot, inputs = fixture.data, fixture.slot, fixture.use.trains_on
    if slot not in data.config.get_model_uses() or inputs is None:
        yield replace(fixture, data=replace(data))
        return
    output_directory, model_directory = scratch_directory / "written", scratch_directory / "moved"
    output_directory.mkdir()
    fixture.require_protocol(Trainable)
    fixture.use.create().train(train_inputs(data.config, inputs), output_directory)
    shutil.rmtree(output_directory / "training", ignore_errors=True)
    output_directory.rename(model_directory)
    hashes = _hash_files(model_directory)
    for path in hashes:
        require(not _is_pickle(path), f"{slot} wrote a pickle, {path.name}. Store arrays and text.")
    yield replace(
        fixture, data=replace(data, directories={**data.directories, slot: model_directory})
    )
    require(
        _hash_files(model_directory) == hashes, f"{slot} modified its directory after training."
    )


def _hash_files(directory: Path) -> dict[Path, str]:
    return {path: hash_file(path) for path in directory.rglob("*") if path.is_file()}


def _is_pickle(path: Path) -> bool:
    """Detect the output of pickle, joblib and torch.save, and NumPy object arrays."""
    content = path.read_bytes()
    if content.startswith(b"\x93NUMPY"):
        return b"'|O'" in content.partition(b"\n")[0]
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return any(name.endswith(".pkl") for name in archive.namelist())
    return content[:1] == b"\x80" and content[1:2] in b"\2\3\4\5" and content.endswith(b".")
