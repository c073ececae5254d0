"""The translator and checker that the endpoints share, with a thread pool and bounded queue."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from hmac import compare_digest
from pathlib import Path
from threading import BoundedSemaphore, Event
from typing import Any, TypeVar

from fastapi import HTTPException, Request, Response
from pydantic_core import to_json

from namt_core.cancellation import Cancelled, cancel_when, check_cancelled
from namt_core.registry import load_installed_registry
from namt_core.translator import Translator
from namt_toolkit.names.findings import Checker

MAX_NBEST = 100
_MAX_UNSCALED_NBEST = 10
_CLIENT_CLOSED_REQUEST = 499

Result = TypeVar("Result")


@dataclass(frozen=True)
class Limits:
    """Maximum characters per request, queued requests, worker threads and bytes per file."""

    characters: int = 50_000
    queue: int = 64
    threads: int = 1
    file_bytes: int = 20 * 2**20

    @property
    def body_bytes(self) -> int:
        """Maximum body size: the text with every character JSON-escaped, plus 1 MiB of glossary."""
        return 12 * self.characters + 2**20

    @property
    def upload_bytes(self) -> int:
        """Maximum body size of a request with a file, which may be in Base64."""
        return self.body_bytes + self.file_bytes * 4 // 3


class Service:
    """Authenticates requests, enforces `Limits` and runs tasks on a thread pool."""

    def __init__(
        self, translator: Translator, limits: Limits, api_key: str, can_translate: bool
    ) -> None:
        self.translator = translator
        self.limits = limits
        self.can_translate = can_translate
        """False for a model that only finds and checks names."""
        self._api_key = api_key
        self._executor = ThreadPoolExecutor(limits.threads, "namt-serve")
        self._capacity_semaphore = BoundedSemaphore(limits.threads + limits.queue)

    @cached_property
    def checker(self) -> Checker:
        component = load_installed_registry().get("checker", "names")
        checker = component.resolve()(component.settings())
        checker.load(Path(), self.translator.model)
        return checker

    @property
    def needs_key(self) -> bool:
        return bool(self._api_key)

    def is_authorized(self, key: str | None) -> bool:
        """Return whether `key` equals the API key, in constant time, or no key is configured."""
        return not self._api_key or compare_digest((key or "").encode(), self._api_key.encode())

    def check_text_size(self, lines: Iterable[str], nbest: int = 1) -> None:
        """Raise HTTP 413 if `lines` exceeds the character limit.

        A newline counts as one character. The limit decreases in proportion for large `nbest`.
        """
        max_characters = (
            self.limits.characters * _MAX_UNSCALED_NBEST // max(nbest, _MAX_UNSCALED_NBEST)
        )
        character_count = sum(len(line) + 1 for line in lines) - 1
        if character_count > max_characters:
            raise HTTPException(
                413,
                f"The text has {character_count:,} characters, "
                f"and the limit is {max_characters:,}. Split it.",
            )

    def check_file_size(self, content: bytes) -> None:
        """Raise HTTP 413 if an uploaded file exceeds the limit."""
        if len(content) > self.limits.file_bytes:
            raise HTTPException(
                413, f"The file has over {self.limits.file_bytes:,} bytes. Split it."
            )

    async def respond_json(self, request: Request, task: Callable[[], Any]) -> Response:
        """Return the result of `task` as JSON. Both it and the encoding run on the pool."""
        return Response(
            await self.run_task(request, lambda: to_json(task())), media_type="application/json"
        )

    async def run_task(self, request: Request, task: Callable[[], Result]) -> Result:
        """Run `task` on the pool, and cancel it if the client of `request` disconnects.

        The body of `request` must have been read. Raise HTTP 503 if the queue is full.
        """
        if not self._capacity_semaphore.acquire(blocking=False):
            raise HTTPException(503, "The queue is full. Try again shortly.", {"Retry-After": "1"})
        disconnected = Event()

        def run_cancellable() -> Result:
            try:
                with cancel_when(disconnected.is_set):
                    check_cancelled()
                    return task()
            except Cancelled:
                raise HTTPException(_CLIENT_CLOSED_REQUEST) from None

        future = self._executor.submit(run_cancellable)
        future.add_done_callback(lambda _: self._capacity_semaphore.release())
        result, watcher = (
            asyncio.wrap_future(future),
            asyncio.create_task(_wait_for_disconnect(request)),
        )
        try:
            futures: list[asyncio.Future[Any]] = [result, watcher]
            await asyncio.wait(futures, return_when=asyncio.FIRST_COMPLETED)
            if not result.done():
                raise HTTPException(_CLIENT_CLOSED_REQUEST)
            return result.result()
        finally:
            disconnected.set()
            watcher.cancel()
            result.cancel()  # Frees the queue slot of a task that has not started.


async def _wait_for_disconnect(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
