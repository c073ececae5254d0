"""Models stored by released versions."""

import tarfile
from pathlib import Path

RELEASED_DIRECTORY = Path(__file__).parents[1] / "integration" / "released"


def extract_released_model(name, directory):
    """Extract the archive `name` into `directory`, and return the model's path."""
    with tarfile.open(RELEASED_DIRECTORY / f"{name}.tar.xz") as archive:
        archive.extractall(directory, filter="data")
    return directory / "model"
