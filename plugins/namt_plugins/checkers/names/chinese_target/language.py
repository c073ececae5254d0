"""Recognizes a Chinese target, and supplies the tools of both its sides."""

from functools import cache

from namt_core.contracts import Tokenizer
from namt_core.glossary import Glossary
from namt_core.registry import load_installed_registry
from namt_plugins.checkers.names.language import Language
from namt_plugins.checkers.names.pinyin import HAN
from namt_toolkit.glossaries.scripts import get_primary_language

ENGLISH = Language("en")
"""The word lists of the source side."""


def is_chinese_target(languages: tuple[str, str] | None, glossary: Glossary | None) -> bool:
    """Return whether the target is Chinese, by a model's `languages` or else by `glossary`."""
    if languages:
        return get_primary_language(languages[1]) == "zh"
    entries = glossary.entries if glossary else []
    return sum(bool(HAN.search(e.target)) - bool(HAN.search(e.source)) for e in entries) > 0


@cache
def load_chinese_tokenizer() -> Tokenizer:
    """Return the `chinese` tokenizer."""
    component = load_installed_registry().get("tokenizer", "chinese")
    return component.resolve()(component.settings())
