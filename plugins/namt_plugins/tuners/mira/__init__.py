"""Batch k-best MIRA (Cherry and Foster 2012)."""

from pydantic import Field

from namt_core.plugin import Component, Settings, hookimpl


class MiraSettings(Settings):
    """Settings of the `mira` tuner."""

    epochs: int = Field(20, ge=1)
    """Number of passes over the sentences."""
    max_update: float = Field(0.001, gt=0)
    """MIRA's C: the maximum step size of one sentence's update."""


@hookimpl
def namt_components() -> list[Component]:
    """Register the `mira` tuner."""
    summary = "Large-margin updates from hope and fear hypotheses, for dense or sparse features"
    return [
        Component("tuner", "mira", "namt_plugins.tuners.mira.tuner:Mira", summary, MiraSettings)
    ]
