"""The claims that an experiment declares, and the verdict that an interval gives on each."""

from math import inf
from typing import Literal

from namt_core.errors import NamtError, format_suggestion
from namt_plugins.commands.ablate.config_edits import get_source_location
from namt_plugins.commands.ablate.schema import ClaimSettings

Verdict = Literal["holds", "does not hold", "cannot be resolved on this data", "not run"]


def decide_verdict(claim: ClaimSettings, low: float, high: float) -> Verdict:
    """Return the verdict for a gain whose confidence interval is from `low` to `high`."""
    upper = inf if claim.below is None else claim.below
    lower = claim.above if claim.above is not None else 0 if claim.below is None else -inf
    if lower < low and high < upper:
        return "holds"
    # An explicit bound states the size of the gain, so `reported` must not override it.
    has_bound = claim.above is not None or claim.below is not None
    excludes_reported = not has_bound and claim.reported is not None and high < claim.reported
    if high <= lower or low >= upper or excludes_reported:
        return "does not hold"
    return "cannot be resolved on this data"


def resolve_claim(
    claim: ClaimSettings, parents: dict[str, str | None], metrics: list[str]
) -> ClaimSettings:
    """Validate the titles in `claim`, and fill in its defaults. `parents` has every row."""
    references = (("row", claim.row, parents), ("row", claim.against, parents))
    for kind, title, titles in (*references, ("metric", claim.metric, metrics)):
        if title is not None and title not in titles:
            raise NamtError(
                f"{get_source_location(title)}: the claim names no {kind}: '{title}'. "
                f"{format_suggestion(title, titles)}"
            )
    against = claim.against or parents[claim.row]
    if against is None or against == claim.row:
        raise NamtError(
            f"{get_source_location(claim.row)}: the claim has no other row to compare "
            f"'{claim.row}' with. Name one under against."
        )
    resolved = {"row": claim.row, "against": against, "metric": claim.metric or metrics[0]}
    return claim.model_copy(update={key: str(title) for key, title in resolved.items()})
