"""Matching of source names to target words, in passes of decreasing reliability."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from namt_core.cancellation import check_cancelled
from namt_plugins.checkers.names.approximate_matching import (
    match_derived,
    match_distinctive_words,
    match_similar,
    match_unrelated,
    match_word_by_word,
)
from namt_plugins.checkers.names.document_names import NAME_SEPARATOR
from namt_plugins.checkers.names.line_pair import LinePair, Match, MatchType, is_word_subset
from namt_plugins.checkers.names.person_names import parse_pinyin_name
from namt_plugins.checkers.names.source import Mention
from namt_plugins.checkers.names.target import iter_subranges
from namt_plugins.checkers.names.untagged_names import (
    MAX_NAME_WORDS,
    match_untagged_spans,
)

MatchPass = Callable[[LinePair, Sequence[Mention]], Iterable[Match]]
"""Yields matches for some of the unmatched mentions. Each is recorded before the next is made."""


class LineMatcher(LinePair):
    """Matches the mentions of one source line against its translation."""

    @cached_property
    def matches(self) -> list[Match]:
        """One match per mention, in source order. The translation may add or resize mentions."""
        check_cancelled()
        unmatched = sorted(self.source.mentions, key=lambda mention: -len(mention.text))
        matches: list[Match] = []
        for match_pass in _PASSES:
            if not unmatched and match_pass is not match_untagged_spans:
                continue
            matched_offsets: set[int] = set()
            for match in match_pass(self, unmatched):
                matches.append(match)
                self.target.matched_indices.update(match.words or ())
                matched_offsets.update(range(match.mention.start, match.mention.end))
            unmatched = [m for m in unmatched if matched_offsets.isdisjoint(range(m.start, m.end))]
        matches += [Match(mention, MatchType.ABSENT) for mention in unmatched]
        return sorted(matches, key=lambda match: match.mention.start)


def _match_each(match_mention: Callable[[LinePair, Mention], Match | None]) -> MatchPass:
    return lambda line, mentions: filter(None, (match_mention(line, m) for m in mentions))


def _match_exact(
    line: LinePair, mention: Mention, texts: Iterable[str], match_type: MatchType = MatchType.EXACT
) -> Match | None:
    locations = [words for text in texts for words in line.target.find_text(text)]
    if not locations:
        return None
    matched_indices = line.target.matched_indices
    best = max(locations, key=lambda words: (matched_indices.isdisjoint(words), len(words)))
    is_shared = not matched_indices.isdisjoint(best)
    matched_indices.update(*locations)
    return Match(mention, match_type, best, is_shared=is_shared)


def _match_glossary(line: LinePair, mention: Mention) -> Match | None:
    if (entry := mention.entry) is None:
        return None
    if not line.target.language.letters(entry.target):
        return Match(mention, MatchType.VARIANT) if entry.target in line.target.text else None
    texts = [entry.target, *entry.variants, entry.short_form]
    return _match_exact(line, mention, texts, MatchType.GLOSSARY)


def _match_listed(line: LinePair, mention: Mention) -> Match | None:
    """Match the first list entry, which avoids ranking the candidates of most names."""
    texts = mention.expected.listed[:1] if mention.expected else []
    # A listed short form must not mask a misspelled full name.
    return _match_exact(line, mention, [t for t in texts if mention.type != "PER" or " " in t])


def _match_unlisted_word_by_word(line: LinePair, mention: Mention) -> Match | None:
    is_unlisted = mention.expected and not mention.expected.listed
    return match_word_by_word(line, mention) if is_unlisted else None


def _match_candidates(line: LinePair, mention: Mention) -> Match | None:
    if not (expected := mention.expected):
        return None
    texts = _list_search_texts(line, mention, expected.known_texts, expected.listed)
    locations = {words for text in texts for words in line.target.find_text(text)}
    is_complete = len({words.start for words in locations}) >= mention.count and any(
        _is_whole_name(line, mention, words) for words in locations
    )
    if not is_complete:
        texts = _list_search_texts(line, mention, expected.texts, expected.listed)
    return _match_exact(line, mention, texts)


def _list_search_texts(
    line: LinePair, mention: Mention, ranked: Sequence[str], listed: Sequence[str]
) -> list[str]:
    """Return the texts that match exactly. For a person, part of `ranked[0]` is not one."""
    texts = [mention.text, *ranked, *listed, *line.source.find_glosses(mention)]
    if mention.type == "PER":
        texts += [" ".join(text.split()[::-1]) for text in texts]
        texts = [text for text in texts if not (ranked and is_word_subset(text, ranked[0]))]
    return texts


def _is_whole_name(line: LinePair, mention: Mention, words: range) -> bool:
    """Return whether no guessed candidate is likely to extend `words` or to contain them."""
    target, language = line.target, line.target.language
    if not target.matched_indices.isdisjoint(words):
        return False
    if mention.type == "PER":
        # A single word may be a surname that stands for a longer name.
        part_count = len(NAME_SEPARATOR.split(mention.text))
        if len(words) > 1 or part_count > 1:
            return len(words) >= part_count
    return not any(
        not target.get_preceding_gap(max(index, words.start)).strip(" -")
        and (
            (target.is_capital(index) and target.letters[index] not in language.stopwords)
            or target.letters[index] in language.generic_words
            or target.letters[index] in language.institution_words
        )
        for index in (words.start - 1, words.stop)
        if 0 <= index < len(target.letters)
    )


def _match_glossary_variant(line: LinePair, mention: Mention) -> Match | None:
    """Match the romanized source of an entry, or its target without generic words."""
    if not mention.entry:
        return None
    romanized = line.source.romanize_span(mention.start, mention.end).capitalize()
    texts = [romanized, line.target.language.strip_generic_words(mention.entry.target)]
    return _match_exact(line, mention, texts)


def _match_pinyin_name(line: LinePair, mention: Mention) -> Match | None:
    """Match any reading of a person's given name, in either order."""
    if mention.type != "PER" or not (mention.expected and mention.expected.pinyin):
        return None
    for run in line.find_unmatched_runs(mention):
        for words in iter_subranges(run, MAX_NAME_WORDS):
            if parse_pinyin_name(mention, line.target, words):
                return _match_exact(line, mention, [line.target.get_surface_text(words)])
    return None


_PASSES: list[MatchPass] = [
    _match_each(_match_glossary),
    _match_each(_match_listed),
    _match_each(_match_unlisted_word_by_word),
    _match_each(_match_candidates),
    _match_each(_match_glossary_variant),
    _match_each(_match_pinyin_name),
    match_untagged_spans,
    match_similar,
    _match_each(match_derived),
    _match_each(match_distinctive_words),
    _match_each(match_word_by_word),
    _match_each(match_unrelated),
]
