"""The `tuning` section of a config."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from namt_core.config.fields import InputFile, Of, Use
from namt_core.errors import format_suggestion
from namt_core.plugin import Settings


class SparseTuning(Settings):
    """The tuning of sparse feature weights, by cross-validation."""

    tuner: Annotated[Use, Of("tuner")] | None = None
    """Required if a sparse feature is enabled."""
    iterations: int = Field(1, ge=1)
    """The maximum number of tuner runs."""
    folds: int = Field(4, ge=2)
    """The number of cross-validation folds. No document is split between folds."""
    min_documents: int = Field(2, ge=1)
    """A feature that discriminates hypotheses in fewer documents gets no weight."""


class AdaptiveTuning(Settings):
    """The tuning of the weights of adaptive language models."""

    method: Literal["grid", "tuner"] = "tuner"
    """Try each value in `grid`, or let the tuner set the weights of all LMs and of length."""
    grid: list[Annotated[float, Field(ge=0, lt=1)]] = Field([0, 0.1, 0.2, 0.3, 0.45], min_length=1)
    """The fractions of the total LM weight to try for an adaptive LM."""
    iterations: int = Field(3, ge=1)
    """The maximum number of tuner runs."""


class TuningConfig(Settings):
    """The tuner, its objective and its stopping criteria."""

    tuner: Annotated[Use, Of("tuner")] | None = None
    """Tunes the dense and reranker weights. Required if there is a tune set."""
    metrics: list[Annotated[Use, Of("metric")]] = Field(default_factory=list)
    """Tuning maximizes their sum. A metric for which lower is better is subtracted."""
    metric_weights: dict[str, Annotated[float, Field(gt=0)]] = Field(default_factory=dict)
    """The coefficient of each metric in that sum; 1 by default."""
    size: int = Field(100, ge=2, le=10_000)
    """The n-best list size of each pass."""
    iterations: int = Field(10, ge=1)
    """The maximum number of tuner runs."""
    patience: int = Field(2, ge=1)
    """Stop after this many consecutive passes that gain less than `min_gain`."""
    min_gain: float = Field(0.05, ge=0)
    start: Annotated[float, Field(gt=0)] | InputFile | None = None
    """The initial dense weights: one number for all, or another model's weights.json."""
    frozen: list[str] = Field(default_factory=list)
    """Dense features that keep their initial weights."""
    seed: int = Field(1, ge=0)
    sparse: SparseTuning = Field(default_factory=SparseTuning)
    adaptive: AdaptiveTuning = Field(default_factory=AdaptiveTuning)

    @model_validator(mode="after")
    def _validate_metric_weights(self) -> Self:
        names = [use.name for use in self.metrics]
        for name in self.metric_weights:
            if name not in names:
                raise ValueError(
                    f"'{name}' has a weight but is not in metrics. {format_suggestion(name, names)}"
                )
        return self
