"""A text table that loads without being parsed: sorted lines with binary search."""

import mmap
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

_BLOCK = re.compile(rb"([^\n]*+).{0,1024}[^\n]*+\n", re.DOTALL)
"""A first line, and the lines that start in the next 1,024 bytes."""
_MIN_MAPPED_BYTES = 1 << 20


class SortedRows:
    """Rows keyed by their first field. Fields must not contain a tab or a line feed.

    Attributes:
        data: The UTF-8 lines, each terminated by a line feed.
    """

    def __init__(self, rows: Iterable[Sequence[object]] = ()) -> None:
        lines = sorted("\t".join(map(str, row)) for row in rows)
        self.data: bytes | mmap.mmap = "".join(f"{line}\n" for line in lines).encode()

    def __getstate__(self) -> dict[str, Any]:
        return {"data": self.data[:]}

    def __len__(self) -> int:
        return self.data[:].count(b"\n")

    def __iter__(self) -> Iterator[list[str]]:
        return (line.split("\t") for line in self.data[:].decode().split("\n")[:-1])

    def get(self, key: str) -> list[list[str]]:
        """Return the remaining fields of each row whose first field is `key`."""
        prefix, rows = f"{key}\t".encode(errors="surrogatepass"), []
        start = self._find_line(prefix)
        while self.data[start : start + len(prefix)] == prefix:
            end = self.data.find(b"\n", start + len(prefix))
            rows.append(self.data[start + len(prefix) : end].decode().split("\t"))
            start = end + 1
        return rows

    def has_prefix(self, text: str) -> bool:
        """Return whether the first field of some row starts with `text`."""
        return self._find_line(text.encode(errors="surrogatepass")) < len(self.data)

    def _find_line(self, prefix: bytes) -> int:
        """Return the offset of the first line that starts with `prefix`, or else `len(data)`."""
        first_lines, offsets = self._blocks
        if block := bisect_left(first_lines, prefix):
            end = offsets[block] + len(prefix)
            return self.data.find(b"\n" + prefix, offsets[block - 1], end) + 1 or len(self.data)
        return 0 if self.data[: len(prefix)] == prefix else len(self.data)

    @cached_property
    def _blocks(self) -> tuple[list[bytes], list[int]]:
        """The first line of each block, and the blocks' offsets followed by `len(data)`."""
        blocks = list(_BLOCK.finditer(self.data))
        return [block[1] for block in blocks], [0, *(block.end() for block in blocks)]

    def save(self, path: Path) -> None:
        """Write the rows to `path` as UTF-8 TSV."""
        path.write_bytes(self.data[:])

    @classmethod
    def load(cls, path: Path) -> "SortedRows":
        """Read the file that `save` wrote, or memory-map it if it is large."""
        table = cls()
        with path.open("rb") as file:
            is_small = path.stat().st_size < _MIN_MAPPED_BYTES
            table.data = (
                file.read() if is_small else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            )
        return table
