import io
import sys

import pytest

from namt_core.errors import NamtError
from namt_core.lines import iter_lines, read_lines


class EndlessLine(io.RawIOBase):
    byte_count = 0

    def readable(self):
        return True

    def readinto(self, buffer):
        buffer[:] = b"a" * len(buffer)
        self.byte_count += len(buffer)
        return len(buffer)


def test_iter_lines_overlong_line_is_rejected_without_reading_it_whole(monkeypatch):
    stream = EndlessLine()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(stream)))
    with pytest.raises(NamtError, match=r"standard input, line 1: .* exceeds 100,000 characters"):
        next(iter_lines(None, max_characters=100_000))
    assert stream.byte_count < 200_000


def test_iter_lines_limit_excludes_byte_order_mark_and_terminator(tmp_path):
    (path := tmp_path / "file").write_bytes("\ufeff你好吗\r\nabc\nabcd\n".encode())
    lines = iter_lines(path, max_characters=3)
    assert [next(lines), next(lines)] == ["你好吗", "abc"]
    with pytest.raises(NamtError, match="line 3"):
        next(lines)


@pytest.mark.parametrize("text", ["a\rb\r", "a\rb", "abc\r" * 100])
def test_iter_lines_cr_terminators_are_rejected(tmp_path, text):
    (path := tmp_path / "file").write_bytes(text.encode())
    with pytest.raises(NamtError, match=r"file has CR .* Save it with LF"):
        next(iter_lines(path, max_characters=10))


@pytest.mark.parametrize(
    ("text", "expected"), [("a\rb\n", ["a\rb"]), ("a\nb\rc", ["a", "b\rc"]), ("a\r", ["a"])]
)
def test_read_lines_cr_inside_line_is_text(tmp_path, text, expected):
    (path := tmp_path / "file").write_bytes(text.encode())
    assert read_lines(path) == expected
