"""Matches the source and target names of one sentence pair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from namt_plugins.name_pairers.joint.side import Mention, Side
from namt_toolkit.alignment.projection import compute_link_purity, project_span

_MAX_PROJECTION_LENGTH = 12


class Match(NamedTuple):
    """A source and a target mention in sentence pair `pair`, with their link purity."""

    pair: int
    source: Mention
    target: Mention
    purity: float

    @property
    def two_sided(self) -> bool:
        """Whether both taggers tagged their mention."""
        return bool(self.source.confidence and self.target.confidence)

    @property
    def confidence(self) -> float:
        """The probability that at least one of the two taggers is correct."""
        return 1 - (1 - self.source.confidence) * (1 - self.target.confidence)


@dataclass(frozen=True)
class Matcher:
    """Matches mentions whose link purity is at least `min_purity`."""

    source: Side
    target: Side
    min_purity: float

    def iter_matches(
        self, pair: int, sources: list[Mention], targets: list[Mention], links: list[list[int]]
    ) -> Iterator[Match]:
        """Yield every match consistent with the (source, target) `links`. Matches may overlap."""
        unmatched_sources, unmatched_targets = set(sources), set(targets)
        for source, target in product(sources, targets):
            purity = compute_link_purity(links, source.tokens, target.tokens)
            if purity >= self.min_purity:
                yield Match(pair, source, target, purity)
                unmatched_sources.discard(source)
                unmatched_targets.discard(target)
        for source in (mention for mention in sources if mention in unmatched_sources):
            if projection := self._project_mention(pair, source, links, self.target, targets):
                yield Match(pair, source, *projection)
        reversed_links = [link[::-1] for link in links]
        for target in (mention for mention in targets if mention in unmatched_targets):
            if projection := self._project_mention(
                pair, target, reversed_links, self.source, sources
            ):
                yield Match(pair, projection[0], target, projection[1])

    def _project_mention(
        self,
        pair: int,
        name: Mention,
        links: list[list[int]],
        side: Side,
        tagged: Sequence[Mention],
    ) -> tuple[Mention, float] | None:
        """Project `name` onto `side`, or return None if that splits a name tagged there."""
        span = project_span(links, name.tokens)
        if (
            not span
            or span.purity < self.min_purity
            or span.end - span.start > _MAX_PROJECTION_LENGTH
        ):
            return None
        tokens = side.trim_span(pair, range(span.start, span.end), name.type)
        for other in tagged:
            overlap = len(set(tokens).intersection(other.tokens))
            # A person's name may lose a title or a given name that the other side lacks.
            is_surname = other.type == name.type == "PER" and tokens.stop == other.tokens.stop
            if 0 < overlap < len(other.tokens) and not is_surname:
                return None
        return Mention(tokens, name.type, 0.0), span.purity
