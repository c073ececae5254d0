"""Makes a backend's translation contain the enforced terms: by checking, masking and splitting."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from namt_core.cancellation import check_cancelled
from namt_core.errors import NamtError
from namt_toolkit.engines.term_matching import Span, find_violations
from namt_toolkit.engines.terms import Term
from namt_toolkit.facts.line_facts import FactLanguage, count_missing_facts, extract_facts
from namt_toolkit.facts.quantities import QuantityParser

_CLAUSE_END = re.compile(r"[，；]|[,;](?=\s)")
_MAX_UNMASKED_CHARACTERS = 200
"""A longer term, such as a URL, is always masked: a backend's cost is quadratic in its input."""


class Backend(Protocol):
    """A translator of plain text. It must be thread-safe."""

    def translate_text(
        self, text: str, terms: Sequence[Term], placeholders: Sequence[str]
    ) -> list[str]:
        """Return complete one-line translations, best first. There may be none.

        `terms` are hints, with offsets in `text`. The `placeholders` in `text` should be copied.
        """


@dataclass(frozen=True)
class TermEnforcer:
    """Translates with `backend`, and returns only translations that have every enforced term."""

    backend: Backend
    target_parser: QuantityParser | None
    separator: str
    """The text between words in the target language."""
    lowercase_start: Callable[[str], str] = str
    """Returns a sentence as it is written in the middle of another."""
    fact_languages: tuple[FactLanguage, FactLanguage] | None = None
    """The source and target languages, if the facts of both can be extracted."""
    masks_terms: bool = False
    """Whether even the first attempt has placeholders for the enforced terms."""

    def translate_span(self, line: str, span: Span, terms: Sequence[Term], size: int) -> list[str]:
        """Return 1 to `size` translations of `span`, which contains the sorted, disjoint `terms`.

        They have the fewest changed facts of those found.

        Raises:
            NamtError: The backend gave no usable translation, even for the text between terms.
        """
        enforced = [term for term in terms if term.is_enforced]
        gaps = _split_at_terms(line, span, enforced)
        # A span without other words needs no backend.
        if not any(map(_has_words, gaps)):
            return [self._translate_gaps(gaps, enforced)]
        texts = self._translate_with_terms(line, span, terms)
        changes = self._count_changed_facts(line[slice(*span)], texts)
        if min(changes, default=1) > 0:
            fallback = self._translate_halves(line, span, terms)
            if not fallback and not texts:
                fallback = [self._translate_gaps(gaps, enforced)]
            texts += fallback
            changes += self._count_changed_facts(line[slice(*span)], fallback)
        best = [text for text, count in zip(texts, changes, strict=True) if count == min(changes)]
        return list(dict.fromkeys(best))[:size]

    def _translate_with_terms(self, line: str, span: Span, terms: Sequence[Term]) -> list[str]:
        """Return the translations that have every enforced term, masking more on each attempt."""
        enforced = [term for term in terms if term.is_enforced]
        masked = [
            term
            for term in enforced
            if term.is_barrier or self.masks_terms or len(term.source) > _MAX_UNMASKED_CHARACTERS
        ]
        for attempt in range(3):
            texts = self._translate_masked(line, span, terms, masked)
            violations = [find_violations(text, enforced, self.target_parser) for text in texts]
            valid = [text for text, found in zip(texts, violations, strict=True) if not found]
            if valid or masked == enforced:
                break
            failed = violations[0] if violations and attempt == 0 else enforced
            masked = [term for term in enforced if term in masked or term in failed]
        return valid

    def _count_changed_facts(self, source: str, texts: Sequence[str]) -> list[int]:
        """Return for each text how many numbers, currencies and negations it adds or loses."""
        if not self.fact_languages or not texts:
            return [0] * len(texts)
        source_language, target_language = self.fact_languages
        expected = extract_facts(source_language, source)
        return [
            sum(count_missing_facts(expected, facts) + count_missing_facts(facts, expected))
            for facts in (extract_facts(target_language, text) for text in texts)
        ]

    def _translate_halves(self, line: str, span: Span, terms: Sequence[Term]) -> list[str]:
        """Split `span` at its most central clause boundary. Return [] if it has none."""
        start, end = span
        boundaries = [
            match
            for match in _CLAUSE_END.finditer(line, start, end)
            if not any(term.start <= match.start() < term.end for term in terms)
            and _has_words(line[start : match.start()])
            and _has_words(line[match.end() : end])
        ]
        if not boundaries:
            return []
        boundary = min(boundaries, key=lambda match: abs(2 * match.start() - start - end))
        left_terms = [term for term in terms if term.end <= boundary.start()]
        [left] = self.translate_span(line, (start, boundary.start()), left_terms, 1)
        right_terms = terms[len(left_terms) :]
        [right] = self.translate_span(line, (boundary.end(), end), right_terms, 1)
        if not any(left.endswith(term.target) for term in left_terms):
            left = left.rstrip(".。,，")
        if not any(right.startswith(term.target) for term in right_terms):
            right = self.lowercase_start(right)
        mark = boundary[0].translate(_ASCII_PUNCTUATION if self.separator else _WIDE_PUNCTUATION)
        return [left + mark + self.separator + right]

    def _translate_masked(
        self, line: str, span: Span, terms: Sequence[Term], masked: Sequence[Term]
    ) -> list[str]:
        # Letters and digits are in every subword vocabulary, unlike brackets.
        prefix = "QZ"
        while prefix in line:
            prefix += "Z"
        by_placeholder = {f"{prefix}{index}X": term for index, term in enumerate(masked, 1)}
        gaps = _split_at_terms(line, span, masked)
        source = "".join(gap + key for gap, key in zip(gaps, [*by_placeholder, ""], strict=True))
        hints, shift, keys = [], -span[0], iter(by_placeholder)
        for term in terms:
            if term in masked:
                shift += len(next(keys)) - (term.end - term.start)
            elif term.source != term.target:
                hints.append(replace(term, start=term.start + shift, end=term.end + shift))
        barriers = [key for key, term in by_placeholder.items() if term.is_barrier]
        pattern = re.compile(rf"{prefix}\d+X")
        texts = []
        for text in self._call_backend(source, hints, list(by_placeholder)):
            found = pattern.findall(text)
            is_ordered = [key for key in found if key in barriers] == barriers
            if is_ordered and sorted(found) == sorted(by_placeholder):
                texts.append(pattern.sub(lambda match: by_placeholder[match[0]].target, text))
        return texts

    def _call_backend(self, text: str, hints: Sequence[Term], keys: Sequence[str]) -> list[str]:
        """Return the backend's translations, except those left largely in the source's script."""
        check_cancelled()
        translations = self.backend.translate_text(text, hints, keys)
        # Latin text is often copied on purpose, as a brand or as code.
        if not self.fact_languages or re.search(self.fact_languages[0].script_pattern, "word"):
            return translations
        find_words = re.compile(self.fact_languages[0].script_pattern).findall
        limit = len(find_words(text)) / 3 + sum(len(find_words(hint.target)) for hint in hints)
        return [result for result in translations if len(find_words(result)) <= limit]

    def _translate_gaps(self, gaps: Sequence[str], terms: Sequence[Term]) -> str:
        """Translate each gap separately, and join the results with `terms` in source order."""
        parts = []
        for index, gap in enumerate(gaps):
            is_last = index == len(terms)
            text = gap.strip()
            if _has_words(text):
                translations = self._call_backend(text, (), ())
                if not translations:
                    raise NamtError(
                        f"The engine's answer for '{text[:60]}' was empty, truncated, "
                        "untranslated or had several lines. Raise engine.max_tokens, or use "
                        "another engine.model."
                    )
                is_terminated = is_last or text[-1] in ".。"
                text = translations[0] if is_terminated else translations[0].rstrip(".。")
            elif self.separator:
                text = text.translate(_ASCII_PUNCTUATION)
            parts += [text, "" if is_last else terms[index].target]
        joined = ""
        for part in filter(None, parts):
            is_attached = not joined or re.match(r"[.,;:!?)](?!\w)", part) or joined[-1] == "("
            joined += part if is_attached else self.separator + part
        return joined


_ASCII_PUNCTUATION = str.maketrans("，、。：；！？（）", ",,.:;!?()")
_WIDE_PUNCTUATION = str.maketrans(",;", "，；")


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def _split_at_terms(line: str, span: Span, terms: Sequence[Term]) -> list[str]:
    starts = [span[0], *(term.end for term in terms)]
    ends = [*(term.start for term in terms), span[1]]
    return [line[start:end] for start, end in zip(starts, ends, strict=True)]
