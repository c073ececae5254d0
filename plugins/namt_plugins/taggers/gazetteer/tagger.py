"""The `gazetteer` tagger."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from namt_core.model import Model
from namt_core.text import LanguageSide, Name
from namt_core.training_data import TrainingData
from namt_plugins.taggers.gazetteer import GazetteerSettings
from namt_plugins.taggers.gazetteer.arcs import ArcGenerator
from namt_plugins.taggers.gazetteer.compounds import join_compounds
from namt_plugins.taggers.gazetteer.lattice import find_best_path
from namt_plugins.taggers.gazetteer.lexicon import Lexicon, build_lexicon
from namt_toolkit.names.candidates import get_name_lists
from namt_toolkit.names.capitalization import read_cues, tag_capitalized_names
from namt_toolkit.names.list_index import ListIndex
from namt_toolkit.names.titles import find_listed_titles


class GazetteerTagger:
    """Tags Chinese with a lattice of words and names, and the other side by capitalization."""

    def __init__(self, settings: GazetteerSettings) -> None:
        self._settings = settings

    def train(self, data: TrainingData, directory: Path) -> None:
        """Extract the tables from CC-CEDICT. No corpus is read."""
        build_lexicon(directory)

    def load(self, directory: Path, model: Model) -> None:
        """Load the tables."""
        self._model = model
        self._lexicon = Lexicon(directory)
        source, target = model.config.languages
        self._chinese_side = "source" if source.startswith("zh") else "target"
        self._cues = read_cues(None, target if source.startswith("zh") else source)

    def tag(self, lines: Sequence[str], side: LanguageSide) -> list[list[Name]]:
        """Return each line's names."""
        if side != self._chinese_side:
            tagged = tag_capitalized_names(lines, self._cues, self._lexicon.english_words)
            if side == "target":
                return tagged
            return [
                [self._correct_type(line[name.start : name.end], name) for name in names]
                for line, names in zip(lines, tagged, strict=True)
            ]
        tokenizer = self._model.get_component(f"{side}_tokenizer")
        return [self._tag_chinese(tokenizer.normalize(line)) for line in lines]

    def _correct_type(self, text: str, name: Name) -> Name:
        """Replace the type of a capitalized source name if the lists or its words contradict it."""
        types = self._index.get_types(text)
        words = text.lower().split()
        if not types and name.type == "PER" and len(words) > 1:
            is_common = words[0] in self._cues.not_names or all(
                word in self._lexicon.english_words for word in words
            )
            types = {"ORG"} if is_common else types
        return name._replace(type=min(types)) if types and name.type not in types else name

    def _tag_chinese(self, text: str) -> list[Name]:
        path = find_best_path(self._generator.generate_arcs(text), len(text))
        names = join_compounds(text, path, self._lexicon.cues)
        titles = list(find_listed_titles(text, self._index.lists))
        covered = {offset for title in titles for offset in range(title.start, title.end)}
        names = sorted(titles + [name for name in names if name.start not in covered])
        return [name for name in names if name.confidence >= self._settings.min_confidence]

    @cached_property
    def _index(self) -> ListIndex:
        """The model's name lists, or none while its name translators are not yet trained."""
        is_trained = any(slot.startswith("name_translator.") for slot in self._model.directories)
        return ListIndex(get_name_lists(self._model).values() if is_trained else ())

    @cached_property
    def _generator(self) -> ArcGenerator:
        return ArcGenerator(self._lexicon, self._index)
