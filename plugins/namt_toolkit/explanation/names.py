"""The name candidates that search chose from."""

from collections import defaultdict
from collections.abc import Mapping

from namt_core.hypotheses import Hypotheses
from namt_core.text import Name, Sentence
from namt_core.weights import LENGTH
from namt_toolkit.explanation.results import NameCandidate, NameMention


def list_mentions(
    sentence: Sentence, weights: Mapping[str, float], hypotheses: Hypotheses, row: int
) -> list[NameMention]:
    """Return the tagged and proposed names, marking the proposals that hypothesis `row` uses."""
    used = {index for index, _, _ in hypotheses.proposals.row(row)} if hypotheses.proposals else ()
    candidates: dict[Name, list[NameCandidate]] = defaultdict(list, {n: [] for n in sentence.names})
    for index, proposal in enumerate(sentence.proposals):
        if proposal.name:
            text = " ".join(word.text for word in proposal.words)
            features = [*proposal.features.items(), (LENGTH, len(text.split()))]
            score = sum(weights.get(name, 0.0) * value for name, value in features)
            candidates[proposal.name].append(
                NameCandidate(text, proposal.origin, score, index in used)
            )
    return [
        NameMention(
            sentence.line[name.start : name.end],
            name.type,
            float(name.confidence),
            *sentence.find_token_span(name.start, name.end),
            sorted(candidates[name], key=lambda candidate: -candidate.score),
        )
        for name in sorted(candidates)
    ]
