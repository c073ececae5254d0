"""Detection of target names that nothing in the source accounts for."""

from collections.abc import Iterator

from namt_plugins.checkers.names.countries import Country
from namt_plugins.checkers.names.diagnosis import Diagnosis
from namt_plugins.checkers.names.line_pair import LinePair
from namt_plugins.checkers.names.pinyin import HAN

_PERSON_CONFIDENCE = 0.8
_COUNTRY_CONFIDENCE = 0.85
_MAX_COUNTRY_WORDS = 5
_MIN_BIGRAM_OVERLAP = 0.6
_PHONETIC_WINDOW = 1000
"""Letters of romanized source searched on each side of a name's estimated position."""


def find_added_countries(line: LinePair, known_words: set[str]) -> Iterator[Diagnosis]:
    """Yield the unmatched countries of the translation that the source document never names.

    `known_words` contains the normalized target words matched anywhere in the document.
    """
    target, countries = line.target, line.source.document.reader.countries
    for start in filter(target.is_capital, range(len(target.letters)) if target.has_case else ()):
        if start in target.matched_indices:
            continue
        for end in range(min(start + _MAX_COUNTRY_WORDS, len(target.letters)), start, -1):
            words = range(start, end)
            country = countries.get(target.join_letters(words))
            if country and target.matched_indices.isdisjoint(words):
                if _is_whole_name(line, words) and not _is_named(line, country, words, known_words):
                    reason = "The source never names this country."
                    yield Diagnosis("added", words, "", _COUNTRY_CONFIDENCE, "source", reason)
                    target.matched_indices.update(words)
                break


def _is_whole_name(line: LinePair, words: range) -> bool:
    """Return whether `words` is not part of another name, as in Michael Jordan or New Mexico."""
    target = line.target
    return target.verbatim_ranges.keys().isdisjoint(words) and not any(
        0 <= index < len(target.letters)
        and target.get_preceding_gap(max(index, words.start)).isspace()
        and target.is_capital(index)
        and target.letters[index] not in target.language.stopwords
        for index in (words.start - 1, words.stop)
    )


def _is_named(line: LinePair, country: Country, words: range, known_words: set[str]) -> bool:
    source, language = line.source, line.target.language
    letters = line.target.join_letters(words)
    if country.is_home or any(map(source.document.contains_text, country.sources)):
        return True
    # Chinese abbreviates a country to its first character, as in 中美 and 访日.
    initials = {text[0] for text in country.sources if HAN.match(text)}
    if any(len(t.word) <= 4 and not initials.isdisjoint(t.word) for t in source.tokens):
        return True
    translations = source.get_translations(source.tokens)
    return (
        line.target.letters[words[-1]] in translations | known_words
        or any(language.is_adjective(word, letters) for word in translations)
        or _has_listed_source(line, words)
    )


def _has_listed_source(line: LinePair, words: range) -> bool:
    """Return whether a name list gives `words` a source that occurs in the document."""
    source = line.source
    entries = (
        source.lookup.find_entries(line.target.get_surface_text(words)) if source.lookup else []
    )
    return any(source.document.contains_text(entry.source) for entry in entries)


def find_added_persons(line: LinePair, known_words: set[str]) -> Iterator[Diagnosis]:
    """Yield the full personal names of the translation that have no counterpart in the source."""
    target, lookup = line.target, line.source.lookup
    assert lookup
    for name in line.names:
        word_range = target.get_word_range(name.start, name.end)
        if name.type != "PER" or not target.matched_indices.isdisjoint(word_range):
            continue
        words = [target.letters[word_index] for word_index in word_range]
        words = [word for word in words if word not in target.language.stopwords]
        if (
            len(words) < 2
            or lookup.common_words.issuperset(words)
            or not known_words.isdisjoint(words)
            or not line.source.context_translations.isdisjoint(words)
            or not target.verbatim_ranges.keys().isdisjoint(word_range)
            or _has_listed_source(line, word_range)
            or _has_listed_source(line, word_range[-1:])
            or not all(map(lookup.may_be_person_word, words))
        ):
            continue
        # The source's tagger may have missed it.
        romanized = line.source.romanized
        middle = len(romanized) * name.start // len(target.text)
        source_window = romanized[max(middle - _PHONETIC_WINDOW, 0) : middle + _PHONETIC_WINDOW]
        if _has_phonetic_match("".join(words), source_window):
            continue
        reason = "Nothing in the source accounts for this person."
        confidence = _PERSON_CONFIDENCE * name.confidence
        if _has_unknown_word(line):
            reason = "Its source was not recognized, but it may be correct."
            yield Diagnosis("unverified", word_range, "", confidence, "guess", reason)
        else:
            yield Diagnosis("added", word_range, "", confidence, "source", reason)


def _has_unknown_word(line: LinePair) -> bool:
    """Return whether the source has a word outside its names that the lexicon lacks."""
    source = line.source
    name_indices = {index for m in source.mentions for index in source.get_token_range(m)}
    return any(
        token.word.isalpha() and len(token.word) > 1 and len(source.get_translations([token])) == 1
        for index, token in enumerate(source.tokens)
        if index not in name_indices
    )


def _has_phonetic_match(letters: str, romanized: str) -> bool:
    pairs = [letters[index : index + 2] for index in range(len(letters) - 1)]
    width = 2 * len(letters)
    windows = (romanized[index : index + width] for index in range(0, len(romanized), 2))
    best = max((sum(pair in window for pair in pairs) for window in windows), default=0)
    return best > _MIN_BIGRAM_OVERLAP * len(pairs)
