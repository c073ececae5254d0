"""Extracts proper nouns from CC-CEDICT.

Glosses are prose, such as "Xihe county in Longnan, Gansu". The name is the capitalized prefix.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import regex

from namt_core.text import NameType
from namt_toolkit.formats.cedict import CedictEntry, read_entries
from namt_toolkit.names.list_files import ListedName

_REFERENCE = re.compile(r"(?:abbr\. (?:for|of)|see|variant of) (?:[^|[ ]+\|)?(?P<source>[^[/, ]+)")
_CAPITALIZED_PHRASE = re.compile(r"[A-Z]\w+ (?:of |for |and )?[A-Z]")
_ANNOTATION = re.compile(r"\([^()]*\)|\[[^]]*\]|\S*[\u2e80-\U0003ffff][^\s,]*")
_LEAD_IN = re.compile(r"^(?:abbr\. (?:for|of)\b|(?:\w+ )?variant of\b|[\s,]|the\b|surname\b)+")
_ALTERNATIVE = re.compile(r"^[A-Z][^,(]* or (?=[A-Z])")
_ACRONYM = re.compile(r"\((?:abbr\. )?([A-Z][A-Z&]{2,7})\)")
_NOT_ACRONYMS = {"PRC", "ROC", "USA", "TCM", "USSR", "UAE"}
_GENERIC = "county|district|province|prefecture|river|lake|island|township|autonomous \\w+"
_WORD = r"(?:(?:al-|[dl]')?\p{Lu}|[ei]\p{Lu})[\w'’&.-]*"
_LINK = r"(?:of the|of|for the|for|and|on|&|de|da|del|van|von|bin|la|le)"
_NAME = regex.compile(
    rf"(?P<name>{_WORD}(?: (?:{_LINK} )?{_WORD})*)(?: (?P<generic>{_GENERIC})\b)?"
    r"(?=$|[,;]| (?:in|or|at|near|of|between|on|that|city|town|village|to"
    r"|[\w-]+[ -](?:level|city|district)|\d+)\b)"
)
_TYPE_PATTERNS: list[tuple[NameType, re.Pattern[str]]] = [
    (
        "PER",
        re.compile(
            r"\((?:c\. )?\d{3,4}(?: BC)?-|(?:\(|given |person |sur|family )name\)|\bsurname [A-Z]"
        ),
    ),
    (
        "ORG",
        re.compile(
            r"company|corporation|manufacturer|brand|universit|college|institut|academy|agency"
            r"|newspaper|\bbank|ministry|committee|commission|association|party|organi[sz]ation"
            r"|airline|website|\bclub|\bteam|retailer",
            re.IGNORECASE,
        ),
    ),
    (
        "LOC",
        re.compile(
            rf"\b(?:{_GENERIC}|city|town|capital|state|region|country|mountains?|mt|sea)\b",
            re.IGNORECASE,
        ),
    ),
]
# A gloss says "Yuhong district" even where the source is the bare name.
_UNIT = re.compile(r" (?:County|District|Province|Prefecture|Township)$")
_ENDS_IN_UNIT = re.compile(r"(?:[县区省乡镇道]|(?<=..)[州府])$")
_GLOSS_RANK_DECAY = 0.4


def extract_proper_nouns() -> Iterator[tuple[ListedName, float]]:
    """Yield each name with a weight that decays with the rank of its gloss."""
    # A single character is a surname or an abbreviation, and too ambiguous to list.
    entries = [entry for entry in read_entries() if len(entry.source) > 1]
    names: dict[str, list[tuple[ListedName, float]]] = defaultdict(list)
    for entry in entries:
        names[entry.source] += _extract_entry_names(entry)
    for entry in entries:
        source, reference = entry.source, _REFERENCE.match(entry.glosses)
        if reference and not names[source]:
            names[source] = [(n._replace(source=source), w) for n, w in names[reference["source"]]]
    return chain.from_iterable(names.values())


def _extract_entry_names(entry: CedictEntry) -> Iterator[tuple[ListedName, float]]:
    source, reading, glosses = entry
    # The reading of a proper noun is capitalized per word, but that of many organizations is not.
    is_proper = reading[0].isupper()
    if not is_proper and not _CAPITALIZED_PHRASE.search(glosses):
        return
    if "unspecified person" in glosses:  # 张三 is a real name too, and not "John Doe".
        return
    entry_type = next(
        (entry_type for entry_type, pattern in _TYPE_PATTERNS if pattern.search(glosses)), None
    )
    names = [
        name
        for gloss in glosses.split("/")
        for name in _iter_gloss_names(gloss)
        if is_proper or " " in name
    ]
    if not _ENDS_IN_UNIT.search(source):
        names = [_UNIT.sub("", name) for name in names]
    if entry_type == "PER" and is_proper and reading[1:].islower():
        names = [name.split()[-1] for name in names]
    for rank, target in enumerate(dict.fromkeys(names)):
        yield ListedName(source, target, entry_type), _GLOSS_RANK_DECAY**rank


def _iter_gloss_names(gloss: str) -> Iterator[str]:
    """Yield the name that `gloss` begins with, its alternative after "or", and its acronym."""
    if name := _extract_gloss_name(gloss):
        yield name
        if (alternative := _extract_gloss_name(_ALTERNATIVE.sub("", gloss))) and gloss.startswith(
            f"{name} or "
        ):
            yield alternative
        if " " in name:
            yield from (text for text in _ACRONYM.findall(gloss)[:1] if text not in _NOT_ACRONYMS)


def _extract_gloss_name(gloss: str) -> str | None:
    stripped = " ".join(_ANNOTATION.sub("", gloss).split()).replace(" ,", ",")
    match = _NAME.match(_LEAD_IN.sub("", stripped))
    if match is None:
        return None
    name = re.sub(r"^Mt\.? ", "Mount ", match["name"])
    return f"{name} {(match['generic'] or '').title()}".strip()
