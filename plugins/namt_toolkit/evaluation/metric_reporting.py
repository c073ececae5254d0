"""Optional protocols of a `Metric` that score reports use."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from numpy.typing import NDArray

from namt_core.config.fields import Use
from namt_core.contracts import Metric
from namt_core.corpus import Reference
from namt_core.metrics import create_metric


@runtime_checkable
class ReferenceFreeMetric(Protocol):
    """A metric that accepts an empty `Reference.texts` if `needs_references` is false."""

    needs_references: bool


@runtime_checkable
class HasSignature(Protocol):
    """A metric with its own reproducibility signature, as in sacrebleu."""

    def signature(self, references: int) -> str:
        """Return the signature, where `references` is the number of references per line."""


@runtime_checkable
class HasDetails(Protocol):
    """A metric that reports the components of its score."""

    def details(self, totals: NDArray) -> dict[str, float]:
        """Return named values, such as the length ratio, for the summed statistics `totals`."""


def get_signature(use: Use, references: Sequence[Reference]) -> str:
    """Return the metric's own signature, or one built from its settings and version."""
    reference_count = max(len(reference.texts) for reference in references)
    if isinstance(metric := create_metric(use, references), HasSignature):
        return metric.signature(reference_count)
    fields = {
        "nrefs": reference_count,
        **use.settings.model_dump(),
        "version": use.component.version,
    }
    return "|".join(f"{key}:{value}" for key, value in fields.items())


def get_details(metric: Metric, totals: NDArray) -> dict[str, float]:
    """Return `metric.details(totals)`, or `{}` if the metric does not implement `HasDetails`."""
    return metric.details(totals) if isinstance(metric, HasDetails) else {}
