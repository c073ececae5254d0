"""Decides, after the first search, which tracked names to make consistent."""

from collections.abc import Mapping, Sequence

from namt_core.hypotheses import Hypotheses
from namt_core.text import Document
from namt_plugins.proposers.name_memory.mentions import Mention

_CERTAIN_CONFIDENCE = 0.9
"""Below it, a place or organization that rules mostly translate is taken for a common phrase."""


def select_accepted_names(
    document: Document, groups: Mapping[str, list[Mention]], best: Sequence[Hypotheses]
) -> dict[str, list[Mention]]:
    """Return the `groups` that the first pass treated as names, without displaced mentions."""
    used_names = [
        {sentence.proposals[index].name for index, _, _ in hypotheses.proposals.row(0).tolist()}
        if hypotheses.proposals
        else set()
        for sentence, hypotheses in zip(document.sentences, best, strict=True)
    ]
    accepted = {}
    for key, group in groups.items():
        # Search may have preferred an alternative span that overlaps a mention.
        mentions = [
            m
            for m in group
            if not any(
                name and name != m.name and name.start < m.name.end and m.name.start < name.end
                for name in used_names[m.index]
            )
        ]
        used_count = sum(m.name in used_names[m.index] for m in mentions)
        is_certain = any(
            m.name.type == "PER" or m.name.confidence >= _CERTAIN_CONFIDENCE for m in mentions
        )
        if mentions and (is_certain or 2 * used_count >= len(mentions)):
            accepted[key] = mentions
    return accepted
