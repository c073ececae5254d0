"""The words by which sentence alignment compares a source sentence with a target sentence."""

from namt_core.glossary import Glossary
from namt_plugins.checkers.names.chinese_target.language import load_chinese_tokenizer
from namt_plugins.checkers.names.language import Language
from namt_plugins.checkers.names.pinyin import HAN
from namt_plugins.checkers.names.source import SourceReader
from namt_plugins.checkers.names.target import WORD


class AlignmentWords:
    """Lists normalized target-language content words, from the lexicon or else the glossary."""

    def __init__(self, reader: SourceReader, language: Language, glossary: Glossary | None) -> None:
        self._reader, self._language = reader, language
        self.has_lexicon = reader.lookup is not None
        # A plain copy, so that alignment does not count as a use of the entries.
        is_needed = glossary and not reader.lookup
        self._glossary = Glossary.from_entries(glossary.entries if glossary and is_needed else [])

    def list_target_words(self, text: str) -> set[str]:
        if HAN.search(text):
            tokens = load_chinese_tokenizer().tokenize(text)
            return {self._language.letters(token.word) for token in tokens} - {""}
        return set(map(self._language.letters, WORD.findall(text))) - self._language.stopwords

    def list_source_words(self, text: str) -> set[str]:
        tokenizer, lookup = self._reader.tokenizer, self._reader.lookup
        words = [token.word for token in tokenizer.tokenize(text)]
        if lookup:
            return set[str]().union(*map(lookup.get_translations, words)) - self._language.stopwords
        words += [span.target for span in self._glossary.find(text, tokenizer)]
        return self.list_target_words(" ".join(words))
