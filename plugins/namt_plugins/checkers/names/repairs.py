"""Conditions under which target words can be replaced without damaging a correct name."""

from namt_plugins.checkers.names.language import compute_similarity
from namt_plugins.checkers.names.line_pair import LinePair, Match
from namt_plugins.checkers.names.pinyin import HAN
from namt_plugins.checkers.names.source import Mention

_IDENTIFIER_SYMBOLS = tuple("_/\\@#=`")
_HYPHENS = ("-", "‐", "‑")


def is_other_entity(line: LinePair, mention: Mention, words: range) -> bool:
    """Return whether `words` is a country, a listed name or the pinyin of other source text."""
    source, target = line.source, line.target
    if country := source.document.reader.countries.get(target.join_letters(words)):
        return mention.text not in country.sources
    spans = line.find_romanized_spans(words)
    if any(
        mention.text not in source.normalized[s:e] and _is_apart(mention, s, e) for s, e in spans
    ):
        return True
    entries = source.lookup.find_entries(target.get_surface_text(words)) if source.lookup else []
    return bool(entries) and not any(_is_abbreviation(mention, entry.source) for entry in entries)


def _is_abbreviation(mention: Mention, name: str) -> bool:
    """Return whether `mention` is `name` or, for an organization, a subsequence of it."""
    characters = iter(name)
    return mention.text.lower() == name or (
        mention.type == "ORG" and all(character in characters for character in mention.text)
    )


def _is_apart(mention: Mention, start: int, end: int) -> bool:
    return end <= mention.start or mention.end <= start


def is_replaceable(line: LinePair, match: Match, suggestion: str) -> bool:
    """Return whether `match.words` is a whole name in running text, and of no other mention."""
    target, words = line.target, match.words
    if not words or match.is_shared or target.get_surface_text(words) == suggestion:
        return False
    # Punctuation at the edge of a name, as in "Acme Co.", may be in the line already.
    has_plain_edges = suggestion[:1].isalnum() and suggestion[-1:].isalnum()
    is_surname = match.mention.type == "PER" and " " not in suggestion
    return (
        has_plain_edges
        and is_running_text(line, words)
        and (is_surname or not _extends_name(line, words, words.start - 1, suggestion))
        and not _extends_name(line, words, words.stop, suggestion)
    )


def is_running_text(line: LinePair, words: range) -> bool:
    """Return whether `words` is outside tags, URLs, paths and identifiers."""
    target = line.target
    before, after = (target.get_preceding_gap(index) for index in (words.start, words.stop))
    has_inner_period = before == "." or (after == "." and words.stop < len(target.letters))
    return target.verbatim_ranges.keys().isdisjoint(words) and not (
        has_inner_period
        or before.endswith(_IDENTIFIER_SYMBOLS)
        or after.startswith(_IDENTIFIER_SYMBOLS)
    )


def _extends_name(line: LinePair, words: range, index: int, suggestion: str) -> bool:
    """Return whether the adjacent word `index` makes `words` part of a longer name."""
    target, language = line.target, line.target.language
    if not 0 <= index < len(target.letters) or index in target.verbatim_ranges:
        return False
    gap, letters = target.get_preceding_gap(max(index, words.start)), target.letters[index]
    if not (gap.isspace() or gap in _HYPHENS):
        return False
    if letters in map(language.letters, suggestion.split()) and target.is_capital(index):
        return True
    if letters == "of" and index == words.start - 1 and index > 0:
        return target.is_capital(index - 1) and (
            target.letters[index - 1] in language.institution_words
        )
    if not target.is_capital(index) or letters in language.stopwords or not letters.isalpha():
        return False
    if letters in language.generic_words:
        return suggestion.split()[-1].lower() in language.generic_words
    is_explained = letters in line.source.context_translations or index in target.matched_indices
    return letters in language.institution_words or not is_explained


def has_uncertain_boundary(line: LinePair, mention: Mention, words: range, expected: str) -> bool:
    """Return whether `words` fits a source span one character longer or shorter than `mention`."""
    source, start, end = line.source, mention.start, mention.end
    letters, text = line.target.join_letters(words), source.normalized
    spans = [(start - 1, end)] if start and HAN.match(text[start - 1]) else []
    if HAN.match(text[end : end + 1]):
        spans.append((start, end + 1))
    # In a byline or an enumeration, the last character cannot be a word of its own.
    if not mention.is_confirmed and text[end : end + 1] not in (*")、 ", "）"):
        spans.append((start, end - 1))
    normalized = line.target.language.letters(expected)
    return any(
        compute_similarity(letters, other) > compute_similarity(letters, normalized)
        and abs(len(letters) - len(other)) <= 1
        for other in (source.romanize_span(*span) for span in spans)
    )
