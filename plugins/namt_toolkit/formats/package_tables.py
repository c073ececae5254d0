"""Reader for the TSV resources that plugin packages include."""

from importlib.resources import files


def read_table(package: str, name: str) -> list[list[str]]:
    """Return the rows of the TSV resource `name` in `package`, skipping blank and # lines."""
    lines = files(package).joinpath(name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]
