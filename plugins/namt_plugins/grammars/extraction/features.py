"""The dense features of extracted rules."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_plugins.grammars.extraction import HieroSettings, PhraseSettings
from namt_plugins.grammars.extraction.counting import Rules
from namt_plugins.grammars.extraction.lexical import BACKWARD, FORWARD, LINKED, MODEL1
from namt_plugins.grammars.extraction.rule_materialization import has_gaps

_DOMAIN_PSEUDOCOUNT = 5

Marginal = Literal["target_rules", "source_text", "target_text"]
"""The total count of a rule side, in rules or in the text. It spans all shards."""


class Feature(NamedTuple):
    """One dense feature, with a value for each rule of a shard."""

    name: str
    weight: float
    """The initial weight, before tuning."""
    values: NDArray
    denominator: Marginal | None = None
    """The marginal whose logarithm must still be subtracted from `values`."""


def score_rules(rules: Rules, settings: HieroSettings | PhraseSettings) -> Iterator[Feature]:
    """Yield the features that `settings` enables. Forward is P(target | source)."""
    discounts = np.array([0.0, *settings.discounts])
    discount_factor = (
        1 - discounts[np.minimum(rules.instance_counts, len(discounts) - 1)] / rules.instance_counts
    )
    log_counts = np.log(rules.counts * discount_factor)
    if "relative_frequency" in settings.features:
        yield Feature("frequency_forward", 0.3, log_counts - np.log(rules.source_totals))
        yield Feature("frequency_backward", 0.27, log_counts, "target_rules")
    if "mutual_information" in settings.features:
        yield Feature("mutual_forward", 0.3, log_counts, "source_text")
        yield Feature("mutual_backward", 0.27, log_counts, "target_text")
    for name, kind in ("model1", MODEL1), ("lexical", LINKED):
        if name in settings.features:
            yield Feature(f"{name}_forward", 0.07, rules.lexical[:, FORWARD, kind])
            yield Feature(f"{name}_backward", 0.12, rules.lexical[:, BACKWARD, kind])
    if "penalty" in settings.features:
        gapped = has_gaps(rules.instances)
        yield Feature("phrase_penalty", 0.1, ~gapped)
        if isinstance(settings, HieroSettings):
            yield Feature("rule_penalty", -0.7, gapped)
    if "rarity" in settings.features:
        yield Feature("rarity", -0.55, 1 / rules.instance_counts)
    for group, name in enumerate(settings.provenance):
        yield Feature(f"seen_in_{name}", 0.05, rules.provenance[:, group])
    for index, name in enumerate(settings.domains):
        counts, source_totals = rules.domain_counts[:, index].T
        # The probability in the domain, smoothed toward the overall one, divided by the latter.
        scaled_counts = counts * rules.source_totals / rules.counts
        ratios = (scaled_counts + _DOMAIN_PSEUDOCOUNT) / (source_totals + _DOMAIN_PSEUDOCOUNT)
        yield Feature(f"frequency_in_{name}", 0.25, np.log(ratios))
