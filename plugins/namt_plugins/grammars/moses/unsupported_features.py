"""Detects the features of a model that a Moses export cannot reproduce."""

from collections import Counter
from collections.abc import Iterator, Sequence

from namt_core.contracts import Reviser, SpanFeature, SparseSpanFeature, TransitionFeature
from namt_core.model import Model
from namt_plugins.grammars.moses import ini
from namt_plugins.grammars.moses.entries import InputSentence
from namt_toolkit.facts.rule_filter import get_rule_filter
from namt_toolkit.facts.sentence_constraints import has_constraints
from namt_toolkit.search.feature_set import FeatureSet


def iter_unsupported_features(
    model: Model, features: FeatureSet, inputs: Sequence[InputSentence] | None
) -> Iterator[str]:
    """Yield a description of each unsupported feature. `inputs` is None without `--filter`."""
    yield from _describe_components(model, features)
    yield from _describe_proposers(model) if inputs is None else _describe_inputs(inputs)
    yield from _describe_fact_constraints(model, inputs)


def _describe_fact_constraints(
    model: Model, inputs: Sequence[InputSentence] | None
) -> Iterator[str]:
    rule_filter = get_rule_filter(model)
    if rule_filter is None:
        return
    description = "the constraints that keep negators, casualty words and amounts in context"
    if inputs is None:
        if rule_filter.source.classes:
            yield description
    elif count := sum(
        has_constraints(rule_filter, line.words, line.lattice.tokens["word"]) for line in inputs
    ):
        yield f"in {count} of {len(inputs)} sentences, {description}"


def _describe_components(model: Model, features: FeatureSet) -> Iterator[str]:
    for name in model.decoder.weights:
        if name not in (ini.GLUE, ini.DISTORTION):
            yield f"the decoder's feature '{name}'"
    functions = model.get_components("feature")
    transitions = [name for name, f in functions.items() if isinstance(f, TransitionFeature)]
    for name, function in functions.items():
        has_weights = name in features.weights.sparse and isinstance(function, SparseSpanFeature)
        if isinstance(function, SpanFeature) or has_weights:
            yield f"the part of the feature '{name}' that depends on the sentence"
        if name in transitions[1:]:
            yield f"the second reordering model '{name}'"
    for name, lm in model.get_components("language_model").items():
        if lm.adaptive:
            yield f"the adaptive language model '{name}', whose weight goes to the static ones"
    for name, proposer in model.get_components("proposer").items():
        if isinstance(proposer, Reviser):
            yield f"the second pass of '{name}'"
    for use in model.config.rerankers:
        yield f"the reranker '{use.name}'"


def _describe_proposers(model: Model) -> Iterator[str]:
    names = ["name translation"] if model.config.names else []
    for description in names + [f"the proposer '{use.name}'" for use in model.config.proposers]:
        yield f"{description}, as there is no --filter"


def _describe_inputs(inputs: Sequence[InputSentence]) -> Iterator[str]:
    counts = Counter(description for line in inputs for description in _describe_sentence(line))
    for description, count in counts.items():
        yield f"in {count} of {len(inputs)} sentences, {description}"


def _describe_sentence(line: InputSentence) -> Iterator[str]:
    if line.has_lm_placeholders and line.real_words:
        yield "the placeholders that language models see for numbers and names, so scores differ"
    elif line.has_lm_placeholders:
        yield (
            "the real words of numbers and names. To keep scores equal, Moses prints the language "
            "model's placeholders, so a number may be another. To read its output, use --real-words"
        )
    if line.lattice.tokens["is_wall"].any():
        yield "the constraint against reordering across a tag"
    if any(not filler.width for filler in line.fillers):
        yield "inserted words"
    if any(filler.width > line.max_span for filler in line.fillers):
        yield "proposals longer than max_span"
