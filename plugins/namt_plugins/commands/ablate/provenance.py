"""Provenance for reproducing a result: configs, data hashes and versions."""

import platform
from importlib.metadata import version
from pathlib import Path

from namt_core.config.fields import Use
from namt_core.registry import load_installed_registry
from namt_core.training.stage_cache import hash_file
from namt_plugins.commands.ablate.config_diff import iter_config_changes
from namt_plugins.commands.ablate.experiment import Experiment, Row
from namt_plugins.commands.ablate.results import RowResult

LIBRARIES = ("namt", "numpy", "numba", "sacrebleu", "sil-thot")


def get_versions() -> dict[str, str]:
    """Return the versions of Python and of the libraries that affect results."""
    return {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}


def create_row_result(experiment: Experiment, row: Row) -> RowResult:
    """Return a `RowResult` with the fields that are known before the row runs."""
    config = row.config.model_dump(mode="json")
    changes = []
    if row.parent:
        parent = experiment.rows[row.parent].config.model_dump(mode="json")
        changes = list(iter_config_changes(parent, config))
    return RowResult(row.name, row.parent, [], config, changes, _describe_components(row))


def hash_data_files(experiment: Experiment, row: Row) -> dict[str, str]:
    """Return the SHA-256 of each input file by path. Downloads URL inputs, so it can fail."""
    hashes: dict[str, str] = {}

    def record_hash(path: Path) -> str:
        return hashes.setdefault(str(path), f"sha256:{hash_file(path)}")

    # Dumping visits every file, in any component's settings.
    for settings in (row.config, *experiment.tests.values()):
        settings.model_dump(mode="json", context={"fingerprint": record_hash})
    return hashes


def _describe_components(row: Row) -> dict[str, str]:
    config = row.config
    registry = load_installed_registry().load_local_plugins(map(Path, config.plugins))
    uses: list[Use | None] = [*config.get_all_uses().values(), config.tuning.tuner]
    uses += [config.tuning.sparse.tuner, *config.tuning.metrics]
    registrations = [registry.get_registration(use.component.kind, use.name) for use in uses if use]
    return {
        f"{component.kind} {component.name}": f"{package}, version {component.version}"
        for component, _, package in registrations
    }
