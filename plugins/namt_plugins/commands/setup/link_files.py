"""Word links in Pharaoh format, and their error rate."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from namt_core.errors import NamtError

Link = tuple[int, int]

_LINK = re.compile(r"(\d{1,9})([-p?])(\d{1,9})")


class LineLinks(NamedTuple):
    """The gold links of one sentence pair."""

    sure: set[Link]
    possible: set[Link]
    """Includes the sure links."""


def parse_links(line: str, lengths: tuple[int, int], first_index: int, location: str) -> LineLinks:
    """Return one line's links, numbered from 0. The file numbers tokens from `first_index`."""
    links = LineLinks(set(), set())
    for link_text in line.split():
        if not (match := _LINK.fullmatch(link_text)):
            raise NamtError(f"{location}: '{link_text}' is not a link. Write links as in 1-1 2-3.")
        link = int(match[1]) - first_index, int(match[3]) - first_index
        if not (0 <= link[0] < lengths[0] and 0 <= link[1] < lengths[1]):
            raise NamtError(
                f"{location}: the link {link_text} is outside its pair, which has "
                f"{lengths[0]} source and {lengths[1]} target tokens, numbered from {first_index}."
            )
        links.possible.add(link)
        if match[2] == "-":
            links.sure.add(link)
    return links


def format_links(links: Sequence[Link]) -> str:
    """Return `links` as one line in Pharaoh format."""
    return " ".join(f"{source}-{target}" for source, target in links)


def compute_error_rate(
    predicted: Sequence[Sequence[Link]], gold: Sequence[LineLinks]
) -> dict[str, float]:
    """Alignment error rate, precision and recall (Och and Ney 2003), in percent."""
    lines = list(zip(predicted, gold, strict=True))
    proposed, sure = sum(map(len, predicted)), sum(len(expected.sure) for expected in gold)
    sure_hits = sum(len(expected.sure.intersection(links)) for links, expected in lines)
    possible_hits = sum(len(expected.possible.intersection(links)) for links, expected in lines)
    return {
        "AER": 100 - 100 * (sure_hits + possible_hits) / max(1, proposed + sure),
        "precision": 100 * possible_hits / max(1, proposed),
        "recall": 100 * sure_hits / max(1, sure),
    }
