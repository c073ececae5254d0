"""Config overrides for the toy system with all name translators, and a fake tagger."""

import re
from pathlib import Path

from conftest import TOY_DATA
from namt_core import Translator
from namt_core.storage.model_directory import load_model
from namt_core.text import Name

TRANSLITERATIONS = (
    Path(__file__).parents[1] / "plugins" / "name_translators" / "transliteration" / "pairs.tsv"
)
_TRANSLATORS = (
    "[mined, dictionary, pinyin, "
    f"{{use: transliteration, files: ['{TRANSLITERATIONS}']}}, org_chunks]"
)
ALL_TRANSLATORS = f"names.translators={_TRANSLATORS}"
NAMED = (
    f"names={{tagger: bilingual, pairer: joint, translators: {_TRANSLATORS}}}",
    "proposers=[chinese_numbers, name_memory]",
    "data.tune=null",
)
LABELED_NAMES = (
    f"names={{tagger: {{use: bilingual, source_labels: [{TOY_DATA / 'labels.zh.jsonl'}], "
    f"target_labels: [{TOY_DATA / 'labels.en.jsonl'}]}}, pairer: joint, "
    "translators: [mined, pinyin]}"
)
"""A `names` section whose tagger is trained on the demo's labels."""
NAME_MEMORY_OVERRIDES = (
    LABELED_NAMES,
    "proposers=[chinese_numbers, name_memory]",
    "rerankers=[names]",
)


class ListedTagger:
    """Tags the keys of `types`, longest first. `skip` lists line indices to leave untagged."""

    def __init__(self, types, confidence=1.0, skip=()):
        self.types, self.confidence, self.skip = types, confidence, skip
        self.pattern = re.compile("|".join(map(re.escape, sorted(types, key=len, reverse=True))))

    def tag(self, lines, side):
        return [
            [
                Name(*m.span(), self.types[m[0]], self.confidence)
                for m in self.pattern.finditer(line)
            ]
            if self.types and index not in self.skip
            else []
            for index, line in enumerate(lines)
        ]


def load_translator(model_directory, tagger, *overrides):
    """Load a translator whose tagger is `tagger`, or a `ListedTagger` if that is a dict."""
    model = load_model(model_directory, (), overrides)
    vars(model)["tagger"] = ListedTagger(tagger) if isinstance(tagger, dict) else tagger
    return Translator(model)


def translate_name(model_directory, translator, name, name_type, *overrides):
    """Return the candidate texts of one name translator, best first."""
    component = load_model(model_directory, (), overrides).get_component(
        f"name_translator.{translator}"
    )
    return [candidate.text for candidate in component.translate(name, name_type, 5)]


def get_translated_names(translation):
    """Return the target text of each name in `translation`."""
    return [translation.text[slice(*name.target)] for name in translation.names if name.target]
