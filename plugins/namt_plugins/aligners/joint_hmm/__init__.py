"""Word alignment with two HMMs that are trained to agree."""

from pydantic import Field

from namt_core.plugin import Component, Settings, hookimpl


class JointHmmSettings(Settings):
    """Settings of the `joint_hmm` aligner."""

    model1_iterations: int = Field(3, ge=1)
    """Passes with IBM Model 1, which initialize the counts."""
    hmm_iterations: int = Field(4, ge=1)
    """Passes with the HMMs. In a large corpus, only the last two read the long pairs."""
    source_prefix: int = Field(5, ge=0)
    """Truncate source words to this many letters, so that inflected forms share counts."""
    target_prefix: int = Field(5, ge=0)
    """The same for target words. 0 disables truncation."""
    threshold: float = Field(0.45, ge=0.05, lt=1)
    """The minimum posterior probability of a link, averaged over the two directions."""
    grow_threshold: float = Field(0.5, gt=0, le=1)
    """The minimum posterior, in one direction, for an unlinked word to join a neighbor's link."""


@hookimpl
def namt_components() -> list[Component]:
    """Register the `joint_hmm` aligner."""
    return [
        Component(
            "aligner",
            "joint_hmm",
            "namt_plugins.aligners.joint_hmm.aligner:JointHmmAligner",
            "HMMs of both directions, trained by agreement, with back-off to subwords",
            JointHmmSettings,
            trains_on=("text",),
        )
    ]
