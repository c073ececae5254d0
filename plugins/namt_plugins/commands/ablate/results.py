"""The results of an experiment. `results.json` is `Results`, field for field."""

from dataclasses import dataclass, field
from typing import Any

from namt_plugins.commands.ablate.claims import Verdict

SIGNIFICANCE = 0.05
POOLED = "all sets"
"""The title of the concatenated test sets. It is no valid name of a test set."""


@dataclass(frozen=True)
class Gain:
    """A row's score minus its parent's, with a 95% interval over test units and tuning seeds."""

    difference: float
    low: float
    high: float
    p_value: float
    """By stratified approximate randomization (Clark et al. 2011)."""

    @property
    def significant(self) -> bool:
        """Whether `p_value` is below `SIGNIFICANCE` and the interval excludes 0."""
        return self.p_value < SIGNIFICANCE and not self.low <= 0 <= self.high


@dataclass(frozen=True)
class Score:
    """One metric's score of a row on a test set, averaged over tuning seeds."""

    mean: float
    low: float
    high: float
    """With `low`, the 95% interval of the mean over test units and tuning seeds."""
    by_seed: list[float]
    spread: float | None
    """The standard deviation over seeds, if there are several."""
    gain: Gain | None


@dataclass(frozen=True)
class Change:
    """A setting that differs from the parent's. None means that the setting is absent."""

    key: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class StageTime:
    """The duration of one stage."""

    name: str
    key: str
    seconds: float
    """Duration when the stage ran. For a cached stage, that was in an earlier run."""
    cached: bool


@dataclass
class RowResult:
    """The provenance and scores of one row, or its error."""

    name: str
    parent: str | None
    seeds: list[int] = field(default_factory=list)
    """The seeds that have finished."""
    config: dict[str, Any] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)
    components: dict[str, str] = field(default_factory=dict)
    """The package and version of each component."""
    data_hashes: dict[str, str] = field(default_factory=dict)
    scores: dict[str, dict[str, Score]] = field(default_factory=dict)
    """By test set, then by metric."""
    stages: list[StageTime] = field(default_factory=list)
    weights: dict[str, dict[str, float]] = field(default_factory=dict)
    """The first seed's largest weights by magnitude, by group: dense, sparse, rerank."""
    error: str | None = None


@dataclass(frozen=True)
class ClaimResult:
    """The evidence on one claim, from all test sets together."""

    statement: str
    row: str
    against: str
    metric: str
    reported: float | None
    verdict: Verdict = "not run"
    gain: Gain | None = None
    seed_count: int = 0


@dataclass(frozen=True)
class Results:
    """The results of all finished rows."""

    experiment: str
    versions: dict[str, str]
    higher_is_better: dict[str, bool]
    """By metric, in the order of the columns."""
    signatures: dict[str, dict[str, str]]
    """By test set, then by metric. With several sets, the last is `POOLED`."""
    rows: list[RowResult]
    claims: list[ClaimResult] = field(default_factory=list)
