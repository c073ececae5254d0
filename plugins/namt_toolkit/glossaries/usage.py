"""Glossaries that report which entries applied, and which mentions were skipped."""

from collections.abc import Mapping, Sequence

from namt_core.contracts import Tokenizer
from namt_core.glossary import Glossary
from namt_core.glossary_entries import Match
from namt_core.progress import log
from namt_core.text import Name
from namt_toolkit.glossaries.concepts import format_count

MAX_WARNING_COUNT = 100
_CONTEXT_LENGTH = 8


class RecordingGlossary(Glossary):
    """Stores the skipped mentions of each line that it has matched."""

    def __init__(self, targets: Mapping[str, str] | None = None) -> None:
        super().__init__(targets)
        self.skipped_by_line: dict[str, list[Match]] = {}

    def match(self, line: str, tokenizer: Tokenizer, names: Sequence[Name] = ()) -> list[Match]:
        matches = super().match(line, tokenizer, names)
        self.skipped_by_line[line] = [match for match in matches if match.skip_reason]
        return matches


class ReportingGlossary(Glossary):
    """Logs a warning for each distinct skipped mention, and counts the entries that apply."""

    def __init__(self, targets: Mapping[str, str] | None = None) -> None:
        super().__init__(targets)
        self._applied_sources: set[str] = set()
        self._skipped: set[tuple[str, str]] = set()
        self._has_matched = False

    def match(self, line: str, tokenizer: Tokenizer, names: Sequence[Name] = ()) -> list[Match]:
        matches = super().match(line, tokenizer, names)
        self._has_matched = True
        for start, end, entry, _, reason in matches:
            if not reason:
                self._applied_sources.add(entry.source)
            elif (entry.source, reason) not in self._skipped:
                self._skipped.add((entry.source, reason))
                if len(self._skipped) <= MAX_WARNING_COUNT:
                    context = line[max(start - _CONTEXT_LENGTH, 0) : end + _CONTEXT_LENGTH]
                    message = "%s: skipped '%s' in '%s': %s."
                    log.warning(message, entry.location, entry.source, context, reason)
        return matches

    def log_usage(self) -> None:
        """Log how many entries applied. Nothing is logged if other processes did the matching."""
        if not self._has_matched or not self.entries:
            return
        total = format_count(len(self), "entry", "entries")
        message = f"Glossary: {len(self._applied_sources):,} of {total} applied."
        if self._skipped:
            count = format_count(len(self._skipped), "distinct mention")
            limit = f", of which the first {MAX_WARNING_COUNT} are listed"
            message += (
                f" Skipped {count}{limit * (len(self._skipped) > MAX_WARNING_COUNT)}. "
                "To force one, add the longer word or name as an entry."
            )
        (log.info if self._applied_sources else log.warning)("%s", message)
