"""Converts one reading to the spellings that names use, the most common first."""

import re
import unicodedata

_HANGUL_START, _HANGUL_COUNT = 0xAC00, 11_172
_INITIALS = "g,kk,n,d,tt,r,m,b,pp,s,ss,,j,jj,ch,k,t,p,h".split(",")  # noqa: SIM905
_VOWELS = "a ae ya yae eo e yeo ye o wa wae oe yo u wo we wi yu eu ui i".split()  # noqa: SIM905
_FINALS = ",k,k,k,n,n,n,t,l,k,m,l,l,l,p,l,m,p,p,t,t,ng,t,t,k,t,p,t".split(",")  # noqa: SIM905

Rules = list[tuple[str, str]]

_SOUTH_KOREAN: Rules = [("^r(?=y)", ""), ("^ri$", "i")]
_CUSTOMARY_KOREAN: Rules = [
    ("^u(?=[nk]?$)", "woo"),
    ("(?<=[sjh])u(?=n?$)", "oo"),
    ("^yun$", "yoon"),
    ("^yeong$", "young"),
    ("(?<=[sj])eo(?=n|k)|(?<=[ghbm]y)eo(?=n|k)|(?<=ch)eo(?=l)", "u"),
    ("^hui$", "hee"),
    ("^g(?=[iyw]|ang)", "k"),
    ("^sin$", "shin"),
]
_NORTH_KOREAN: Rules = [("eo", "o"), ("eu", "u"), ("^g", "k"), ("^d", "t"), ("^b", "p")]
_HONG_KONG: Rules = [
    ("^jyu$", "Yu"),
    ("^ji$", "Yee"),
    ("^jyu", "Yue"),
    ("^j", "Y"),
    ("^[zc]", "ch"),
    ("^s(?=yu$|ing|eoi|eon|ek|an$|am$|oeng)", "sh"),
    ("yu$", "u"),
    ("yu", "ue"),
    ("^b", "p"),
    ("^d", "t"),
    ("^g", "k"),
    ("^waa$", "wah"),
    ("aa", "a"),
    ("eo", "u"),
    ("oe", "eu"),
    ("ou$", "o"),
    ("^si$", "sze"),
]
_WADE_GILES: Rules = [
    ("^(zh|ch)i$", "CHih"),
    ("^shi$", "shih"),
    ("^ri$", "Jih"),
    ("^[zc]i$", "tzu"),
    ("^si$", "szu"),
    ("^er$", "erh"),
    ("^(zh|j|q)", "CH"),
    ("^(z|c(?!h))", "ts"),
    ("^x", "hs"),
    ("^r", "J"),
    ("^b", "p"),
    ("^d", "t"),
    ("^g", "k"),
    ("(?<=[iy])an$", "en"),
    ("ong$", "ung"),
    ("(?<=[iuüy])e$", "eh"),
    ("^you$", "yu"),
    ("(?<=[kh])e$", "o"),
    ("(?<![kh])uo$", "o"),
    ("(?<=k)ui$", "uei"),
    ("ü", "u"),
]


def _apply_rules(syllable: str, rules: Rules) -> str:
    """Apply `rules` in order. Uppercase in a replacement protects it from later rules."""
    for pattern, replacement in rules:
        syllable = re.sub(pattern, replacement, syllable)
    return syllable.lower()


def spell_hangul(syllable: str) -> tuple[str, str, str] | None:
    """Return the customary, revised and North Korean spellings, or None if it is not hangul."""
    code = ord(syllable[0]) - _HANGUL_START
    if not 0 <= code < _HANGUL_COUNT:
        return None
    initial, rest = divmod(code, len(_VOWELS) * len(_FINALS))
    vowel, final = divmod(rest, len(_FINALS))
    letters = _INITIALS[initial] + _VOWELS[vowel] + _FINALS[final]
    revised = _apply_rules(letters, _SOUTH_KOREAN)
    return _apply_rules(revised, _CUSTOMARY_KOREAN), revised, _apply_rules(letters, _NORTH_KOREAN)


def spell_jyutping(syllable: str) -> str:
    """Return the Hong Kong government's spelling of a Jyutping syllable."""
    return _apply_rules(syllable.rstrip("123456"), _HONG_KONG)


def spell_wade_giles(pinyin: str) -> str:
    """Return the Wade-Giles spelling of a toneless pinyin syllable, as in Taiwanese passports."""
    return _apply_rules(pinyin.lower(), _WADE_GILES)


def strip_diacritics(text: str) -> str:
    """Return `text` without accents, as English news writes Vietnamese and Japanese names."""
    letters = unicodedata.normalize("NFD", text.replace("Đ", "D").replace("đ", "d"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
