"""Tags a shard of the training text and lists the name pairs consistent with its links."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import NAME_PAIR, Links, Text
from namt_core.model import Model
from namt_core.ragged import iter_row_chunks, slice_rows
from namt_core.text import NAME_TYPES
from namt_core.training_data import TrainingData
from namt_core.vocabulary import Vocabulary, hash_word
from namt_plugins.name_pairers.joint.matching import Match, Matcher
from namt_plugins.name_pairers.joint.side import CorpusStatistics, Side
from namt_toolkit.garbage_collection import defer_garbage_collection

SHARD_WORDS = 100_000

CANDIDATE_DTYPE = np.dtype(
    [
        *((name, NAME_PAIR[name]) for name in NAME_PAIR.names or () if name != "confidence"),
        ("confidence", np.float64),
        ("purity", np.float64),
        ("two_sided", np.bool_),
        ("has_capitals", np.bool_),
        ("key", np.int64),
        ("types", np.int8, 2),
        ("votes", np.int8, 2),
    ]
)
"""A candidate `NAME_PAIR`, before the vote on its type.

`has_capitals` describes the projected span of a one-sided name. `key` is a hash of the words of
both sides. `types` and `votes` hold each side's type index and its confidence in percent.
"""


class Shard(NamedTuple):
    """Consecutive sentence pairs, starting at index `first_pair` of the training text."""

    first_pair: int
    source: Text
    target: Text
    links: Links


def iter_shards(data: TrainingData) -> Iterator[Shard]:
    """Yield shards of the sentence pairs, without the vocabularies, which are costly to send."""
    text = data.text
    sides = [replace(side, vocabulary=Vocabulary()) for side in (text.source, text.target)]
    for part in (part for part in text.parts if not part.lexicon):
        for rows in iter_row_chunks(text.source.words, range(part.start, part.end), SHARD_WORDS):
            yield Shard(
                rows.start,
                sides[0].slice_lines(rows),
                sides[1].slice_lines(rows),
                slice_rows(data.links, rows),
            )


@defer_garbage_collection()
def find_candidates(
    model: Model,
    statistics: tuple[CorpusStatistics, CorpusStatistics],
    min_purity: float,
    shard: Shard,
) -> NDArray:
    """Tag both sides of `shard` and return `CANDIDATE_DTYPE` records, which may overlap."""
    tagger = model.tagger
    assert tagger is not None
    source, target = Side(shard.source, statistics[0]), Side(shard.target, statistics[1])
    matcher = Matcher(source, target, min_purity)
    lines = [list(map(side.line, range(len(side)))) for side in (shard.source, shard.target)]
    names = tagger.tag(lines[0], "source"), tagger.tag(lines[1], "target")
    matches: list[Match] = []
    for pair, (source_names, target_names) in enumerate(zip(*names, strict=True)):
        if source_names or target_names:
            sources = source.find_mentions(pair, lines[0][pair], source_names)
            targets = target.find_mentions(pair, lines[1][pair], target_names)
            matches += matcher.iter_matches(pair, sources, targets, shard.links.row(pair).tolist())
    records = np.array([_build_record(match, source, target) for match in matches], CANDIDATE_DTYPE)
    records["pair"] += shard.first_pair
    return records


def _build_record(match: Match, source: Side, target: Side) -> tuple[object, ...]:
    pair, source_mention, target_mention = match.pair, match.source, match.target
    side, partner = (
        (target, target_mention) if source_mention.confidence else (source, source_mention)
    )
    words = (
        source.get_span_key(pair, source_mention.tokens),
        target.get_span_key(pair, target_mention.tokens),
    )
    return (
        *(
            pair,
            source_mention.tokens.start,
            source_mention.tokens.stop,
            target_mention.tokens.start,
            target_mention.tokens.stop,
            0,
        ),
        *(match.confidence, match.purity, match.two_sided),
        side.is_capitalized(pair, partner.tokens),
        hash_word(repr(words)),
        [NAME_TYPES.index(mention.type) for mention in (source_mention, target_mention)],
        [round(100 * mention.confidence) for mention in (source_mention, target_mention)],
    )
