"""Converts concepts, which have terms in two languages and no direction, to entries."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from namt_core.glossary_entries import Entry
from namt_core.progress import log
from namt_core.text import NameType

_MAX_LISTED_ITEMS = 5


@dataclass(slots=True)
class Terms:
    """The terms of a concept in one language."""

    preferred: str = ""
    variants: list[str] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)
    short_form: list[str] = field(default_factory=list)


class Concept(NamedTuple):
    """A row of a table, or a concept of a termbase."""

    row: int
    source: Terms
    target: Terms
    type: NameType | None = None
    note: str = ""
    may_repeat: bool = False
    """Whether its source may have another concept, as when a table is read in reverse."""


def format_count(count: int, singular: str, plural: str = "") -> str:
    """Return `count` and the noun that agrees with it. `plural` defaults to `singular` plus s."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def log_rows(origin: str, description: str, items: Sequence[tuple[int, str]]) -> None:
    """Log one warning about the (line number, text) `items` of the file `origin`, if any."""
    if items:
        examples = ", ".join(f"line {row} '{text[:40]}'" for row, text in items[:_MAX_LISTED_ITEMS])
        ellipsis = ", ..." * (len(items) > _MAX_LISTED_ITEMS)
        count = format_count(len(items), "row")
        log.warning("%s: %s %s: %s%s.", origin, count, description, examples, ellipsis)


def build_entries(concepts: Iterable[Concept], origin: str) -> list[Entry]:
    """Return an entry for each concept, and then one for each other form of its source.

    A concept that has forbidden targets only adds them to the entry for its source.
    """
    concepts = sorted(concepts, key=lambda concept: concept.may_repeat)
    first_by_source: dict[str, Concept] = {}
    forbidden: dict[str, list[str]] = defaultdict(list)
    variants: dict[str, list[str]] = defaultdict(list)
    selected, repeated = [], []
    for concept in concepts:
        source, target = concept.source.preferred, concept.target.preferred
        forbidden[source] += concept.target.forbidden
        variants[source] += [*concept.target.variants, *concept.target.short_form[1:]]
        if concept.target.forbidden and not target:
            continue
        first = first_by_source.setdefault(source, concept)
        if concept.may_repeat and first.target.preferred != target:
            variants[source].append(target)
            repeated.append((concept.row, target))
        elif first is concept or first.target.preferred != target:
            selected.append(concept)
    unused = [
        (c.row, c.source.preferred) for c in concepts if c.source.preferred not in first_by_source
    ]
    log_rows(origin, "skipped, with forbidden targets only", unused)
    log_rows(origin, "read as variants of an earlier target for the same source", repeated)
    entries = []
    derived_entries: dict[str, Entry] = {}
    for row, source_terms, target_terms, name_type, note, _ in selected:
        source, target = source_terms.preferred, target_terms.preferred
        # Popping keeps the cost linear when many rows share a source.
        entry = Entry(
            source,
            target,
            name_type,
            row,
            tuple(dict.fromkeys(variants.pop(source, ()))),
            tuple(dict.fromkeys(forbidden.pop(source, ()))),
            "".join(target_terms.short_form[:1]),
            note,
            origin,
        )
        entries.append(entry)
        short_entry = entry
        if entry.short_form and source_terms.short_form:
            short_entry = entry._replace(
                target=entry.short_form, short_form="", variants=(target, *entry.variants)
            )
        for forms, base in ((source_terms.variants, entry), (source_terms.short_form, short_entry)):
            for form in forms:
                if form not in first_by_source:
                    derived_entries.setdefault(form, base._replace(source=form))
    return [*entries, *derived_entries.values()]
