"""The `Language` component for Chinese."""

from collections.abc import Mapping

from namt_core.plugin import Settings
from namt_plugins.languages.chinese.glossary_patterns import GLOSSARY_PATTERNS
from namt_plugins.languages.chinese.word_classes import WORD_CLASSES
from namt_toolkit.facts.quantities import Quantity


class Chinese:
    """Static knowledge of Chinese."""

    glossary_patterns: Mapping[str, str] = GLOSSARY_PATTERNS
    word_classes = WORD_CLASSES
    script_pattern = r"[\u3400-\u9fff]"

    def split_words(self, text: str) -> list[str]:
        from namt_plugins.languages.chinese.tokenizer import ChineseTokenizer

        return [token.word for token in ChineseTokenizer(Settings()).tokenize(text)]

    def find_quantities(self, text: str) -> list[Quantity]:
        from namt_plugins.languages.chinese.parser import find_quantities

        return find_quantities(text)
