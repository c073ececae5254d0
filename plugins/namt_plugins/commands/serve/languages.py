"""Language codes as LibreTranslate clients write them, and detection of the model's languages."""

from contextlib import suppress
from typing import Any

import regex
from babel import Locale, UnknownLocaleError
from babel.core import get_global
from fastapi import HTTPException

from namt_core.model import Model

_SIMPLIFIED, _TRADITIONAL = "zh-Hans", "zh-Hant"
_TRADITIONAL_CODE = regex.compile(r"(?i)zt|zh[-_](hant\b.*|tw|hk|mo)")
_UNICODE_SCRIPTS = {
    "Hans": ["Han"],
    "Hant": ["Han"],
    "Jpan": ["Han", "Hiragana", "Katakana"],
    "Kore": ["Han", "Hangul"],
}
"""The ISO 15924 codes that are not the name of one Unicode script."""
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{L}--[\p{Han}\p{Hiragana}\p{Katakana}]]+", regex.V1
)
"""A character of a script without spaces counts as a word."""


def get_base_language(code: str) -> str:
    """Return the primary language subtag: zh for zh-Hans, zh_TW or LibreTranslate's zt."""
    base = code.replace("_", "-").partition("-")[0].lower()
    return "zh" if base == "zt" else base


def describe_language(code: str) -> dict[str, str]:
    """Return the code with its English name."""
    name = code
    with suppress(UnknownLocaleError, ValueError):
        name = Locale.parse(code, sep="-").english_name or code
    return {"code": code, "name": name}


def list_languages(source: str, target: str) -> list[dict[str, Any]]:
    """Return the body of /languages. Chinese is read in both scripts, and written in simplified."""
    sources = [source, _SIMPLIFIED, _TRADITIONAL] if get_base_language(source) == "zh" else [source]
    targets = [target, _SIMPLIFIED] if target == "zh" else [target]
    targets_by_code = dict.fromkeys(sources, targets)
    targets_by_code.update({code: [] for code in targets})
    return [describe_language(code) | {"targets": codes} for code, codes in targets_by_code.items()]


def require_language_pair(model: Model, source: str, target: str) -> None:
    """Raise HTTP 400 unless `model` translates from `source`, which may be "auto", to `target`."""
    model_source, model_target = model.config.source.language, model.config.target.language
    if (
        get_base_language(source) not in ("auto", get_base_language(model_source))
        or get_base_language(target) != get_base_language(model_target)
        or bool(_TRADITIONAL_CODE.fullmatch(target))
        != bool(_TRADITIONAL_CODE.fullmatch(model_target))
    ):
        raise HTTPException(
            400, f"This server translates only from {model_source} to {model_target}."
        )


def detect_language(model: Model, text: str) -> list[dict[str, Any]]:
    """Return the model's two languages, most likely first, as the body of /detect.

    The confidence is the percentage of words in the language's script or, if the two languages
    share a script, in the model's vocabulary for that language.
    """
    codes = [model.config.source.language, model.config.target.language]
    words = _WORD.findall(text.lower())
    scripts = list(map(_compile_script_pattern, codes))
    if scripts[0] != scripts[1]:
        counts = [sum(bool(script.match(word)) for word in words) for script in scripts]
    else:
        vocabularies = model.lexicon.source_vocabulary, model.lexicon.target_vocabulary
        counts = [sum(word in vocabulary for word in words) for vocabulary in vocabularies]
    if codes[0] == "zh":
        han = "".join(filter(scripts[0].match, words))
        codes[0] = _SIMPLIFIED if model.source_tokenizer.normalize(han) == han else _TRADITIONAL
    return [
        {"confidence": round(100 * count / max(len(words), 1), 1), "language": code}
        for count, code in sorted(zip(counts, codes, strict=True), key=lambda pair: -pair[0])
    ]


def _compile_script_pattern(code: str) -> regex.Pattern[str]:
    script = get_global("likely_subtags").get(get_base_language(code), "und_Latn").split("_")[1]
    return regex.compile(
        "|".join(rf"\p{{{name}}}" for name in _UNICODE_SCRIPTS.get(script, [script]))
    )
