"""Detection of two people whose names are exchanged in the translation."""

from collections import Counter
from collections.abc import Iterator

from namt_plugins.checkers.names.diagnosis import Diagnosis
from namt_plugins.checkers.names.line_pair import Match, MatchType
from namt_plugins.checkers.names.matching import LineMatcher
from namt_toolkit.names.findings import Problem

_CONTEXT_SCALE = 5
_SWAP_CONFIDENCE = 0.6
_MAX_SWAP_DISTANCE = 8
"""In person mentions. Without it, a long reordered list yields a finding for every pair."""
_REORDERING_MARGIN = 2.0
"""Context score needed to accept two reversed persons, since translation seldom reverses them."""
_MAX_VERB_WORDS = 3
_REASON = "Two people are in the opposite order to the source."


def find_swapped_names(line: LineMatcher) -> Iterator[tuple[Match, Diagnosis]]:
    """Yield persons whose order is reversed, unless their context words were reordered too."""
    people = _list_positioned_persons(line)
    starts = [match.words.start for match in people if match.words]
    if starts == sorted(starts):
        return
    source_contexts = {match.mention: _get_source_context(line, match) for match in people}

    def score_context(match: Match, target_match: Match) -> float:
        weights = source_contexts[match.mention]
        return sum(
            weights.get(word, 0) * weight
            for word, weight in _iter_target_context(line, target_match)
        )

    pairs = (
        (first, second)
        for next_index, first in enumerate(people, 1)
        for second in people[next_index : next_index + _MAX_SWAP_DISTANCE]
    )
    for first, second in pairs:
        assert first.words and second.words
        if second.words.stop > first.words.start:
            continue
        gain = score_context(first, second) + score_context(second, first)
        gain -= score_context(first, first) + score_context(second, second)
        if gain > -_REORDERING_MARGIN:
            is_clear = gain > _REORDERING_MARGIN or _has_only_verb(line, second.words, first.words)
            problem: Problem = "wrong" if is_clear else "unverified"
            for swapped, counterpart in ((first, second), (second, first)):
                assert swapped.words
                confidence = _SWAP_CONFIDENCE * swapped.mention.confidence
                text = line.target.get_surface_text(swapped.words)
                yield (
                    swapped,
                    Diagnosis(problem, counterpart.words, text, confidence, "source", _REASON),
                )


def _list_positioned_persons(line: LineMatcher) -> list[Match]:
    """Return the persons with an informative position: once, with words of their own."""
    people = [m for m in line.matches if m.mention.type == "PER" and m.words]
    if len(people) < 2 or not (lookup := line.source.lookup):
        return []
    start_counts = Counter(match.words.start for match in people if match.words)
    return [
        match
        for match in people
        if match.words
        and start_counts[match.words.start] == line.source.normalized.count(match.mention.text) == 1
        and match.mention.is_tagged
        and not match.is_shared
        and match.match_type is not MatchType.UNRELATED
        and (match.match_type is not MatchType.VARIANT or _has_full_name(match))
        and line.target.join_letters(match.words) not in lookup.common_words
    ]


def _has_only_verb(line: LineMatcher, first: range, second: range) -> bool:
    """Return whether a few lowercase words, without punctuation, separate two names."""
    target = line.target
    words = target.text[
        target.get_character_span(first)[1] : target.get_character_span(second)[0]
    ].split()
    return (
        0 < len(words) <= _MAX_VERB_WORDS
        and all(word.isalpha() and word.islower() and word != "by" for word in words)
        and words[0] not in target.language.stopwords
    )


def _has_full_name(match: Match) -> bool:
    return bool(match.mention.expected and " " in match.mention.expected.best)


def _iter_context_weights(span: range, word_count: int) -> Iterator[tuple[int, float]]:
    for distance in range(_CONTEXT_SCALE * 2, 0, -1):
        for word_index in (span.start - distance, span.stop - 1 + distance):
            if 0 <= word_index < word_count:
                yield word_index, 1 / (1 + distance / _CONTEXT_SCALE) ** 2


def _get_source_context(line: LineMatcher, match: Match) -> dict[str, float]:
    source = line.source
    return {
        word: weight
        for word_index, weight in _iter_context_weights(
            source.get_token_range(match.mention), len(source.tokens)
        )
        for word in source.get_translations([source.tokens[word_index]])
        if len(word) > 3 and word in source.context_translations
    }


def _iter_target_context(line: LineMatcher, match: Match) -> Iterator[tuple[str, float]]:
    assert match.words
    letters = line.target.letters
    return (
        (letters[index], weight)
        for index, weight in _iter_context_weights(match.words, len(letters))
    )
