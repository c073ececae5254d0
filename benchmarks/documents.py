"""CPU time to translate each document format, at a usual size and at ten times that.

python benchmarks/documents.py MODEL $NAMT_DATA/zh-en/tune.zh

Each line of SOURCE is one segment, and every fourth has four characters in bold. Overhead is the
CPU time outside `Translator.stream`, as a fraction of the time inside it. HTTP is the CPU
time of a request to /v1/files/translate, with the client and the application in this process.
"""

import base64
import html
import resource
import subprocess
import time
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import docx
import polib
import typer
from fastapi.testclient import TestClient

from namt_core import Translator
from namt_core.lines import read_lines
from namt_plugins.commands.serve.app import create_app
from namt_plugins.commands.serve.service import Limits
from namt_toolkit.documents.translation import translate_file

Paragraph = tuple[str, str, str]
"""The text before the bold characters, those characters, and the text after them."""

# The header, the template of a segment, the footer, and the tags for bold text.
_TEMPLATES = {
    "srt": ("", "{0}\n00:00:01,000 --> 00:00:02,000\n{1}\n\n", "", "<b>", "</b>"),
    "vtt": ("WEBVTT\n\n", "00:01.000 --> 00:02.000\n{1}\n\n", "", "<b>", "</b>"),
    "ass": ("[Events]\n", "Dialogue: 0,0:00:01.00,0:00:02.00,,,,,,,{1}\n", "", r"{\b1}", r"{\b0}"),
    "html": ("<html><body>", "<p>{1}</p>\n", "</body></html>", "<b>", "</b>"),
    "md": ("", "{1}\n\n", "", "**", "**"),
    "xlf": (
        '<xliff version="1.2"><file><body>',
        '<trans-unit id="{0}"><source>{1}</source></trans-unit>\n',
        "</body></file></xliff>",
        '<g id="1">',
        "</g>",
    ),
    "xliff": (
        '<xliff version="2.0"><file>',
        '<unit id="{0}"><segment><source>{1}</source></segment></unit>\n',
        "</file></xliff>",
        '<pc id="1">',
        "</pc>",
    ),
    "po": ("", 'msgctxt "{0}"\nmsgid "{1}"\nmsgstr ""\n\n', "", "<b>", "</b>"),
    "tmx": (
        "<tmx><body>",
        '<tu><tuv xml:lang="zh"><seg>{1}</seg></tuv></tu>\n',
        "</body></tmx>",
        "<hi>",
        "</hi>",
    ),
}
_ESCAPES: dict[str, Callable[[str], str]] = {"po": polib.escape, "srt": str, "ass": str}


class TimedTranslator(Translator):
    """Accumulates the CPU time of `stream`, which `translate` also calls."""

    seconds = 0.0

    def stream(self, lines: Any, **options: Any) -> Any:
        start = time.process_time()
        translations = list(super().stream(lines, **options))
        self.seconds += time.process_time() - start
        return iter(translations)


def build_file(extension: str, lines: list[str]) -> bytes:
    paragraphs: list[Paragraph] = [
        (line, "", "") if index % 4 else (line[:4], line[4:8], line[8:])
        for index, line in enumerate(lines)
    ]
    if extension == "docx":
        document = docx.Document()
        for before, bold, after in paragraphs:
            paragraph = document.add_paragraph(before)
            paragraph.add_run(bold).bold = True
            paragraph.add_run(after)
        document.save(buffer := BytesIO())
        return buffer.getvalue()
    header, template, footer, opening, closing = _TEMPLATES[extension]
    escaped = (map(_ESCAPES.get(extension, html.escape), paragraph) for paragraph in paragraphs)
    body = "".join(
        template.format(number, before + (bold and opening + bold + closing) + after)
        for number, (before, bold, after) in enumerate(escaped, 1)
    )
    return (header + body + footer).encode()


def time_command(model: Path, path: Path) -> float:
    """Return the CPU seconds of `namt translate`, including start-up."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = ["namt", "translate", str(model), "--input", str(path), "--threads", "1"]
    subprocess.run(command, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_python(translator: TimedTranslator, path: Path) -> tuple[float, float]:
    """Return the CPU seconds of `translate_file`, and its overhead."""
    translator.seconds, start = 0.0, time.process_time()
    translate_file(translator, path, path.with_stem("output"))
    seconds = time.process_time() - start
    return seconds, seconds / translator.seconds - 1


def time_http(client: TestClient, path: Path) -> float:
    """Return the CPU seconds of one request, including its encoding."""
    start = time.process_time()
    body = {"name": path.name, "content": base64.b64encode(path.read_bytes()).decode()}
    client.post("/v1/files/translate", json=body).raise_for_status()
    return time.process_time() - start


def main(model: Path, source: Path, segment_count: int = 30, cli: bool = True) -> None:
    translator, lines = TimedTranslator.load(model), read_lines(source)
    translator.translate(lines[: 10 * segment_count])  # Fills the caches for all formats alike.
    client = TestClient(create_app(translator, Limits(characters=10**7)), "http://127.0.0.1")
    print("format\tsegments\tPython s\toverhead\tHTTP s\tCLI s")
    with TemporaryDirectory() as directory:
        for extension in ["docx", *_TEMPLATES]:
            path = Path(directory, f"input.{extension}")
            path.write_bytes(build_file(extension, lines[:1]))
            time_python(translator, path)  # Imports the format's libraries.
            for count in (segment_count, 10 * segment_count):
                path.write_bytes(build_file(extension, lines[:count]))
                seconds, overhead = time_python(translator, path)
                command_seconds = f"{time_command(model, path):.1f}" if cli else ""
                figures = f"{seconds:.2f}\t{overhead:.1%}\t{time_http(client, path):.2f}"
                print(f"{extension}\t{count}\t{figures}\t{command_seconds}")


if __name__ == "__main__":
    typer.run(main)
