"""Data augmentation for the name tagger, for which the annotated examples are too few."""

from collections.abc import Iterator, Sequence
from itertools import cycle

from namt_toolkit.names.annotations import AnnotatedLine


def augment_person_names(
    rows: Sequence[AnnotatedLine], people: Sequence[str]
) -> Iterator[AnnotatedLine]:
    """Yield `rows`, then for each of `people` a copy of a row with a person name replaced by it."""
    yield from rows
    person_mentions = [(row, name) for row in rows for name in row.names if name.type == "PER"]
    for person, ((text, names), replaced) in zip(people, cycle(person_mentions), strict=False):
        length_change = len(person) - (replaced.end - replaced.start)
        shifted = [
            name._replace(
                start=name.start + length_change * (name.start >= replaced.end),
                end=name.end + length_change * (name.end >= replaced.end),
            )
            for name in names
        ]
        yield AnnotatedLine(text[: replaced.start] + person + text[replaced.end :], shifted)
