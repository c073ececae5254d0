"""Small components to copy from. namt imports this file on every start, so it stays light."""

from re import Pattern
from typing import Annotated

from pydantic import Field, StringConstraints

from namt_core import Component, Registrar, Settings, hookimpl
from namt_core.config.fields import Of, Use
from namt_core.contracts import FeatureFunction, LmProvider, NameTranslator, Reranker, TopicAnalyzer
from namt_core.text import NameType

Keyword = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]


class PunctuationSettings(Settings):
    ignore: str = "-'"
    """Marks that do not count."""


class ClausesSettings(Settings):
    marks: str = ",;:—"
    """The marks that end a clause, as the tokenizer normalizes them."""


class RepeatsSettings(Settings):
    min_letters: int = Field(4, ge=1)
    """Shorter words, such as "the" and "of", may be repeated freely."""


class FocusedSettings(Settings):
    words: list[Keyword] = Field(min_length=1)
    """Target words. A training sentence that has one of them is kept."""
    lm: Annotated[Use, Of("language_model")] = Field({"use": "ngram", "order": 3})  # type: ignore[assignment]
    """Estimates the model."""


class KeywordsSettings(Settings):
    topics: list[list[Keyword]] = Field(min_length=1)
    """For each topic, the source words that point to it."""


class SuffixesSettings(Settings):
    patterns: dict[Keyword, Annotated[str, Field(pattern=r"\{\}")]] = Field(min_length=1)
    """For each ending of a name, its translation, with {} for the rest: {大学: "{} University"}."""


class PatternsSettings(Settings):
    names: dict[NameType, Pattern[str]] = Field(min_length=1)
    """A regular expression for each type of name, for both languages."""


@hookimpl
def namt_register_feature_functions(register: Registrar[FeatureFunction]) -> None:
    register(
        "punctuation",
        "namt_examples.punctuation:Punctuation",
        "Counts the punctuation marks that a rule adds or drops",
        PunctuationSettings,
    )
    register(
        "clauses",
        "namt_examples.clauses:Clauses",
        "Counts rules that span a comma, or the like, and other words",
        ClausesSettings,
    )


@hookimpl
def namt_register_lm_providers(register: Registrar[LmProvider]) -> None:
    register(
        "focused",
        "namt_examples.focused:FocusedModel",
        "An n-gram model of the training sentences that hold given words",
        FocusedSettings,
        trains_on=["text"],
    )
    register(
        "compiled_bigram",
        "namt_examples.compiled_lm:CompiledBigramModel",
        "A bigram model that search calls as a compiled function",
        trains_on=["text"],
    )
    register(
        "sentence_cache",
        "namt_examples.cache_lm:CacheModel",
        "A cache model over the whole sentence, for n-best lists",
        trains_on=["text"],
    )


@hookimpl
def namt_register_topic_analyzers(register: Registrar[TopicAnalyzer]) -> None:
    register(
        "keywords",
        "namt_examples.keywords:KeywordTopics",
        "Topics that you define by their source words",
        KeywordsSettings,
        trains_on=["text"],
    )


@hookimpl
def namt_register_name_translators(register: Registrar[NameTranslator]) -> None:
    register(
        "suffixes",
        "namt_examples.suffixes:SuffixTranslator",
        "Translates a known name with a new ending",
        SuffixesSettings,
    )


@hookimpl
def namt_register_rerankers(register: Registrar[Reranker]) -> None:
    register(
        "repeats",
        "namt_examples.repeats:Repeats",
        "Counts words that are repeated in the translation but not in the source",
        RepeatsSettings,
    )


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "tagger",
            "patterns",
            "namt_examples.patterns:PatternTagger",
            "Finds names by regular expressions",
            PatternsSettings,
        )
    ]
