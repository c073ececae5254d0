"""Before search, propagates a name's candidates to mentions that the tagger missed or truncated."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from namt_core.name_table import NameTable
from namt_core.text import Document, Name, Proposal, Sentence
from namt_plugins.proposers.name_memory.mentions import (
    Mention,
    derive_short_translation,
    generate_short_forms,
    iter_tagged_mentions,
    make_span_key,
)
from namt_toolkit.names.candidates import make_name_word

ORIGIN = "name_memory"
_UNTAGGED_CONFIDENCE = 0.5


class _CandidateSet(NamedTuple):
    name: Name
    proposals: list[Proposal]


def propagate_candidates(
    document: Document, groups: Mapping[str, list[Mention]], table: NameTable
) -> None:
    """Add proposals, and names where needed, to the sentences of `document`.

    Args:
        groups: The mentions of each tracked name, by key.
        table: Mined translations, used to identify the words of a short form.
    """
    full_names = {
        key: _select_candidate_set(document, mentions) for key, mentions in groups.items()
    }
    short: dict[str, _CandidateSet] = {}
    given_names = set()
    for key, candidate_set in full_names.items():
        for form in generate_short_forms(key) if candidate_set.name.type == "PER" else ():
            own_proposals = full_names[form.key].proposals if form.key in full_names else []
            candidates = [p.words[0].text for p in own_proposals] + [
                t for t, _ in table.renderings(form.key)
            ]
            proposals = [
                Proposal(
                    0,
                    0,
                    (make_name_word(text, "PER"),),
                    _make_short_form_features(full),
                    origin=ORIGIN,
                )
                for full in candidate_set.proposals
                if (
                    text := derive_short_translation(
                        " ".join(word.text for word in full.words), form, candidates
                    )
                )
            ]
            if form.is_given_name:
                given_names.add(form.key)
            if proposals:
                short.setdefault(form.key, _CandidateSet(candidate_set.name, proposals))
    # A given name is too often a common word to be matched by its text alone.
    searchable = {
        key: candidate_set
        for key, candidate_set in full_names.items()
        if len(key) > 1 and candidate_set.proposals
    }
    searchable |= {
        key: candidate_set for key, candidate_set in short.items() if key not in given_names
    }
    prefixes = {key[:end] for key in searchable for end in range(1, len(key) + 1)}
    for index, sentence in enumerate(document.sentences):
        for mention in list(iter_tagged_mentions(index, sentence)):
            if len(groups.get(mention.key, ())) < 2 and _has_boundary_error(
                mention, sentence, searchable
            ):
                sentence.names.remove(mention.name)
                sentence.proposals = [p for p in sentence.proposals if p.name != mention.name]
            elif mention.key in short and (mention.name.type == "PER" or len(mention.key) > 1):
                _add_proposals(sentence, mention.name, short[mention.key], {})
        for start, end, candidate_set in list(
            _find_untagged_mentions(sentence, searchable, prefixes)
        ):
            span = sentence.tokens[start].start, sentence.tokens[end - 1].end
            name = Name(
                *span, candidate_set.name.type, _UNTAGGED_CONFIDENCE * candidate_set.name.confidence
            )
            sentence.names.append(name)
            _add_proposals(sentence, name, candidate_set, {"memory.untagged": 1.0})
        sentence.names.sort()


def _select_candidate_set(document: Document, mentions: list[Mention]) -> _CandidateSet:
    """Return the proposals of a forced mention, or else of the most confident mention."""
    candidate_sets = (
        _CandidateSet(m.name, m.get_proposals(document.sentences[m.index])) for m in mentions
    )
    return max(
        candidate_sets, key=lambda o: (any(p.forced for p in o.proposals), o.name.confidence)
    )


def _has_boundary_error(
    mention: Mention, sentence: Sentence, candidate_sets: Mapping[str, _CandidateSet]
) -> bool:
    """Return whether a more confident person name matches here, one character longer or shorter."""
    if any(proposal.forced for proposal in mention.get_proposals(sentence)):
        return False
    start, end = mention.start, mention.end
    own_forms = (
        {form.key for form in generate_short_forms(mention.key)}
        if mention.name.type == "PER"
        else ()
    )
    for first, last in ((start, end - 1), (start, end + 1), (start + 1, end), (start - 1, end)):
        key = (
            make_span_key(sentence, first, last)
            if 0 <= first < last <= len(sentence.tokens)
            else ""
        )
        candidate_set = (
            candidate_sets.get(key)
            if len(key) > 1 and abs(len(key) - len(mention.key)) == 1
            else None
        )
        is_more_confident = (
            candidate_set
            and candidate_set.name.type == "PER"
            and candidate_set.name.confidence > mention.name.confidence
        )
        if is_more_confident and key not in own_forms:
            return True
    return False


def _make_short_form_features(full: Proposal) -> dict[str, float]:
    features = {key: value for key, value in full.features.items() if key != "name.tokens"}
    return features | {"memory.short_form": 1.0}


def _add_proposals(
    sentence: Sentence, name: Name, candidate_set: _CandidateSet, features: Mapping[str, float]
) -> None:
    start, end = sentence.find_token_span(name.start, name.end)
    for proposal in candidate_set.proposals:
        merged_features = {**proposal.features, **features}
        sentence.proposals.append(
            replace(
                proposal,
                start=start,
                end=end,
                features=merged_features,
                forced=False,
                name=name,
                origin=ORIGIN,
            )
        )


def _find_untagged_mentions(
    sentence: Sentence, candidate_sets: Mapping[str, _CandidateSet], prefixes: set[str]
) -> Iterator[tuple[int, int, _CandidateSet]]:
    """Yield the longest token spans, outside names and forced spans, that match a known name."""
    spans = [sentence.find_token_span(name.start, name.end) for name in sentence.names]
    spans += [(proposal.start, proposal.end) for proposal in sentence.proposals if proposal.forced]
    covered = {index for span in spans for index in range(*span)}
    for start, token in enumerate(sentence.tokens):
        if token.word not in prefixes:
            continue
        longest_match = None
        for end in range(start + 1, len(sentence.tokens) + 1):
            key = make_span_key(sentence, start, end)
            if end - 1 in covered or key not in prefixes:
                break
            longest_match = (
                (start, end, candidate_sets[key]) if key in candidate_sets else longest_match
            )
        # A single character is too often a common word, except as the sentence-initial subject.
        if longest_match and (start == 0 or len(token.word) > 1 or longest_match[1] > start + 1):
            covered.update(range(*longest_match[:2]))
            yield longest_match
