"""The manifest, which lists a model's files, and the integrity checks based on it."""

import json
import zlib
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PureWindowsPath
from typing import Any

from namt_core.errors import NamtError
from namt_core.file_guard import register_input
from namt_core.files import get_cache_directory

MODEL_FORMAT_VERSION = 2
MANIFEST_FILE = "namt-model.json"
_CORRUPTION_HINT = "Copy the model again from its source, or train it again."
_ALWAYS_VERIFY_BYTES = 1 << 20
"""Smaller files are checksummed on every load: that is fast, and users tend to edit them."""

FileRecords = dict[str, tuple[int, int]]
"""The size in bytes and the CRC-32 of each file, by relative POSIX path."""


def compute_manifest_checksum(manifest: dict[str, Any]) -> int:
    """Return the CRC-32 of the manifest's config and file list."""
    return zlib.crc32(json.dumps([manifest["config"], manifest["files"]]).encode())


def read_manifest(directory: Path) -> dict[str, Any]:
    """Return a model's manifest. Raise `NamtError` if it is missing, corrupt or too new."""
    path = register_input(directory / MANIFEST_FILE)
    if not path.is_file():
        raise NamtError(f"{directory} is not a namt model. Use the --out of 'namt train'.")
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        if manifest["format"] > MODEL_FORMAT_VERSION:
            raise NamtError(
                f"{directory} has model format {manifest['format']}, and this namt reads up to "
                f"{MODEL_FORMAT_VERSION}. Upgrade namt."
            )
        manifest["files"] = {name: (size, crc) for name, (size, crc) in manifest["files"].items()}
        manifest["config"] = dict(manifest["config"])
        # Parse as a Windows path, in which both slashes are separators.
        for name in map(PureWindowsPath, manifest["files"]):
            if name.anchor or ".." in name.parts:
                raise ValueError("it lists a file outside the model")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise NamtError(f"{path} is corrupt ({error!r}). {_CORRUPTION_HINT}") from error
    if manifest.get("checksum") != compute_manifest_checksum(manifest):
        raise NamtError(f"{path} was modified. To change a setting, use --set. {_CORRUPTION_HINT}")
    return manifest


def list_files(directory: Path) -> FileRecords:
    """Return the size and checksum of each file, and mark the files as verified."""
    paths = sorted(path for path in directory.rglob("*") if path.is_file())
    files = {
        path.relative_to(directory).as_posix(): (path.stat().st_size, _compute_file_checksum(path))
        for path in paths
    }
    _create_marker(_get_marker_path(directory, files))
    return files


def verify_files(directory: Path, files: FileRecords) -> None:
    """Raise `NamtError` unless the files match `files`. Kernels do no bounds checks on them.

    Large files are checksummed once, and again only after a file is modified or copied.
    """
    for name, (size, _) in files.items():
        path = register_input(directory / name)
        if not path.is_file() or path.stat().st_size != size:
            raise NamtError(f"{path} is missing or has the wrong size. {_CORRUPTION_HINT}")
    marker_path = _get_marker_path(directory, files)
    is_verified = marker_path.exists()
    for name, (size, checksum) in files.items():
        needs_checksum = size < _ALWAYS_VERIFY_BYTES or not is_verified
        if needs_checksum and _compute_file_checksum(directory / name) != checksum:
            raise NamtError(f"{directory / name} was modified after training. {_CORRUPTION_HINT}")
    if not is_verified:
        _create_marker(marker_path)


def _compute_file_checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _get_marker_path(directory: Path, files: FileRecords) -> Path:
    """Return a path that changes on any write to the files, since ctime cannot be reset."""
    identity = []
    for name, (_, checksum) in files.items():
        status = (directory / name).stat()
        identity.append((name, checksum, status.st_ino, status.st_mtime_ns, status.st_ctime_ns))
    return get_cache_directory() / "verified" / sha256(repr(identity).encode()).hexdigest()


def _create_marker(marker_path: Path) -> None:
    with suppress(OSError):  # The cache may be read-only.
        marker_path.parent.mkdir(parents=True, exist_ok=True)
        marker_path.touch()
