"""What `interfaces.py` times: each feature as a command, a Python call and a request."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from namt_core import Translator
from namt_core.config.schema import Config
from namt_core.lines import read_lines
from namt_core.model import Model
from namt_core.storage.model_directory import load_model
from namt_toolkit.formats.translations import format_moses_lines

GLOSSARY_ENTRIES = 500


@dataclass(frozen=True)
class Text:
    source: list[str]
    reference: list[str]
    docs: list[str]
    terms: dict[str, str] = field(default_factory=dict)
    lists: list[Any] = field(default_factory=list)
    """Each line's best translations."""

    def slice_lines(self, start: int, end: int) -> "Text":
        lines = ("source", "reference", "docs", "lists")
        return replace(self, **{name: getattr(self, name)[start:end] for name in lines})

    def write(self, directory: Path) -> dict[str, Path]:
        lists = (
            format_moses_lines(index, translations, []).rstrip("\n")
            for index, translations in enumerate(self.lists)
        )
        files = {"SOURCE": self.source, "REFERENCE": self.reference, "DOCS": self.docs}
        for name, lines in {
            **files,
            "TERMS": map("\t".join, self.terms.items()),
            "LISTS": lists,
        }.items():
            (directory / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return {path.name: path for path in directory.iterdir()}


def read_sets(sets: list[Path], model: Model, max_lines: int) -> Text:
    source, reference, docs = [], [], []
    for path in sets:
        source += (lines := read_lines(path.with_suffix(f".{model.config.source.language}")))
        reference += read_lines(path.with_suffix(f".{model.config.target.language}"))
        ids = path.with_suffix(".docs")
        docs += (
            read_lines(ids) if ids.exists() else [str(index // 20) for index in range(len(lines))]
        )
    words = {token.word for line in source for token in model.source_tokenizer.tokenize(line)}
    longest = sorted(filter(str.isalpha, words), key=lambda word: (-len(word), word))
    terms = {word: f"Term{index}" for index, word in enumerate(longest[:GLOSSARY_ENTRIES])}
    return Text(source, reference, docs, terms).slice_lines(0, max_lines)


class Feature(NamedTuple):
    command: str
    python: Callable[[Translator, Text], Any] | None = None
    http: Callable[[Text], tuple[str, dict[str, Any]]] | None = None
    is_applicable: Callable[[Config], Any] = lambda config: True
    prepare: Callable[[Text, Path], Text] = lambda text, model: text
    subsample_factor: int = 1
    """Only one line in this many is used."""


def _make_translation_feature(
    flags: str, options: Callable[[Text], dict[str, Any]], **overrides: Any
) -> Feature:
    details = "jsonl" in flags
    overrides.setdefault("subsample_factor", 3 if flags else 1)
    return Feature(
        f"translate MODEL -i SOURCE --threads 1 {flags}",
        lambda translator, t: list(translator.stream(t.source, details=details, **options(t))),
        lambda t: ("/v1/translate", {"text": t.source, **options(t)}),
        **overrides,
    )


def _add_markup(text: Text, model: Path) -> Text:
    return replace(text, source=[f'<n translation="Item">1</n> {line}' for line in text.source])


def _add_nbest_lists(text: Text, model: Path) -> Text:
    lines = text.source[: len(text.source) // FEATURES["rerank 100"].subsample_factor]
    lists = Translator.load(model, overrides=["rerankers=[]"]).stream(
        lines, nbest=100, details=False
    )
    return replace(text, lists=list(lists))


def _translate_source(text: Text, model: Path) -> Text:
    translator = Translator.load(model, overrides=["decoder.beam=1", "rerankers=[]"])
    return replace(text, source=translator.translate(text.source))


def _extract_names(text: Text, model: Path) -> Text:
    tagged = zip(text.source, load_model(model).tagger.tag(text.source, "source"), strict=True)
    people = [line[n.start : n.end] for line, names in tagged for n in names if n.type == "PER"]
    return replace(text, source=list(dict.fromkeys(people)))


def _has_names(config: Config) -> bool:
    return config.names is not None


FEATURES = {
    "translate": _make_translation_feature("", lambda t: {})._replace(
        http=lambda t: ("/translate", {"q": t.source, "source": "auto", "target": "en"})
    ),
    "documents": _make_translation_feature("--docs DOCS", lambda t: {"docs": t.docs}),
    "glossary": _make_translation_feature("--glossary TERMS", lambda t: {"glossary": t.terms}),
    "markup": _make_translation_feature(
        "--markup", lambda t: {"markup": True}, prepare=_add_markup
    ),
    "details": _make_translation_feature("--format jsonl", lambda t: {}),
    "100-best": _make_translation_feature(
        "--format jsonl --nbest 100", lambda t: {"nbest": 100}, subsample_factor=10
    ),
    "check": Feature(
        "check MODEL --source SOURCE --translation REFERENCE --docs DOCS",
        http=lambda t: (
            "/v1/check",
            {"source": t.source, "translation": t.reference, "docs": t.docs},
        ),
        is_applicable=_has_names,
    ),
    "check glossary": Feature("check --source SOURCE --translation REFERENCE --glossary TERMS"),
    "names tag": Feature(
        "names tag MODEL -i SOURCE",
        lambda translator, t: translator.model.tagger.tag(t.source, "source"),
        is_applicable=_has_names,
    ),
    "names extract": Feature(
        "names extract MODEL --source SOURCE --docs DOCS", is_applicable=_has_names
    ),
    "names translate": Feature(
        "names translate MODEL --type PER -i SOURCE",
        is_applicable=_has_names,
        prepare=_extract_names,
    ),
    "rerank 100": Feature(
        "rerank MODEL --source SOURCE --nbest LISTS",
        is_applicable=lambda config: config.rerankers,
        prepare=_add_nbest_lists,
        subsample_factor=10,
    ),
    "perplexity": Feature("perplexity MODEL -i REFERENCE"),
    "score": Feature("score SOURCE --ref REFERENCE", prepare=_translate_source),
}
