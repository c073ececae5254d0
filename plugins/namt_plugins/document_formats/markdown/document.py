"""The `DocumentFormat` of Markdown."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import chain, pairwise, repeat
from typing import NamedTuple

from markdown_it.token import Token

from namt_core.contracts.document_format import Content, DocumentOptions, Segment
from namt_plugins.document_formats.markdown.inline import parse_inline, render_inline
from namt_plugins.document_formats.markdown.parser import parse_blocks
from namt_toolkit.documents.content import has_text
from namt_toolkit.documents.html_elements import ElementStack
from namt_toolkit.documents.html_text import HtmlText
from namt_toolkit.documents.text_files import TextFile, apply_edits


class _Block(NamedTuple):
    """The characters [start, end) that hold a block's text."""

    start: int
    end: int
    prefixes: tuple[str, ...]
    """The prefix of each continuation line, within lists and quotations."""
    is_cell: bool
    html: HtmlText | None


class MarkdownDocument:
    """A Markdown file. It is edited in place, so only the text of its blocks changes."""

    is_bilingual = False

    def __init__(self, data: bytes, options: DocumentOptions) -> None:
        self._file = TextFile(data, options)
        self._lines = self._file.text.split("\n")
        self.segments: list[Segment] = []
        self._locations: list[tuple[_Block, int]] = []
        self._offset = 0
        stack = ElementStack()
        for parent, token in pairwise([Token("", "", 0), *parse_blocks(self._file.text)]):
            if token.type == "html_block":
                html = HtmlText(token.content.strip(), stack)
                contents = [unit.content for unit in html.units]
                self._add_block(token, contents, False, html)
            elif token.type == "inline":
                content = parse_inline(token.children or [], stack)
                self._add_block(token, [content] * has_text(content), parent.tag in ("td", "th"))
                stack.close_inline_elements()

    def serialize(self, targets: Mapping[int, Content], is_translation: bool) -> bytes:
        targets_by_block: dict[_Block, dict[int, Content]] = defaultdict(dict)
        for index, content in targets.items():
            if content != self.segments[index].source:
                block, unit_index = self._locations[index]
                targets_by_block[block][unit_index] = content
        edits = []
        for block, contents in targets_by_block.items():
            source = block.html.render(contents) if block.html else render_inline(contents[0])
            source = source.replace("|", "\\|") if block.is_cell else source
            edits.append((block.start, block.end, _indent_lines(source, block.prefixes)))
        return self._file.encode(apply_edits(self._file.text, edits))

    def _add_block(
        self, token: Token, contents: list[Content], is_cell: bool, html: HtmlText | None = None
    ) -> None:
        """Locate the text of `token`, for which the parser gives only line numbers."""
        if not token.map or not token.content.strip():
            return
        text, line_starts = self._file.text, self._file.line_starts
        lines = (
            (token.content.replace("|", "\\|") if is_cell else token.content).strip().split("\n")
        )
        first_index = token.map[0]
        while first_index + 1 < token.map[1] and not self._lines[first_index].strip():
            first_index += 1
        find = text.find if is_cell else text.rfind
        starts = [
            find(
                line.strip(),
                max(self._offset, line_starts[index]),
                line_starts[index] + len(self._lines[index]),
            )
            for index, line in enumerate(lines, first_index)
        ]
        if starts[0] < 0 or starts[-1] < 0:
            return  # It is the default title of an admonition.
        self._offset = starts[-1] + len(lines[-1].strip())
        prefixes = []
        for index, (line, start) in enumerate(zip(lines, starts, strict=True), first_index):
            prefix = text[line_starts[index] : max(start, 0)]
            # The lines of an HTML block include their own indentation.
            prefixes.append(
                prefix.removesuffix(line.removesuffix(line.lstrip())) if html else prefix
            )
        block = _Block(starts[0], self._offset, tuple(prefixes[1:]), is_cell, html)
        for unit_index, content in enumerate(contents):
            self.segments.append(
                Segment(str(len(self.segments) + 1), content, line=first_index + 1)
            )
            self._locations.append((block, unit_index))


def _indent_lines(source: str, prefixes: tuple[str, ...]) -> str:
    """Prepend `prefixes` to the continuation lines of `source`. Extra lines get the last one."""
    first_line, *lines = source.split("\n")
    padded = chain(prefixes, repeat("".join(prefixes[-1:])))
    return "\n".join([first_line, *(next(padded) + line for line in lines)])
