"""The sample of sentence pairs used for label projection."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import Links, ParallelText
from namt_core.ragged import Ragged
from namt_core.text import LanguageSide, Name
from namt_toolkit.alignment.projection import (
    OTHER_SIDE,
    find_token_range,
    get_linked_tokens,
    mark_capitalized,
    project_span,
)

_MIN_PURITY = 0.6


class ProjectionSample:
    """A random sample of at most `size` word-aligned sentence pairs, excluding lexicons."""

    def __init__(self, text: ParallelText, links: Links, size: int, seed: int) -> None:
        pairs = _sample_pairs(text, size, np.random.default_rng(seed))
        source, target = text.source.take(pairs), text.target.take(pairs)
        self.text = ParallelText(source, target, text.documents[pairs], ())
        self.links = links.take(pairs)

    def get_lines(self, side: LanguageSide) -> list[str]:
        """Return the raw lines of `side`."""
        return list(map(getattr(self.text, side).line, range(len(self.text))))

    def mark_uncapitalized_links(self, side: LanguageSide) -> NDArray:
        """Return a mask of the linked tokens with no capital at either end of any link."""
        other, ends = OTHER_SIDE[side], get_linked_tokens(self.text, self.links)
        own_capitals = mark_capitalized(getattr(self.text, side))
        mask = np.zeros_like(own_capitals)
        mask[ends[side]] = True
        mask[ends[side][mark_capitalized(getattr(self.text, other))[ends[other]]]] = False
        return mask & ~own_capitals

    def project_names(
        self, names: Sequence[Sequence[Name]], onto: LanguageSide
    ) -> list[list[Name]]:
        """Project each pair's `names` onto the side `onto`, dropping those of low link purity."""
        return [
            self._project_pair(pair, row, onto) if row else [] for pair, row in enumerate(names)
        ]

    def _project_pair(self, pair: int, names: Sequence[Name], onto: LanguageSide) -> list[Name]:
        links = self.links.row(pair)[:, :: 1 if onto == "target" else -1].tolist()
        from_spans, to_spans = (
            Ragged(text.spans, text.words.offsets).row(pair).tolist()
            for text in (getattr(self.text, OTHER_SIDE[onto]), getattr(self.text, onto))
        )
        projected = []
        for name in names:
            span = project_span(links, range(*find_token_range(from_spans, name.start, name.end)))
            if span and span.purity >= _MIN_PURITY:
                projected.append(
                    Name(to_spans[span.start][0], to_spans[span.end - 1][1], name.type)
                )
        return sorted(projected)


def _sample_pairs(text: ParallelText, size: int, rng: np.random.Generator) -> NDArray:
    """Sample equally from each corpus, giving the unused quota of small corpora to larger ones."""
    parts = sorted((p for p in text.parts if not p.lexicon), key=lambda p: p.end - p.start)
    chosen = [np.empty(0, np.int64)]
    for index, part in enumerate(parts):
        quota = size // (len(parts) - index)
        chosen.append(part.start + rng.permutation(part.end - part.start)[:quota])
        size -= len(chosen[-1])
    return np.sort(np.concatenate(chosen))
