"""The schema of an experiment's YAML file."""

from math import prod
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, InstanceOf, model_validator

from namt_core.config.data import EvaluationConfig, Label
from namt_core.config.fields import InputFile, Of, Use
from namt_core.plugin import Settings

MAX_GRID_ROWS = 1000


def _validate_title(title: str) -> str:
    if not title.strip() or len(title.splitlines()) > 1:
        raise ValueError("a title must be a single non-empty line")
    return title


def _deduplicate_seeds(seeds: list[int]) -> list[int]:
    return list(dict.fromkeys(seeds))


Key = InstanceOf[str]
"""A string that retains its YAML source location, so that errors can report the line."""
Title = Annotated[str, AfterValidator(_validate_title)]
Seeds = Annotated[
    list[Annotated[int, Field(ge=0)]], Field(min_length=1), AfterValidator(_deduplicate_seeds)
]


class RowSettings(Settings):
    """One entry of `rows`. Edits apply in the order remove, add, set."""

    from_row: Key | None = Field(None, alias="from")
    """An earlier row to start from and compare with. By default, the base."""
    config: InputFile | None = None
    """A config to start from instead."""
    against: Key | None = None
    """An earlier row to compare with instead."""
    remove: list[Key] = Field(default_factory=list)
    add: dict[Key, Any] = Field(default_factory=dict)
    set: dict[Key, Any] = Field(default_factory=dict)
    grid: dict[Key, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    """Values to try by key: a row for each combination."""
    sweep: dict[Key, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    """As `grid`, but the values only apply to translation, so all its rows share one tuning."""
    leave_one_out: Key | list[Key] | None = None
    """A row without each item of the list or mapping at this key, or each of these keys."""
    seeds: Seeds | None = None

    @model_validator(mode="after")
    def _validate_expansion(self) -> Self:
        if self.grid and self.leave_one_out:
            raise ValueError("set grid or leave_one_out, not both")
        if self.sweep and (self.grid or self.leave_one_out):
            raise ValueError("sweep excludes grid and leave_one_out. Move it to a row of its own")
        if prod(map(len, (self.grid or self.sweep).values())) > MAX_GRID_ROWS:
            raise ValueError(f"the grid has over {MAX_GRID_ROWS:,} rows. Try fewer values")
        return self


class ClaimSettings(Settings):
    """A statement about the gain of one row over another. By default, that it is above 0.

    For a metric where lower is better, the gain is the decrease.
    """

    row: Key
    against: Key | None = None
    """By default, the parent of `row`."""
    metric: Key | None = None
    """The title of a metric. By default, the first."""
    above: float | None = None
    below: float | None = None
    reported: float | None = None
    """The gain that the claim's source reports."""

    @model_validator(mode="after")
    def _validate_bounds(self) -> Self:
        if self.above is not None and self.below is not None and self.above >= self.below:
            raise ValueError("above must be less than below")
        return self


class ExperimentSettings(Settings):
    """The top level of an experiment file."""

    base: InputFile
    set: dict[Key, Any] = Field(default_factory=dict)
    """Changes to the base, and to each row's own `config`."""
    test: dict[Label, EvaluationConfig] = Field(default_factory=dict)
    """By default, the base's data.test."""
    metrics: Any = None
    """Validated as `MetricSettings` after the base's local plugins are loaded."""
    seeds: Seeds | None = None
    """Values of tuning.seed. By default, the config's own."""
    warm_start: int | None = Field(None, ge=1)
    """If set, every row starts from the tuned dense weights of the base, or of its own `config`,
    with the same seed, and gets at most this many tuning iterations."""
    rows: dict[Title, RowSettings] = Field(min_length=1)
    claims: dict[Title, ClaimSettings] = Field(default_factory=dict)


class MetricSettings(Settings):
    """The metrics of an experiment, by column title."""

    metrics: dict[Title, Annotated[Use, Of("metric")]] = Field(min_length=1)
