"""Progress bars and log messages, on standard error."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Lock
from typing import Any

from rich.console import Console, ConsoleRenderable
from rich.highlighter import NullHighlighter
from rich.logging import RichHandler
from rich.markup import escape
from rich.progress import Progress, TaskID, TimeElapsedColumn

log = logging.getLogger("namt")
"""The logger for messages to the user. The command line shows INFO and above."""

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

relay: ContextVar[Callable[[dict[str, Any]], None] | None] = ContextVar("relay", default=None)
"""Set in a worker: sends log records and progress events to the process that awaits the task."""

_columns = (*Progress.get_default_columns(), TimeElapsedColumn())
_bars = Progress(*_columns, console=console, transient=True, redirect_stdout=False)
_bars_lock = Lock()


def _forward_record(record: logging.LogRecord) -> bool:
    """Send `record` to the relay, if one is set. Return whether to handle it in this process."""
    if send := relay.get():
        send({"level": record.levelno, "text": record.getMessage()})
    return not send


log.addFilter(_forward_record)


class _PlainRichHandler(RichHandler):
    """Prints the message without Rich's table layout, which wraps and pads lines."""

    def render(self, *, message_renderable: ConsoleRenderable, **_: Any) -> ConsoleRenderable:
        return message_renderable


@contextmanager
def log_to_console() -> Iterator[None]:
    """Print `log` records of level INFO and above on `console` during the block."""
    handler = _PlainRichHandler(console=console, highlighter=NullHighlighter(), keywords=[])
    log.setLevel(logging.INFO)
    log.propagate = False
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)
        log.propagate = True


class ProgressBar:
    """A bar that is drawn if INFO is enabled and stderr is a terminal. Use one per thread."""

    def __init__(self) -> None:
        self._task_id: TaskID | None = None
        self._description: str | None = None

    def show(self, description: str | None, completed: int = 0, total: int | None = None) -> None:
        """Draw or update the bar. A `description` of None removes it."""
        if send := relay.get():
            if description or self._description:
                send(
                    {
                        "bar": id(self),
                        "description": description,
                        "completed": completed,
                        "total": total,
                    }
                )
        elif self._task_id is not None or (console.is_terminal and log.isEnabledFor(logging.INFO)):
            with _bars_lock:
                self._draw_bar(description, completed, total)
        self._description = description

    def _draw_bar(self, description: str | None, completed: int, total: int | None) -> None:
        if self._task_id is not None and description != self._description:
            _bars.remove_task(self._task_id)
            self._task_id = None
        if description is None:
            if not _bars.tasks:
                _bars.stop()
        elif self._task_id is None:
            self._task_id = _bars.add_task(escape(description), total=total, completed=completed)
            _bars.start()
        else:
            _bars.update(self._task_id, completed=completed)

    def close(self) -> None:
        """Remove the bar."""
        self.show(None)
