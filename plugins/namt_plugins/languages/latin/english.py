"""English abbreviations and contractions."""

import re

from namt_core.text import Token

ABBREVIATIONS = (
    "Mr Mrs Ms Messrs Dr Prof Rev Hon Gen Col Lt Sgt Capt Maj Adm Sen Rep Gov Pres St Mt Jr Sr "
    "Co Corp Inc Ltd Bros Ph.D Jan Feb Aug Sep Sept Oct Nov Dec vs etc approx"
)

_SHORT_WORDS = "a an and as at but by for from in into nor of on or per the to via with"
TITLE_LOWERCASE_WORDS = frozenset(_SHORT_WORDS.split())

_CONTRACTION = re.compile(r"(.+?)(n't|'s|'re|'ve|'ll|'m|'d)")
_CLITICS = {"n't": "not", "'re": "are", "'ve": "have", "'ll": "will", "'m": "am"}
_STEMS = {"won't": "will", "shan't": "shall"}
_TAKES_IS = ("it", "that", "there", "here", "he", "she", "what", "who", "where", "how")
_SUBJECT = re.compile(r" (?:I|you|he|she|it|we|they)\b")
_PARTICIPLE = re.compile(r" (?:been|got|had|become)\b")


def expand_contraction(token: Token, line: str) -> list[Token]:
    """Split and expand a contraction, so that spoken and written text share a vocabulary."""
    match = _CONTRACTION.fullmatch(token.word)
    if match is None or token.word in ("let's", "ain't"):
        return [token]
    stem, clitic = match.groups()
    if clitic == "n't" and _SUBJECT.match(line, token.end):
        return [token]  # "Is not it" is ungrammatical.
    if token.word == "can't":
        return [token._replace(word="cannot")]
    word = _CLITICS.get(clitic, clitic)
    if clitic == "'s" and stem in _TAKES_IS:
        word = "has" if _PARTICIPLE.match(line, token.end) else "is"
    split_offset = token.end - len(clitic)
    return [
        Token(_STEMS.get(token.word, stem), token.start, split_offset),
        Token(word, split_offset, token.end),
    ]
