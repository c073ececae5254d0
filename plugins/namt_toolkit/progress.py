"""A progress bar for a loop."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import TypeVar

from namt_core.progress import ProgressBar

Item = TypeVar("Item")

_UPDATE_INTERVAL_SECONDS = 0.25


def track_progress(
    items: Iterable[Item], description: str, total: int | None = None
) -> Iterator[Item]:
    """Yield `items` while showing a progress bar."""
    with closing(ProgressBar()) as bar:
        bar.show(description, 0, total)
        last_update_time = time.monotonic()
        for completed, item in enumerate(items, 1):
            yield item
            if time.monotonic() - last_update_time > _UPDATE_INTERVAL_SECONDS:
                bar.show(description, completed, total)
                last_update_time = time.monotonic()
