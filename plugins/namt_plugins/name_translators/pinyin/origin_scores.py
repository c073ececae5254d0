"""Log odds of each origin, from a name's shape, its context and its known translations."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import exp

from namt_plugins.name_translators.pinyin.context_cues import CueFinder
from namt_plugins.name_translators.pinyin.spelling import Person
from namt_toolkit.names.matching import fold_name
from namt_toolkit.names.origins import MentionContext
from namt_toolkit.names.ranking import Origin
from namt_toolkit.names.surnames import get_surname_spellings

SINITIC_PRIORS: dict[Origin, float] = {
    "cantonese": -4.5,
    "taiwanese": -4.5,
    "singaporean": -6.0,
    "korean": -5.0,
    "vietnamese": -5.5,
}
"""Log odds against Mandarin, out of context."""
_TYPICAL_SURNAMES: dict[Origin, dict[str, float]] = {
    "korean": {"朴": 4.5, "金": 3.0, "崔": 2.0, "权": 2.5, "尹": 1.5, "申": 1.5, "姜": 1.0},
    "vietnamese": {"阮": 4.0, "黎": 2.0, "范": 1.5, "裴": 1.5, "武": 1.5},
}
"""Log ratio of a surname's frequency in the origin to that in China."""
_UNKNOWN_SURNAME_SCORE = -5.0
_MARRIED_NAME_SCORE = 4.5
_VIETNAMESE_FEMININE_SCORE = 6.0
_MODIFIER_SCORE = 8.0
_WEAK_MODIFIER_SCORE = 2.0
_NEARBY_SCORE = 1.5
_DOCUMENT_SCORE = 4.0
_TRADITIONAL_SCRIPT_SCORE = 3.0
_LISTED_SCORE = 4.0
_MIN_LISTED_PROBABILITY = 0.45


def score_person_shape(person: Person, origin: Origin) -> float:
    """Return the log odds of a Sinitic `origin` against Mandarin, from the characters alone."""
    surname = person.surnames[0]
    score = SINITIC_PRIORS[origin] + _TYPICAL_SURNAMES.get(origin, {}).get(surname, 0.0)
    if origin in _TYPICAL_SURNAMES and surname not in get_surname_spellings(origin):
        score += _UNKNOWN_SURNAME_SCORE
    if origin == "cantonese" and len(person.surnames) == 2:
        score += _MARRIED_NAME_SCORE
    if origin == "vietnamese" and person.given_name.startswith("氏"):
        score += _VIETNAMESE_FEMININE_SCORE
    return score - (len(person.given_name) == 1)


def score_context(context: MentionContext, cues: CueFinder) -> Counter[Origin]:
    """Return the log odds that the modifiers, nearby words and document add to each origin."""
    scores: dict[Origin, float] = {}
    nearby: set[Origin] = set()
    for preceding_text, following_text in context.surroundings:
        origin, is_official = cues.find_modifier_origin(preceding_text)
        if origin:
            # Many Chinese nationals work for a foreign university or company.
            is_weak = origin == "western" and not is_official
            score = _WEAK_MODIFIER_SCORE if is_weak else _MODIFIER_SCORE
            scores[origin] = max(scores.get(origin, 0.0), score)
        nearby.update(cues.find_origins(f"{preceding_text} {following_text}"))
    total = Counter(scores)
    total.update(dict.fromkeys(nearby - {"western", *scores}, _NEARBY_SCORE))
    shares = context.document.origin_shares
    total.update({o: _DOCUMENT_SCORE * share for o, share in shares.items() if o != "western"})
    if context.document.is_traditional:
        total.update(dict.fromkeys(["cantonese", "taiwanese"], _TRADITIONAL_SCRIPT_SCORE))
    # A foreigner's name is foreign in a Chinese context too, so only a modifier counts against it.
    total.update({"western": total["mandarin"] - scores.get("mandarin", 0.0)})
    return total


def score_listed_spelling(
    listed: Sequence[tuple[str, float]], spellings: Mapping[Origin, Sequence[tuple[str, float]]]
) -> dict[Origin, float]:
    """Return log odds for the origins whose `spellings` resemble the best `listed` translation."""
    if not listed or listed[0][1] < _MIN_LISTED_PROBABILITY:
        return {}
    words = set(fold_name(listed[0][0].replace("'", "")).split())
    overlaps = {
        origin: max(
            len(words & set(own)) / len(own)
            for own in (fold_name(text.replace("'", "")).split() or [""] for text, _ in texts)
        )
        for origin, texts in spellings.items()
        if texts
    }
    if overlaps.get("mandarin") == 1:
        return {"mandarin": _LISTED_SCORE}
    scores = {o: _LISTED_SCORE * (1 + overlap) for o, overlap in overlaps.items() if overlap}
    return scores | {"mandarin": -_LISTED_SCORE, "western": 0.0 if scores else _LISTED_SCORE}


def normalize_scores(scores: Mapping[Origin, float]) -> dict[Origin, float]:
    """Return the softmax of `scores`."""
    weights = {origin: exp(score) for origin, score in scores.items()}
    return {origin: weight / sum(weights.values()) for origin, weight in weights.items()}
