"""Selection of the names and spellings for a draft glossary."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from namt_core.glossary import Entry
from namt_core.text import TokenKind
from namt_plugins.checkers.names import MIN_CONFIDENCE
from namt_plugins.checkers.names.consistency import confirm_names
from namt_plugins.checkers.names.line_pair import Match, MatchType
from namt_plugins.checkers.names.matching import LineMatcher
from namt_plugins.checkers.names.omissions import is_ordinary_word
from namt_plugins.checkers.names.pinyin import HAN
from namt_plugins.checkers.names.source import Mention

_MAX_ALTERNATIVES = 3
_MIN_GUESS_CONFIDENCE = 0.7
_MIN_COVERAGE = 0.6
_CONNECTORS = ("of", "for", "and", "the")
_GLOSS = regex.compile(r"[(（][^()（）]{1,200}+[)）]")
_LATIN_NAME = regex.compile(
    r"(?<![\p{Latin}\d])(?=[a-z]?[A-Z])[A-Za-z][A-Za-z&]{2,}+"
    r"(?: [A-Z][A-Za-z]++)*+(?![\p{Latin}\d])"
)


class DraftRow(NamedTuple):
    """A glossary entry, with what its editor needs to judge it."""

    entry: Entry
    frequency: int
    alternatives: list[str]
    evidence: str


def draft_glossary(documents: Iterable[Sequence[LineMatcher]]) -> list[DraftRow]:
    """Return one row per name, by descending frequency."""
    mentions: dict[str, list[Mention]] = defaultdict(list)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    latin_counts: Counter[str] = Counter()
    for lines in documents:
        confirm_names(lines)
        for line in lines:
            latin_counts.update(_iter_latin_names(line))
            for match in line.matches:
                name = " ".join(match.mention.text.split())
                if _is_name(match, line):
                    mentions[name] += [match.mention] * match.mention.count
                    spellings[name].update(filter(None, [_get_spelling(match, line)]))
    rows = [row for name in mentions if (row := _build_row(name, mentions[name], spellings[name]))]
    names = {row.entry.source for row in rows}
    rows += [
        DraftRow(Entry(name, name), count, [], "source")
        for name, count in latin_counts.items()
        if name not in names
    ]
    return sorted(rows, key=lambda row: -row.frequency)


def _is_name(match: Match, line: LineMatcher) -> bool:
    """Return whether the mention is neither an ordinary word nor absent from the translation."""
    mention, expected = match.mention, match.mention.expected
    assert expected
    if match.match_type is MatchType.EXACT and not mention.is_tagged:
        return bool(expected.best) and expected.best[0].isupper()
    if line.target.language.letters(expected.best) in line.target.language.stopwords:
        return False
    is_dropped = bool(line.target.letters) and match.match_type is MatchType.ABSENT
    return not is_ordinary_word(mention, line) and (
        not is_dropped or mention.is_confirmed or expected.is_attested
    )


def _iter_latin_names(line: LineMatcher) -> Iterator[str]:
    """Yield the brands and acronyms that a Chinese line writes in Latin letters."""
    source = line.source
    if HAN.search(source.text) and (matches := list(_LATIN_NAME.finditer(source.normalized))):
        excluded = {i for mention in source.mentions for i in range(mention.start, mention.end)}
        for token in source.tokens:
            if token.kind != TokenKind.WORD and not token.word.isalnum():
                excluded.update(range(token.start, token.end))
        excluded.update(i for gloss in _GLOSS.finditer(source.text) for i in range(*gloss.span()))
        yield from (match[0] for match in matches if match.start() not in excluded)


def _get_spelling(match: Match, line: LineMatcher) -> str:
    """Return the translation's full form of the name, or "" if it has none or that is uncertain."""
    words = match.words
    if not words or line.is_derived(match.mention, words):
        return ""
    if match.match_type is MatchType.UNRELATED:
        unresolved = (MatchType.UNRELATED, MatchType.ABSENT)
        others = [m for m in line.matches if m is not match and m.match_type in unresolved]
        is_tagged = not line.tagged_word_indices[match.mention.type == "PER"].isdisjoint(words)
        if others or line.find_unmatched_runs(match.mention) or not (is_tagged and len(words) > 1):
            return ""
    elif match.match_type in (MatchType.VARIANT, MatchType.LITERAL):
        words = _extend_to_whole_name(words, line, match)
        if len(words) < 2 or not _covers_name(words, line, match):
            return ""
    if match.match_type is not MatchType.EXACT and _is_continued(words, line):
        return ""
    text = " ".join(line.target.get_surface_text(words).split())
    has_final_period = "." in text[-2:] and line.target.get_preceding_gap(words.stop)[:1] == "."
    return text + "." * has_final_period


def _covers_name(words: range, line: LineMatcher, match: Match) -> bool:
    """Return whether `words` translates most characters of the name, including its first word."""
    source, letters = line.source, set(line.target.letters[words.start : words.stop])
    tokens = [source.tokens[index] for index in source.get_token_range(match.mention)]
    covered = [t for t in tokens if not letters.isdisjoint(source.get_translations([t]))]
    coverage = sum(len(token.word) for token in covered) / len(match.mention.text)
    return covered[:1] == tokens[:1] and coverage >= _MIN_COVERAGE


def _is_continued(words: range, line: LineMatcher) -> bool:
    """Return whether a capitalized word follows `words`, directly or after "of" or "'s"."""
    target = line.target
    for index in range(words.stop, min(words.stop + 2, len(target.letters))):
        if target.get_preceding_gap(index) not in (" ", "'", "’"):
            return False
        if target.letters[index] not in ("of", "s"):
            return (
                target.is_capital(index) and target.letters[index] not in target.language.stopwords
            )
    return False


def _extend_to_whole_name(words: range, line: LineMatcher, match: Match) -> range:
    """Extend `words` over adjacent capitalized translations of the name's own words."""
    source, target = line.source, line.target
    own_words = source.get_translations(
        [source.tokens[i] for i in source.get_token_range(match.mention)]
    )
    own_words |= target.language.institution_words | target.language.generic_words
    bounds = [words.start, words.stop - 1]
    for side, step in enumerate((-1, 1)):
        index = bounds[side] + step
        while (
            0 <= index < len(target.letters)
            and target.get_preceding_gap(index + 1 - side).isspace()
        ):
            if target.letters[index] not in _CONNECTORS:
                if not (target.is_capital(index) and target.letters[index] in own_words):
                    break
                bounds[side] = index
            index += step
    return range(bounds[0], bounds[1] + 1)


def _build_row(name: str, mentions: list[Mention], spellings: Counter[str]) -> DraftRow | None:
    best = max(mentions, key=lambda mention: mention.confidence)
    expected = best.expected
    assert expected
    # An entry of one character would apply to far more than the name.
    if len(name) < 2 or not name[0].isalnum() or best.confidence < MIN_CONFIDENCE:
        return None
    is_guess = not (spellings or expected.is_attested)
    if is_guess and best.confidence < _MIN_GUESS_CONFIDENCE:
        return None
    texts = [text for text, _ in spellings.most_common()] + expected.texts
    if not texts:
        return None
    target, *alternatives = dict.fromkeys(texts)
    evidence = "translation" if spellings else expected.evidence
    return DraftRow(
        Entry(name, target, best.type), len(mentions), alternatives[:_MAX_ALTERNATIVES], evidence
    )
