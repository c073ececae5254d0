"""The matching passes for a name whose candidates do not occur in the translation."""

from collections.abc import Iterator, Sequence

from namt_plugins.checkers.names.language import compute_similarity, get_stem
from namt_plugins.checkers.names.line_pair import LinePair, Match, MatchType, list_expected_texts
from namt_plugins.checkers.names.person_names import has_surname_spelling
from namt_plugins.checkers.names.pinyin import is_pinyin_word
from namt_plugins.checkers.names.source import Mention
from namt_plugins.checkers.names.target import WORD, iter_subranges

_MIN_SIMILARITY = 0.6
_SAME_SOUND_SIMILARITY = 0.9
_MIN_COVERAGE = 0.5
"""Minimum fraction of a name's characters or distinctive words that the line translates."""
_MIN_CLIPPING_LENGTH = 3


def match_similar(line: LinePair, mentions: Sequence[Mention]) -> Iterator[Match]:
    """Yield matches with similar spellings, the most similar first."""
    options = [match for mention in mentions for match in _iter_similar(line, mention)]
    matched: set[Mention] = set()
    for match in sorted(options, key=lambda option: -option.similarity):
        assert match.words
        if match.mention not in matched and line.target.matched_indices.isdisjoint(match.words):
            matched.add(match.mention)
            yield match


def _iter_similar(line: LinePair, mention: Mention) -> Iterator[Match]:
    language, runs = line.target.language, line.find_unmatched_runs(mention)
    for text in list_expected_texts(mention) if runs else ():
        parts = WORD.findall(text)
        forms = {language.letters(text)}
        if mention.type == "PER":
            forms.add(language.letters(" ".join(parts[::-1])))
        for words in _list_candidate_spans(runs, mention, len(parts) + 1):
            if line.is_variant(mention, words, text):
                if mention.type != "PER" or words in runs:
                    yield Match(mention, MatchType.VARIANT, words)
                continue
            letters = line.target.join_letters(words)
            score = max(compute_similarity(letters, form) for form in forms)
            if mention.entry and language.sounds_alike(letters, language.letters(text)):
                score = max(score, _SAME_SOUND_SIMILARITY)
            if score >= _MIN_SIMILARITY:
                yield Match(mention, MatchType.SIMILAR, words, score)


def _list_candidate_spans(runs: Sequence[range], mention: Mention, max_length: int) -> list[range]:
    """Return the subranges of `runs`. For a person, a run of up to `max_length` is not split."""
    is_person = mention.type == "PER"
    return [
        words
        for run in runs
        for words in (
            [run] if is_person and len(run) <= max_length else iter_subranges(run, max_length)
        )
    ]


def match_derived(line: LinePair, mention: Mention) -> Match | None:
    """Match a person by one word of the name, or another type by its acronym or adjective."""
    texts = list_expected_texts(mention)
    if mention.type == "PER":
        if match := _match_single_word(line, mention):
            return match
        texts = [text for text in texts if " " not in text]
    # A long derived word, such as "geminid", counts in lowercase too.
    stems = {get_stem(line.target.language.letters(text)) for text in texts}
    for position in line.get_search_window(mention):
        words, letters = range(position, position + 1), line.target.letters[position]
        is_candidate = line.target.is_capital(position) or get_stem(letters) in stems - {letters}
        if is_candidate and any(line.is_variant(mention, words, text) for text in texts):
            return Match(mention, MatchType.VARIANT, words)
    for acronym in (text.lower() for text in texts if text.isupper() and len(text) > 2):
        if expansion := _find_expansion(line, acronym, line.get_search_window(mention)):
            return Match(mention, MatchType.VARIANT, expansion)
    return None


def _find_expansion(line: LinePair, acronym: str, window: range) -> range | None:
    """Return the capitalized words in `window` whose initials are `acronym`."""
    target = line.target
    indices = [i for i in window if target.is_capital(i) and target.letters[i]]
    offset = "".join(target.letters[index][0] for index in indices).find(acronym)
    words = range(indices[offset], indices[offset + len(acronym) - 1] + 1) if offset >= 0 else None
    return words if words and target.has_case and len(words) < 2 * len(acronym) else None


def _match_single_word(line: LinePair, mention: Mention) -> Match | None:
    target, texts = line.target, list_expected_texts(mention)
    parts = {part for text in texts for part in text.split() if len(part) > 1}
    runs = line.find_unmatched_runs(mention)
    for words in (words for part in sorted(parts) for words in target.find_text(part)):
        # A word inside a longer unmatched run belongs to another person's name.
        if target.matched_indices.isdisjoint(words) and not any(
            words[0] in run and run != words for run in runs
        ):
            return Match(mention, MatchType.VARIANT, words)
    if mention.expected and mention.expected.pinyin:
        for run in sorted(runs, key=len, reverse=True):
            if has_surname_spelling(mention, target, run):
                return Match(mention, MatchType.SIMILAR, run, 0.0)
        if mention.expected.is_mainland:
            return None
    surnames = {target.language.letters(text.split()[-1]) for text in texts}
    for run in runs:
        score = max((compute_similarity(target.letters[run[-1]], s) for s in surnames), default=0)
        if score > _MIN_SIMILARITY:
            return Match(mention, MatchType.SIMILAR, run, score)
    return None


def match_distinctive_words(line: LinePair, mention: Mention) -> Match | None:
    """Match an ORG or LOC by half of the distinctive words of a candidate, or by their stems."""
    if mention.type == "PER" or mention.entry or not mention.expected:
        return None
    target, window = line.target, line.get_search_window(mention)
    lone_words = {run[0] for run in line.find_unmatched_runs(mention) if len(run) == 1}
    for candidate in mention.expected.attested or mention.expected.candidates[:1]:
        hits = [
            [
                index
                for index in window
                if get_stem(target.letters[index]) == get_stem(word)
                or (target.is_capital(index) and _is_clipping(line, target.letters[index], word))
            ]
            for word in target.language.list_distinctive_words(candidate.text)
        ]
        is_short_form = any(not lone_words.isdisjoint(row) for row in hits[:2])
        if hits and (is_short_form or sum(map(bool, hits)) >= _MIN_COVERAGE * len(hits)):
            return _match_run(line, mention, MatchType.VARIANT, {i for row in hits for i in row})
    return None


def _is_clipping(line: LinePair, letters: str, word: str) -> bool:
    """Return whether `letters` is the start of `word` (Fed, Calif) or its adjective."""
    language = line.target.language
    is_prefix = len(letters) >= _MIN_CLIPPING_LENGTH and word.startswith(letters)
    return (is_prefix and letters not in language.stopwords) or language.is_adjective(letters, word)


def match_word_by_word(line: LinePair, mention: Mention) -> Match | None:
    """Match an ORG or LOC by lexical coverage, since they have many valid translations."""
    if mention.type == "PER" or mention.entry or not mention.expected:
        return None
    source, target, window = line.source, line.target, line.get_search_window(mention)
    covered, locations = 0, set()
    for token in (source.tokens[index] for index in source.get_token_range(mention)):
        expected_words = source.get_translations([token]) - target.language.stopwords
        hits = [index for index in window if target.letters[index] in expected_words]
        covered += (token.end - token.start) * bool(hits)
        locations.update(hits)
    if covered < _MIN_COVERAGE * (mention.end - mention.start):
        return None
    return _match_run(line, mention, MatchType.LITERAL, locations)


def _match_run(line: LinePair, mention: Mention, match_type: MatchType, indices: set[int]) -> Match:
    """Match the longest capitalized run that contains one of the word `indices`, if any."""
    runs = line.target.find_unmatched_runs(set(), line.get_search_window(mention))
    runs = [run for run in runs if not indices.isdisjoint(run)]
    # A pinyin syllable elsewhere in the line may be a person's surname.
    letters = line.target.letters
    line.target.matched_indices.update(i for i in indices if not is_pinyin_word(letters[i]))
    return Match(mention, match_type, max(runs, key=len, default=None))


def _may_be_unknown_name(line: LinePair, mention: Mention, run: range) -> bool:
    """Return whether `run`, which is not tagged with the mention's type, may translate it."""
    target, expected = line.target, mention.expected
    if not (expected and target.has_case) or expected.is_attested:
        return False
    word_count = len(target.language.list_distinctive_words(target.get_surface_text(run)))
    if expected.is_mainland and mention.type == "PER":
        return word_count > 1
    return word_count > target.is_sentence_start(run.start)


def _is_listed(line: LinePair, words: range) -> bool:
    lookup = line.source.lookup
    entries = lookup.find_entries(line.target.get_surface_text(words)) if lookup else []
    return any(entry.type != "PER" for entry in entries) or (
        line.target.join_letters(words) in line.source.document.reader.countries
    )


def match_unrelated(line: LinePair, mention: Mention) -> Match | None:
    """Match the nearest unmatched target name, preferring one that is tagged with the same type."""
    common_words = line.source.lookup.common_words if line.source.lookup else ()
    runs = [
        run
        for run in line.find_unmatched_runs(mention)
        if len(run) > 1 or line.target.letters[run[0]] not in common_words or _is_listed(line, run)
    ]
    list_words = line.target.language.list_distinctive_words
    runs = [run for run in runs if list_words(line.target.get_surface_text(run))]
    same_type = line.tagged_word_indices[mention.type == "PER"]
    runs = [run for run in runs if not same_type.isdisjoint(run)] or [
        run for run in runs if _may_be_unknown_name(line, mention, run)
    ]
    if not runs:
        return None
    position = line.estimate_target_position(mention)
    nearest = min(runs, key=lambda run: abs(run[0] - position))
    return Match(mention, MatchType.UNRELATED, nearest, 0.0)
