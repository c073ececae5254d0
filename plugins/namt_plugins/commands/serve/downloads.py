"""Translated files that wait in memory for a LibreTranslate client to download them."""

from asyncio import get_running_loop
from secrets import token_urlsafe
from typing import NamedTuple

LIFETIME_SECONDS = 600
MAX_STORED_BYTES = 256 * 2**20


class Download(NamedTuple):
    """A translated file."""

    name: str
    content: bytes


class DownloadStore:
    """Holds files under unguessable tokens. Only the event loop's thread may use it."""

    def __init__(self) -> None:
        self._downloads: dict[str, Download] = {}

    def add_file(self, name: str, content: bytes) -> str:
        """Store a file and return its token. The oldest files make room if the store is full."""
        stored_bytes = sum(len(download.content) for download in self._downloads.values())
        while self._downloads and stored_bytes + len(content) > MAX_STORED_BYTES:
            stored_bytes -= len(self._downloads.pop(next(iter(self._downloads))).content)
        token = token_urlsafe()
        self._downloads[token] = Download(name, content)
        get_running_loop().call_later(LIFETIME_SECONDS, self._downloads.pop, token, None)
        return token

    def get_file(self, token: str) -> Download | None:
        """Return the file, or None if the token is unknown or has expired."""
        return self._downloads.get(token)
