"""Finds the accepted translations of English names in a Chinese line."""

import re
from collections.abc import Iterator

from namt_plugins.checkers.names.chinese_target.language import ENGLISH
from namt_plugins.checkers.names.chinese_target.line import ChineseLine
from namt_plugins.checkers.names.source import Mention, SourceLine
from namt_toolkit.names.findings import Span

_GENERIC_SUFFIX = re.compile(
    r"(?<=..)(?:[省市县州区镇村郡岛]|(?:人民|联邦)?共和国|(?:股份)?(?:有限)?公司|集团)$"
)
_FEATURE_NOUN = re.compile(r"^(?:Mount|Lake) | (?:River|Lake|Mountains?|Islands?|Road|Street)$")
_MIN_SHARED_FRACTION = 0.6


def find_accepted_spans(mention: Mention, source: SourceLine, target: ChineseLine) -> list[Span]:
    """Return the occurrences of the longest accepted form of `mention` in `target`, if any."""
    if entry := mention.entry:
        texts = [entry.target, *entry.variants, entry.short_form]
    else:
        texts = [mention.text, *_iter_expected_forms(mention, source)]
    for text in sorted(filter(None, texts), key=len, reverse=True):
        if spans := target.find_text(text):
            return spans
    if entry:
        return []
    is_person = mention.type == "PER"
    name = mention.text if is_person else _strip_generic_words(mention.text)
    return [
        (start, end) for start, end in target.find_reading(name) if is_person or end > start + 1
    ]


def _strip_generic_words(name: str) -> str:
    return ENGLISH.strip_generic_words(_FEATURE_NOUN.sub("", name))


def _iter_expected_forms(mention: Mention, source: SourceLine) -> Iterator[str]:
    """Yield the candidates, their short forms, and for a person the forms of each word."""
    if not (mention.expected and source.lookup):
        return
    for text in [*mention.expected.texts, *mention.expected.listed]:
        yield text
        if mention.type == "PER":
            yield from (part for part in text.split("·") if len(part) > 1)
        else:
            yield _GENERIC_SUFFIX.sub("", text)
    words = mention.text.split()
    if mention.type == "PER" and len(words) > 1:
        yield from source.lookup.get_listed(words[-1], "PER")
    if len(words) == 1:
        yield from (t for t in source.lookup.get_translations(words[0].lower()) if len(t) > 1)


def is_reworded(mention: Mention, source: SourceLine, target: ChineseLine) -> bool:
    """Return whether `target` contracts (港澳), expands or reorders a place or organization."""
    if mention.type == "PER" or not mention.expected:
        return False
    best = mention.expected.best
    others = [m.expected.best for m in source.mentions if m.expected and m is not mention]
    pairs = {a + b for other in others for a in best for b in other if a != b and len(other) < 5}
    if mention.type == "LOC" and len(best) < 5:
        contractions = {text for pair in pairs for text in (pair, pair[::-1])}
        spans = (
            span for text in contractions if not text.isascii() for span in target.find_text(text)
        )
        if any(map(target.is_unmatched, spans)):
            return True
    if mention.type == "ORG" and re.search(".{0,3}".join(map(re.escape, best)), target.normalized):
        return True
    unmatched = {c for i, c in enumerate(target.normalized) if i not in target.matched_offsets}
    return any(
        len(text) > 3 and len(unmatched.intersection(text)) >= _MIN_SHARED_FRACTION * len(set(text))
        for text in mention.expected.texts
        if " " in mention.text or mention.text.isupper()
    )


def has_country_initial(mention: Mention, source: SourceLine, target: ChineseLine) -> bool:
    """Return whether a country may be written as its first character (美方), or as 我国."""
    best = mention.expected.best if mention.expected else ""
    if best not in source.document.reader.countries:
        return False
    tagged = {i for name in target.names if name.end - name.start > 2 for i in range(*name[:2])}
    occupied = (tagged | target.matched_offsets).__contains__
    initial = "[中华]" if best == "中国" else best[0]
    initials = "".join({name[0] for name in source.document.reader.countries})
    pattern = (
        rf"{initial}(?=[方军媒企资外欧非{initials}])|(?<=[对访驻在来赴旅欧{initials}]){initial}"
    )
    matches = re.finditer(f"{pattern}|[我该两全本]国|国[内家]", target.normalized)
    return not all(occupied(match.start()) for match in matches)
