"""Tuning as ranking (Hopkins and May 2011), with a linear SVM or by ridge regression."""

from pydantic import Field

from namt_core.plugin import Component, Settings, hookimpl


class ProSettings(Settings):
    """Settings of the `pro` tuner."""

    draws: int = Field(200, ge=1)
    """Number of hypothesis pairs sampled per sentence."""
    pairs: int = Field(100, ge=1)
    """Number of sampled pairs to retain: those with the largest metric difference."""
    cost: float = Field(0.03, gt=0)
    """The SVM's C, summed over one sentence's pairs. Lower values regularize more."""
    keep: int = Field(5000, ge=1)
    """Maximum feature count. The weakest half is dropped and the SVM refitted until it is met."""


class RidgeSettings(Settings):
    """Settings of the `ridge` tuner."""

    penalty: float = Field(10.0, gt=0)
    """The L2 penalty, as a number of sentences in which each feature has no effect."""


@hookimpl
def namt_components() -> list[Component]:
    """Register the `pro` and `ridge` tuners."""
    return [
        Component(
            "tuner",
            "pro",
            "namt_plugins.tuners.pro.tuner:Pro",
            "Pairwise ranking with a linear SVM, for dense or sparse features",
            ProSettings,
        ),
        Component(
            "tuner",
            "ridge",
            "namt_plugins.tuners.pro.ridge:Ridge",
            "Ridge regression on all pairs of hypotheses, for dense or sparse features",
            RidgeSettings,
        ),
    ]
