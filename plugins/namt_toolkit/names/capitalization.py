"""Tags names in a cased language by capitalization and cue words, without annotated text."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from pathlib import Path

import regex
import yaml
from babel import Locale, UnknownLocaleError
from pydantic import Field, ValidationError

from namt_core.config.fields import InputFile
from namt_core.errors import NamtError
from namt_core.lines import read_lines
from namt_core.plugin import Settings
from namt_core.text import Name, NameType

CAPITAL_INITIAL = r"[^\x00-@\[-\x7f](?<!\w.)(?<=[^\W\d])"
"""Matches the first letter of a word, unless it is from a to z.

`re` skips ahead to a leading character class, so this scans far faster than a word boundary.
"""

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:[-'’]\p{L}{2,})*|\S")
_SENTENCE_ENDS = frozenset('.!?:"“(')


class Cues(Settings):
    """Lowercase cue words. `inside`, `before` and `after` are relative to a name of each type."""

    titles: set[str] = Field(default_factory=set)
    """Words that precede a person name and are not part of it."""
    inside: dict[NameType, set[str]] = Field(default_factory=dict)
    before: dict[NameType, set[str]] = Field(default_factory=dict)
    after: dict[NameType, set[str]] = Field(default_factory=dict)
    joiners: set[str] = Field(default_factory=set)
    """Words allowed between the capitalized words of a name."""
    not_names: set[str] = Field(default_factory=set)
    """Capitalized words that are not names on their own."""
    places: set[str] = Field(default_factory=set)


def read_cues(file: InputFile | None, language: str) -> Cues:
    """Read `file` or the built-in cues, and add CLDR's countries, languages, months and days."""
    path = file.path if file else Path(__file__).with_name("cues") / f"{language}.yaml"
    try:
        raw_cues = yaml.safe_load("\n".join(read_lines(path))) if path.exists() else None
        cues = Cues.model_validate(raw_cues or {})
    except (yaml.YAMLError, ValidationError) as error:
        raise NamtError(f"{path} is not a valid cue file. Fix this error: {error}") from error
    try:
        locale = Locale.parse(language.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        return cues
    cues.places.update(name.lower() for name in locale.territories.values())
    for names in (locale.languages, locale.months["format"]["wide"], locale.days["format"]["wide"]):
        cues.not_names.update(name.lower() for name in names.values())
    return cues


def tag_capitalized_names(
    lines: Sequence[str], cues: Cues, common_words: Container[str] = ()
) -> list[list[Name]]:
    """Label runs of capitalized words. Cues at all mentions of a name vote on its type.

    A sentence-initial word is skipped if its lowercase form is in `lines` or `common_words`.
    """
    words = [list(_WORD.finditer(line)) for line in lines]
    word_counts = Counter(word[0] for row in words for word in row)
    word_counts.update([word.lower() for word in word_counts if word.lower() in common_words])
    votes: dict[str, Counter[NameType]] = defaultdict(Counter)
    mentions = []
    for index, row in enumerate(words):
        surface_words = [word[0] for word in row]
        for first, end_index in _find_capitalized_runs(surface_words, word_counts, cues):
            start, end = row[first].start(), row[end_index - 1].end()
            text = lines[index][start:end]
            votes[text].update(_count_type_votes(surface_words, first, end_index, cues))
            mentions.append((index, start, end, text))
    for text in [
        text for text in votes if " " in text and _select_type(text, votes[text]) == "PER"
    ]:
        for part in text.split():
            votes[part]["PER"] += 1
    names: list[list[Name]] = [[] for _ in lines]
    for index, start, end, text in mentions:
        names[index].append(Name(start, end, _select_type(text, votes[text])))
    return names


def _find_capitalized_runs(
    words: list[str], word_counts: Counter[str], cues: Cues
) -> Iterator[tuple[int, int]]:
    shape = "".join(
        _classify_word(words, position, word_counts, cues) for position in range(len(words))
    )
    for run in regex.finditer("C[CT]*(?:j[CT]+)*", shape):
        first, end_index = run.span()
        # In "Foreign Minister Wang Yi", the name begins after the last title.
        if "T" in run[0] and not _find_internal_cue_types(words[first:end_index], cues):
            first += run[0].rindex("T") + 1
        if first < end_index and shape[first] == "j":
            first += 1
        if any(word.lower() not in cues.not_names for word in words[first:end_index]):
            yield first, end_index


def _classify_word(words: list[str], position: int, word_counts: Counter[str], cues: Cues) -> str:
    """Return C (informative capital), T (capitalized title), j (joiner) or a space."""
    word = words[position]
    if not word[0].isupper():
        return "j" if word in cues.joiners else " "
    if word.lower() in cues.titles:
        return "T"
    is_sentence_initial = position == 0 or words[position - 1] in _SENTENCE_ENDS
    return " " if len(word) == 1 or (is_sentence_initial and word_counts[word.lower()]) else "C"


def _find_internal_cue_types(words: list[str], cues: Cues) -> list[NameType]:
    lower = {word.lower() for word in words}
    return [name_type for name_type, inside in cues.inside.items() if lower & inside]


def _count_type_votes(
    words: list[str], first: int, end_index: int, cues: Cues
) -> Counter[NameType]:
    preceding = words[max(first - 2, 0) : first]
    before = next((word.lower() for word in reversed(preceding) if word != "."), "")
    following = "".join(words[end_index : end_index + 1])
    votes: Counter[NameType] = Counter()
    votes.update(name_type for name_type, cue in cues.before.items() if before in cue)
    votes.update(name_type for name_type, cue in cues.after.items() if following in cue)
    votes["PER"] += 2 * (before in cues.titles)
    votes.update(_find_internal_cue_types(words[first:end_index], cues)[:1] * 6)
    votes["LOC"] += 5 * (" ".join(words[first:end_index]).lower() in cues.places)
    return +votes


def _select_type(text: str, votes: Counter[NameType]) -> NameType:
    if votes:
        return votes.most_common(1)[0][0]
    if text.isupper() or text.count(" ") > 2:
        return "ORG"
    return "PER" if " " in text else "LOC"
