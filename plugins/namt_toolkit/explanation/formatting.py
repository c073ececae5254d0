"""Explanations as terminal text and as an HTML page."""

from collections.abc import Iterable, Iterator

from jinja2 import Environment, PackageLoader, StrictUndefined

from namt_toolkit.explanation.results import Derivation, Explanation, ForcedResult, NameMention
from namt_toolkit.explanation.tracing import RuleApplication
from namt_toolkit.formats.terminal import escape_controls, format_table

_MAX_DIFFERENCES = 8


def format_html(explanations: Iterable[Explanation]) -> str:
    """Return a self-contained page without scripts, with each derivation as a tree."""
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(
        explanations=explanations, describe_verdict=describe_verdict, describe_score=_describe_score
    )


def format_text(explanation: Explanation) -> str:
    """Return the explanation of one line, with control characters escaped."""
    return "".join(f"{escape_controls(line)}\n" for line in _iter_lines(explanation))


def describe_verdict(forced: ForcedResult) -> str:
    """Return the verdict and its evidence as sentences."""
    difference = abs(forced.score_difference)
    if forced.verdict == "same":
        return "Same: this is the model's output."
    if forced.verdict == "model_error":
        return f"Model error: the model can reach it, but scores it {difference:.2f} lower."
    if forced.verdict == "search_error":
        return f"Search error: the model scores it {difference:.2f} higher, but search missed it."
    reasons = []
    if forced.missing_words:
        reasons.append(f"Nothing produces: {' | '.join(forced.missing_words)}")
    if forced.untranslated_tokens:
        reasons.append(f"It contains no translation of: {' '.join(forced.untranslated_tokens)}")
    evidence = ". ".join(reasons) or "Each word has a rule, but not in this combination and order"
    return f"Unreachable: no derivation produces it. {evidence}."


def _describe_score(derivation: Derivation) -> str:
    rank = f"rank {derivation.search_rank} in search" if derivation.search_rank else "forced"
    return f"score {derivation.score:.2f}, {rank}"


def _iter_lines(explanation: Explanation) -> Iterator[str]:
    yield f"Source: {explanation.source}"
    yield f"Output: {explanation.text}"
    for sentence in explanation.sentences:
        yield ""
        yield "Tokens: " + " ".join(f"{i}:{token}" for i, token in enumerate(sentence.tokens))
        for mention in sentence.names:
            yield from _iter_name_lines(mention)
        for rank, derivation in enumerate(sentence.derivations, 1):
            yield from _iter_derivation_lines(f"Derivation {rank}", derivation)
    if not (forced := explanation.forced):
        return
    if forced.verdict != "same":
        for derivation in forced.derivations:
            yield from _iter_derivation_lines("Given", derivation)
    yield from ("", f"Given: {forced.text}", describe_verdict(forced))
    if forced.verdict != "same":
        differences = list(forced.differences.items())[:_MAX_DIFFERENCES]
        yield from format_table([[name, f"{value:+.2f}"] for name, value in differences], "  ")


def _iter_name_lines(mention: NameMention) -> Iterator[str]:
    span = f"{mention.start}:{mention.end}"
    yield f"Name {mention.text}: {mention.type}, span {span}, confidence {mention.confidence:.2f}"
    rows = [
        ["*" * candidate.is_used, f"{candidate.score:.2f}", candidate.text, candidate.translator]
        for candidate in mention.candidates
    ]
    yield from format_table(rows, "  ", left_columns={2, 3})


def _iter_derivation_lines(title: str, derivation: Derivation) -> Iterator[str]:
    yield from ("", f"{title} ({_describe_score(derivation)}): {derivation.text}")
    if rows := list(_iter_rule_rows(derivation.rules, 0)):
        headings = ["span", "score", "count", "rule"]
        yield from (*format_table([headings, *rows], "  ", left_columns={3}), "")
    rows = [
        [name, f"{feature.value:.2f}", f"{feature.weight:.3f}", f"{feature.score:.2f}"]
        for name, feature in derivation.features.items()
    ]
    yield from format_table([["feature", "value", "weight", "score"], *rows], "  ")


def _iter_rule_rows(rules: list[RuleApplication], depth: int) -> Iterator[list[str]]:
    for rule in rules:
        count = rule.origin if rule.count is None else f"{rule.count:,.1f}"
        text = f"{'│ ' * depth}{rule.source} → {rule.target}"
        yield [f"{rule.start}:{rule.end}", f"{rule.score:.2f}", count, text]
        yield from _iter_rule_rows(rule.children, depth + 1)
