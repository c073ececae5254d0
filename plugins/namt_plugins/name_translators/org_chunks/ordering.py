"""Reorders translated chunks into English word order."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from namt_plugins.name_translators.org_chunks.chunking import LEVELS, Chunk, Role
from namt_plugins.name_translators.org_chunks.patterns import RANK_DECAY

_IMPLICIT_AND_WEIGHT = 0.12
"""Weight of an inserted "and". Chinese often lists two fields without a conjunction."""
_MAX_REALIZATIONS = 24

Realization = tuple[str, float]


def reorder_chunks(
    chunks: Sequence[Chunk], patterns: Sequence[tuple[str, float]]
) -> Iterator[Realization]:
    """Yield (text, weight) for each realization of the weighted `patterns`.

    A pattern may contain `{field}`, `{place}` and `{level}`. One that starts with `^` is skipped if
    any chunk has the role `NAME`.
    """
    has_name_chunk = any(chunk.role == Role.NAME for chunk in chunks)
    for pattern, weight in patterns:
        realizations = (
            []
            if has_name_chunk and pattern[:1] == "^"
            else list(_fill_pattern(pattern.lstrip("^"), chunks))
        )
        yield from (
            (" ".join(text.split()), weight * form_weight) for text, form_weight in realizations
        )


def _fill_pattern(pattern: str, chunks: Sequence[Chunk]) -> Iterator[Realization]:
    front, moved = _split_chunks(pattern, chunks)
    if not moved and ("{field}" in pattern or "{place}" in pattern):
        return
    regions = [chunk for chunk in front if chunk.role == Role.REGION]
    level = regions[-1].level if regions else ""
    # A county name is unclear without "County", whereas provinces and cities are well known.
    level = LEVELS.get(level, "") if "{level}" in pattern or level == "县" else ""
    level = "" if level in pattern.split() else level
    # The level follows the region, however many words come between that and the type.
    heads = _generate_phrases(front[: len(regions)], as_noun=False)
    middles = _generate_phrases(front[len(regions) :], as_noun=False)
    tails = _generate_phrases(moved, as_noun=pattern.endswith(("{field}", "{place}")))
    for (head, a), (middle, b), (tail, c) in product(heads, middles, tails):
        yield (
            f"{head} {level} {middle} {pattern.format(field=tail, place=tail, level='')}",
            a * b * c,
        )


def _split_chunks(pattern: str, chunks: Sequence[Chunk]) -> tuple[Sequence[Chunk], Sequence[Chunk]]:
    """Return the chunks that precede the pattern, and those substituted into it."""
    start = len(chunks)
    if "{place}" in pattern and all(chunk.role in (Role.REGION, Role.NAME) for chunk in chunks):
        start = max(start - 1, 0)
    elif "{field}" in pattern and chunks and _get_nouns(chunks[-1]):
        while start and chunks[start - 1].role in (Role.WORD, Role.AND):
            start -= 1
        while start < len(chunks) and not _get_nouns(chunks[start]):
            start += 1
    return chunks[:start], chunks[start:]


def _generate_phrases(chunks: Sequence[Chunk], as_noun: bool) -> list[Realization]:
    phrases = _combine_forms(chunks, as_noun)
    roles = [chunk.role for chunk in chunks if _get_nouns(chunk) or chunk.role == Role.AND]
    if roles.count(Role.WORD) > 1 and Role.AND not in roles:
        first = next(
            index for index, c in enumerate(chunks) if c.role == Role.WORD and _get_nouns(c)
        )
        coordinated = [*chunks[: first + 1], Chunk(Role.AND, "", None, 1.0), *chunks[first + 1 :]]
        phrases += [
            (text, form_weight * _IMPLICIT_AND_WEIGHT)
            for text, form_weight in _combine_forms(coordinated, as_noun)
            if text.count(" and ") == 1
        ]
    return phrases


def _combine_forms(chunks: Sequence[Chunk], as_noun: bool) -> list[Realization]:
    choices = []
    for chunk, following in zip(chunks, [*chunks[1:], None], strict=False):
        is_phrase_final = as_noun and (following is None or following.role == Role.AND)
        modifiers = chunk.forms.modifiers if chunk.forms else ("and",)
        choices.append(
            list(
                enumerate(_get_nouns(chunk) if is_phrase_final and _get_nouns(chunk) else modifiers)
            )
        )
    return [
        (" ".join(text for _, text in chosen), RANK_DECAY ** sum(rank for rank, _ in chosen))
        for chosen in islice(product(*choices), _MAX_REALIZATIONS)
        if len({text for _, text in chosen}) == len(chosen)
    ]


def _get_nouns(chunk: Chunk) -> tuple[str, ...]:
    return chunk.forms.nouns if chunk.forms else ()
