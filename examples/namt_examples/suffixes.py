"""A name translator. It derives 上海大学 from the mined translation of 上海."""

from math import log
from pathlib import Path

from namt_core.model import Model
from namt_core.text import Candidate, NameType
from namt_examples import SuffixesSettings


class SuffixTranslator:
    def __init__(self, settings: SuffixesSettings) -> None:
        self.patterns = sorted(settings.patterns.items(), key=lambda item: -len(item[0]))

    def load(self, model_directory: Path, model: Model) -> None:
        self.names = model.name_table

    def translate(self, name: str, name_type: NameType, limit: int) -> list[Candidate]:
        for suffix, pattern in self.patterns:
            if name.lower().endswith(suffix):
                known = self.names.renderings(name[: -len(suffix)])
                total = sum(count for _, count in known)
                return [
                    Candidate(pattern.replace("{}", text), log(count / total))
                    for text, count in known[:limit]
                ]
        return []
