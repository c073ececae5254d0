"""Interprets column headings, and finds the header of a table."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from namt_toolkit.glossaries.patterns import compile_pattern, list_installed_languages
from namt_toolkit.glossaries.scripts import load_language_names, parse_language_tag

Row = tuple[int, list[str]]
"""A 1-based line number and the cells of that row."""

MAX_TITLE_ROWS = 20
_MAX_HEADING_LENGTH = 80
_ROLES = ("forbidden", "variants", "short_form", "status", "type", "category", "note", "ignored")
"""The roles other than a term, by precedence."""
_TAG_OR_WORD = re.compile(r"[a-z]{2,3}(?:[-_](?:[a-z]{2}|han[st]|latn))+(?![a-z])|[a-z]+")
_PARENTHESES = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


class Heading(NamedTuple):
    """The meaning of a column heading."""

    role: str = ""
    """One of `_ROLES`, "term", or empty if no word of the heading is known."""
    language: str | None = None
    side: str | None = None
    """"source" or "target", if the heading names one."""
    is_exact: bool = False
    """Whether every word outside parentheses is known."""
    has_language_word: bool = False
    """Whether the column may hold language names, as under "Target language"."""
    is_secondary: bool = False
    """Whether it names a written form, such as Traditional Chinese, that yields to the default."""


def parse_heading(text: str) -> Heading:
    """Return the meaning of the heading `text`."""
    if len(text) > _MAX_HEADING_LENGTH:
        return Heading()
    text = re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", text)).lower()
    if text in ("#", "no."):
        return Heading("ignored", is_exact=True)
    is_secondary = bool(compile_pattern("heading.secondary").search(text))
    language, text = _extract_language(text)
    keys = []
    for key in (*_ROLES, "language", "source", "target", "term", "qualifier"):
        text, match_count = compile_pattern(f"heading.{key}").subn(" ", text)
        keys += [key] * bool(match_count)
    is_term = language or set(keys) - {"qualifier"}
    role = next((key for key in keys if key in _ROLES), "term" if is_term else "")
    side = next((key for key in keys if key in ("source", "target")), None)
    is_exact = bool(role) and not any(map(str.isalpha, _PARENTHESES.sub("", text)))
    return Heading(role, language, side, is_exact, "language" in keys, is_secondary)


def _extract_language(text: str) -> tuple[str | None, str]:
    """Return the language that the lowercase `text` names, and `text` without that name."""
    installed = list_installed_languages()
    for code in installed:
        remainder, match_count = compile_pattern(f"language.{code}").subn(" ", text)
        if match_count and not re.search(r"[a-z][-_]cn\b", text):
            return code, remainder
    for match in _TAG_OR_WORD.finditer(text):
        word, tag = match[0], parse_language_tag(match[0])
        is_known_word = compile_pattern("heading.ignored", "heading.qualifier").fullmatch(word)
        # Many short words are also language codes, so a code needs further evidence.
        is_code = tag in installed or len(word) > 3 or (len(text) == 2 and not is_known_word)
        if language := (tag if is_code else None) or load_language_names().get(word):
            return language, f"{text[: match.start()]} {text[match.end() :]}"
    return None, text


def find_header(rows: Sequence[Row]) -> int | None:
    """Return the index in `rows` of the header, or None if the table has none."""
    if rows and _has_language_columns([cells for _, cells in rows[:2]]):
        return None
    follows_entry = False
    for index, (_, cells) in enumerate(rows[: MAX_TITLE_ROWS + 1]):
        filled_cells = [cell for cell in cells if cell]
        is_bilingual = len({cell.isascii() for cell in filled_cells}) > 1
        if _is_header(filled_cells, is_bilingual) and not (is_bilingual and follows_entry):
            return index
        if index == 0 and not is_bilingual and _is_partial_header(filled_cells, rows[1:2]):
            return index
        follows_entry |= is_bilingual
    return None


def _is_partial_header(cells: Sequence[str], next_rows: Sequence[Row]) -> bool:
    """Return whether `cells` name one term column, and are in one script unlike the next row."""
    is_next_bilingual = any(len({c.isascii() for c in row if c}) > 1 for _, row in next_rows)
    headings = map(parse_heading, cells)
    names_column = any(h.is_exact and h.role == "term" for h in headings)
    return len(cells) > 1 and is_next_bilingual and names_column


def _has_language_columns(rows: Sequence[Sequence[str]]) -> bool:
    """Return whether `rows` have language codes in two columns, as in DeepL's format."""
    is_code = [all(map(parse_language_tag, column)) for column in zip(*rows, strict=False)]
    if len(rows) == 1:
        return is_code[2:4] == [True, True]
    return len(is_code) > 3 and sum(is_code) > 1


def _is_header(cells: Sequence[str], is_bilingual: bool) -> bool:
    headings = [heading for heading in map(parse_heading, cells) if heading.role]
    exact_headings = [heading for heading in headings if heading.is_exact]
    # A word and its translation, such as 中文 and Chinese, have one meaning and are an entry.
    term_meanings = {(h.language, h.side) for h in exact_headings if h.role == "term"}
    if len(term_meanings) > 1:
        return True
    if is_bilingual:
        has_language = any(heading.language for heading in exact_headings)
        return len({heading.role for heading in exact_headings}) > (1 if has_language else 2)
    if len({heading.language for heading in headings if heading.language}) > 1:
        return True
    return len(exact_headings) > 1 or (len(cells) > 2 and parse_heading(cells[2]).role == "type")
