"""The `Language` component for English."""

from collections.abc import Mapping

from namt_plugins.languages.latin.glossary_patterns import GLOSSARY_PATTERNS
from namt_plugins.languages.latin.word_classes import WORD_CLASSES, split_words
from namt_toolkit.facts.quantities import Quantity


class English:
    """Static knowledge of English."""

    glossary_patterns: Mapping[str, str] = GLOSSARY_PATTERNS
    word_classes = WORD_CLASSES
    script_pattern = "[A-Za-z]+"

    def split_words(self, text: str) -> list[str]:
        return split_words(text)

    def find_quantities(self, text: str) -> list[Quantity]:
        from namt_plugins.languages.latin.english_quantities import find_quantities

        return find_quantities(text)
