"""Looks up the rules of a source phrase."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from namt_core.characters import fold_case, strip_invisible
from namt_core.errors import NamtError
from namt_core.model import Model
from namt_core.vocabulary import FIRST_WORD
from namt_toolkit.explanation.tracing import TracingEngine, format_symbols

MAX_PHRASE_CHARACTERS = 200


@dataclass(frozen=True)
class Rule:
    """A stored rule. Gaps are [X1] and [X2], and name slots are such as [PER]."""

    source: str
    target: str
    count: float
    """Its training count, with corpus weights."""
    score: float | None
    """The score by which search ranks it: its weighted features, and the language models without
    context. None if search never uses it, because it would change a fact."""
    features: dict[str, float]
    """The unweighted values in the rule table."""


def find_rules(model: Model, phrase: str, gaps: bool = False) -> list[Rule]:
    """Return the rules whose source words spell `phrase`, by source side and descending score.

    Args:
        model: A model with a rule table.
        phrase: Raw source text. It matches in any segmentation.
        gaps: Whether to include the rules that also have gaps or name slots.
    """
    if not isinstance(engine := model.engine, TracingEngine):
        raise NamtError(f"The engine '{model.config.engine.name}' has no rules. Use another model.")
    if not 0 < len(phrase.strip()) <= MAX_PHRASE_CHARACTERS:
        raise NamtError(f"Expected a phrase of 1 to {MAX_PHRASE_CHARACTERS} characters.")
    table, groups = model.rules, _find_groups(model, phrase, gaps)
    scores, rules = engine.create_tracer(model.weights).estimate_rules(groups), []
    get_target_word = table.target_vocabulary.words.__getitem__
    for group in groups.tolist():
        symbols = table.sources.row(group).tolist()
        source = format_symbols(symbols, table.source_vocabulary.words.__getitem__)
        rule_ids = range(*table.group_offsets[group : group + 2])
        for rule in sorted(rule_ids, key=lambda rule: -scores.get(rule, -np.inf)):
            target = format_symbols(table.targets.row(rule).tolist(), get_target_word)
            features = dict(zip(table.weights, table.features[rule].tolist(), strict=True))
            rules.append(
                Rule(source, target, float(table.counts[rule]), scores.get(rule), features)
            )
    return rules


def _find_groups(model: Model, phrase: str, gaps: bool) -> NDArray:
    """Return the int64 rule groups of `phrase`, with the shortest source side first."""
    tokenizer, vocabulary = model.source_tokenizer, model.rules.source_vocabulary
    spellings = {
        "".join(token.word for token in tokenizer.tokenize(phrase)),
        "".join(fold_case(tokenizer.normalize(strip_invisible(phrase))).split()),
    }
    substrings = {s[i:j] for s in spellings for j in range(len(s) + 1) for i in range(j)}
    word_ids = [vocabulary.ids[word] for word in substrings if word in vocabulary]
    sources = model.rules.sources
    is_allowed = np.isin(sources.values, word_ids) | (gaps & (sources.values < FIRST_WORD))
    candidates = np.flatnonzero(np.logical_and.reduceat(is_allowed, sources.offsets[:-1]))
    groups = [
        group
        for group in candidates.tolist()
        if "".join(vocabulary.words[s] for s in sources.row(group) if s >= FIRST_WORD) in spellings
    ]
    return np.array(sorted(groups, key=lambda group: len(sources.row(group))), np.int64)
