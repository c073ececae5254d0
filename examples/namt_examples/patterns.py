"""A tagger, for names that follow a pattern or are few enough to list."""

from collections.abc import Sequence

from namt_core.text import LanguageSide, Name
from namt_examples import PatternsSettings


class PatternTagger:
    def __init__(self, settings: PatternsSettings) -> None:
        self.patterns = settings.names

    def tag(self, lines: Sequence[str], side: LanguageSide) -> list[list[Name]]:
        return [self._find_names(line) for line in lines]

    def _find_names(self, line: str) -> list[Name]:
        """Of names that overlap, the first wins, and then the longest."""
        matches = [
            Name(*match.span(), name_type)
            for name_type, pattern in self.patterns.items()
            for match in pattern.finditer(line)
            if match[0]
        ]
        names: list[Name] = []
        for name in sorted(matches, key=lambda name: (name.start, -name.end)):
            if not names or names[-1].end <= name.start:
                names.append(name)
        return names
