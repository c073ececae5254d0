"""Loads an experiment file into rows with validated configs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from namt_core.config.data import EvaluationConfig
from namt_core.config.fields import Use
from namt_core.config.loading import read_tree, validate_config, validate_settings
from namt_core.config.schema import Config
from namt_core.config.yaml_tree import Tree, apply_override, read_yaml
from namt_core.errors import NamtError, format_suggestion
from namt_core.registry import load_installed_registry
from namt_core.storage.model_directory import list_changed_slots
from namt_core.text import NAME_TYPES
from namt_plugins.commands.ablate.claims import resolve_claim
from namt_plugins.commands.ablate.config_edits import (
    apply_row_edits,
    expand_row,
    get_source_location,
    set_values,
)
from namt_plugins.commands.ablate.schema import (
    ClaimSettings,
    ExperimentSettings,
    MetricSettings,
    RowSettings,
)
from namt_toolkit.stage_sharing.config_reduction import remove_late_components

BASE_ROW = "base"
DEFAULT_METRICS = {"BLEU": "bleu", "chrF": "chrf"}
NAME_METRICS = {"Name BLEU": "name_bleu"} | {
    f"{group} names": {"use": "name_accuracy", "group": group}
    for group in ("all", *NAME_TYPES, "rare")
}


@dataclass(frozen=True)
class Row:
    """One system of an experiment."""

    name: str
    parent: str | None
    """Name of the row that this row is compared with."""
    config: Config
    seeds: list[int]
    training_config: Config | None = None
    """For a row of a `sweep`, `config` without the swept values. It is trained and tuned."""
    start_config: Config | None = None
    """With `warm_start`, the system whose tuned dense weights this row starts from."""

    def get_seeded_config(self, seed: int) -> Config:
        """Return the config to train, with `tuning.seed` set to `seed`."""
        return update_tuning(self.training_config or self.config, seed=seed)


def update_tuning(config: Config, **changes: object) -> Config:
    """Return `config` with `changes` applied to its `tuning` section."""
    return config.model_copy(update={"tuning": config.tuning.model_copy(update=changes)})


class _RowTrees(NamedTuple):
    parent: str | None
    tree: Tree
    root: Tree
    """The base or the `config` that `tree` derives from."""
    seeds: list[int] | None
    unswept: Tree | None
    """For a row of a `sweep`, `tree` without the swept values."""


@dataclass(frozen=True)
class Experiment:
    """The rows, test sets and metrics of an experiment."""

    name: str
    base: Config
    tests: dict[str, EvaluationConfig]
    metrics: dict[str, Use]
    rows: dict[str, Row]
    """Rows by name. A parent precedes its children."""
    claims: dict[str, ClaimSettings]
    """Claims by statement, each with `against` and `metric` set."""

    def select_rows(self, names: Sequence[str]) -> "Experiment":
        """Return the experiment restricted to the rows `names` and their parents."""
        for name in names:
            if name not in self.rows:
                raise NamtError(f"There is no row '{name}'. {format_suggestion(name, self.rows)}")
        selected = {*names, *(self.rows[name].parent for name in names)}
        return self.remove_rows([name for name in self.rows if name not in selected])

    def remove_rows(self, names: Sequence[str]) -> "Experiment":
        """Return the experiment without the rows `names`. Their children have no parent."""
        selected = self.rows.keys() - names
        rows = {
            name: row if row.parent in selected else replace(row, parent=None)
            for name, row in self.rows.items()
            if name in selected
        }
        return replace(self, rows=rows)


def load_experiment(path: Path, overrides: Sequence[str] = ()) -> Experiment:
    """Load and validate an experiment.

    `overrides` have the syntax of `--set` and apply to every row, after the row's own edits.
    """
    tree = read_yaml(path)
    if isinstance(tree.get("rows"), dict):
        tree["rows"] = {name: row or {} for name, row in tree["rows"].items()}
    settings = validate_settings(ExperimentSettings, tree, str(path))
    base_tree = set_values(read_tree(settings.base.path), settings.set)
    base = _build_config(base_tree, overrides, settings.base)
    if not (tests := settings.test or base.data.test):
        raise NamtError(f"{path}: there is no test set. Add one under test, or in data.test.")
    context = {"registry": load_installed_registry().load_local_plugins(map(Path, base.plugins))}
    name_metrics = NAME_METRICS if all(test.names for test in tests.values()) else {}
    metric_tree = {"metrics": settings.metrics or DEFAULT_METRICS | name_metrics}
    metrics = validate_settings(MetricSettings, metric_tree, str(path), context)

    def build_row_config(row_tree: Tree) -> Config:
        return _exclude_test_sets(_build_config(row_tree, overrides, str(path)), tests)

    rows = {}
    for name, trees in _build_row_trees(settings, base_tree, path).items():
        try:
            rows[name] = _build_row(name, trees, settings, build_row_config)
        except NamtError as error:
            raise NamtError(f"In the row '{name}': {error}") from None
    parents = {name: row.parent for name, row in rows.items()}
    claims = {
        statement: resolve_claim(claim, parents, list(metrics.metrics))
        for statement, claim in settings.claims.items()
    }
    return Experiment(path.stem, base, dict(tests), metrics.metrics, rows, claims)


def _build_row(
    name: str, trees: _RowTrees, settings: ExperimentSettings, build: Callable[[Tree], Config]
) -> Row:
    config, start = build(trees.tree), None
    training = build(trees.unswept) if trees.unswept else None
    if training:
        slots = list_changed_slots(training, config)
        if slots := slots or ["tuning"] * (config.tuning != training.tuning):
            raise NamtError(f"sweep changes how '{slots[0]}' is trained. Use grid.")
    if settings.warm_start and config.data.tune and (root := build(trees.root)).data.tune:
        start = remove_late_components(root)
        config = _continue_tuning(config, start, settings.warm_start)
        training = training and _continue_tuning(training, start, settings.warm_start)
    seeds = trees.seeds or settings.seeds or [config.tuning.seed]
    return Row(name, trees.parent, config, seeds, training, start)


def _continue_tuning(config: Config, start: Config, iterations: int) -> Config:
    """Remove the initial `weights` that `start` has tuned, which would override its result."""
    weights = {name: w for name, w in config.weights.items() if start.weights.get(name) != w}
    return update_tuning(config, iterations=iterations).model_copy(update={"weights": weights})


def _build_config(tree: Tree, overrides: Sequence[str], origin: str) -> Config:
    for override in overrides:
        tree = apply_override(tree, override)
    return validate_config(tree, origin)


def _add_base_row(rows: dict[str, RowSettings], path: Path) -> tuple[str, dict[str, RowSettings]]:
    """Return the title of the base row, and all rows in execution order."""
    for name, row in rows.items():
        if row.model_fields_set <= {"seeds", "against"}:
            return name, rows if row.against else {name: row} | rows
    if BASE_ROW in rows:
        raise NamtError(f"{path}: the row '{BASE_ROW}' changes the base. Give it another title.")
    return BASE_ROW, {BASE_ROW: RowSettings.model_validate({})} | rows


def _build_row_trees(settings: ExperimentSettings, base: Tree, path: Path) -> dict[str, _RowTrees]:
    """Return each row's parent, config trees and seeds."""
    base_name, row_settings = _add_base_row(settings.rows, path)
    rows: dict[str, _RowTrees] = {}
    for name, row in row_settings.items():
        for referenced in filter(None, (row.from_row, row.against)):
            if referenced not in rows:
                hint = format_suggestion(referenced, rows)
                raise NamtError(
                    f"{get_source_location(referenced)}: no row above is called "
                    f"'{referenced}'. {hint}"
                )
        parent = row.against or row.from_row or (base_name if base_name in rows else None)
        start, root = rows[row.from_row][1:3] if row.from_row else (base, base)
        if row.config:
            start = root = set_values(read_tree(row.config.path), settings.set)
        edited = apply_row_edits(start, row)
        for title, tree in expand_row(edited, name, row):
            if title in rows:
                raise NamtError(f"{path}: two rows are called '{title}'. Rename or remove one.")
            rows[title] = _RowTrees(
                parent and str(parent), tree, root, row.seeds, edited if row.sweep else None
            )
    return rows


def _exclude_test_sets(config: Config, tests: Mapping[str, EvaluationConfig]) -> Config:
    """Add `tests` to `data.test` to exclude them from training.

    A set that is already excluded is not added again, so that no stage key changes.
    """

    def get_identity(spec: EvaluationConfig) -> object:
        return spec.source, spec.references, spec.sacrebleu

    excluded = [
        get_identity(spec) for spec in (config.data.tune, *config.data.test.values()) if spec
    ]
    additional = {
        f"experiment-{name}": spec
        for name, spec in tests.items()
        if get_identity(spec) not in excluded
    }
    data = config.data.model_copy(update={"test": config.data.test | additional})
    return config.model_copy(update={"data": data})
