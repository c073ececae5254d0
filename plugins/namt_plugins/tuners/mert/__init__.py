"""Minimum error rate training (Och 2003)."""

from pydantic import Field

from namt_core.plugin import Component, Settings, hookimpl


class MertSettings(Settings):
    """Settings of the `mert` tuner."""

    restarts: int = Field(8, ge=1)
    """Number of searches to average. All but the first start at a random point."""
    sample: float = Field(0.5, gt=0, le=1)
    """Fraction of the sentences sampled for each search. Below 1, the average overfits less."""
    random_directions: int = Field(10, ge=0)
    """Number of random directions per sweep, in addition to the coordinate axes."""
    sweeps: int = Field(3, ge=1)
    """Maximum number of sweeps over the directions in each search."""
    max_step: float = Field(0.6, gt=0)
    """Maximum weight change per iteration, as the change in a typical hypothesis's score."""


@hookimpl
def namt_components() -> list[Component]:
    """Register the `mert` tuner."""
    summary = "Exact line searches on the metric, for up to a few dozen features"
    return [
        Component("tuner", "mert", "namt_plugins.tuners.mert.tuner:Mert", summary, MertSettings)
    ]
