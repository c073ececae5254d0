"""Converts the rows of a glossary table to concepts, once its columns are known."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from namt_core.errors import NamtError
from namt_core.glossary_entries import LanguagePair
from namt_core.text import NAME_TYPES, NameType
from namt_toolkit.glossaries.cells import split_forms
from namt_toolkit.glossaries.columns import Column, parse_language
from namt_toolkit.glossaries.concepts import Concept, Terms, log_rows
from namt_toolkit.glossaries.headings import Row
from namt_toolkit.glossaries.patterns import is_label, list_installed_languages, parse_name_type
from namt_toolkit.glossaries.scripts import LATIN, get_script, has_script, matches_language

_FORM_ROLES = ("variants", "forbidden", "short_form")
_OTHER_LANGUAGES = "skipped, in other languages"
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|REF!|VALUE!|NAME\?|DIV/0!|NULL!|NUM!)")
_SPREADSHEET_DATE = re.compile(r"\d{4}-\d\d-\d\d 00:00:00")


class RowParser:
    """Parses the rows of the file `origin`, whose terms are in `source` and `target`."""

    def __init__(
        self,
        columns: Sequence[Column],
        source: Column,
        target: Column,
        languages: LanguagePair,
        origin: str,
    ) -> None:
        self._source, self._target = source, target
        self._languages, self._origin = languages, origin
        self._source_script, self._target_script = map(get_script, languages)
        self._columns_by_role = defaultdict(list)
        for column in columns:
            if column is not source and column is not target:
                self._columns_by_role[column.role].append(column)
        sides = source.heading.side, target.heading.side
        self._is_reversed = (
            sides[0] == "target" or sides[1] == "source"
            if any(sides)
            else source.index > target.index
        )

    def describe_columns(self) -> str:
        """Return which columns are read, and as what."""
        parts = [f"source: {self._source}"]
        parts += [f"target: {self._target}"] * bool(self._target.sample or self._target.title)
        for role in (
            "type",
            "category",
            *_FORM_ROLES,
            "forbidden_flag",
            "status",
            "language",
            "note",
        ):
            parts += [f"{role.replace('_', ' ')}: {c}" for c in self._columns_by_role[role]]
        return "; ".join(parts)

    def parse_rows(self, rows: Sequence[Row]) -> list[Concept]:
        """Return the concepts of `rows`, and log the rows that are skipped."""
        section_lines = self._find_section_lines(rows)
        concepts = []
        skipped = defaultdict(list)
        labels = {label for _, cells in rows for label in self._get_cells(cells, "language")}
        code_by_label = {label: parse_language(label) for label in labels}
        # An inferred language such as und-Latn means an installed one, if the file has any.
        installed = [code for code in list_installed_languages() if code in code_by_label.values()]
        expected_codes = [
            next((code for code in installed if matches_language(code, expected)), expected)
            if get_script(expected)
            else expected
            for expected in self._languages
        ]
        for number, cells in rows:
            languages = [code_by_label[label] for label in self._get_cells(cells, "language")]
            if number in section_lines:
                reason = "skipped as a section title (to copy a term, repeat it as its target)"
            elif not all(
                any(matches_language(language or code, code) for code in expected_codes)
                for language in languages
            ):
                reason = _OTHER_LANGUAGES
            else:
                concept = self._parse_row(number, cells, languages)
                if self._has_placeholder(concept):
                    reason = "skipped, with a placeholder for a term"
                elif concept.source.preferred or not (concept.may_repeat or self._is_reversed):
                    concepts.append(concept)
                    continue
                else:
                    reason = "skipped, without a source"
            skipped[reason].append((number, next(filter(None, cells))))
        if not concepts and _OTHER_LANGUAGES in skipped:
            raise NamtError(
                f"{self._origin}, line {rows[0][0]}: no row is for {' to '.join(self._languages)}, "
                "according to the language columns. Use a glossary for that pair."
            )
        for reason, items in skipped.items():
            log_rows(self._origin, reason, items)
        return concepts

    def _has_placeholder(self, concept: Concept) -> bool:
        """Return whether the row's translation is a word such as TBD, and its original is not."""
        terms = concept.source.preferred, concept.target.preferred
        original, translation = reversed(terms) if self._is_reversed else terms
        is_literal = is_label(original, "missing") or (
            has_script(translation, get_script(self._languages[not self._is_reversed]))
            and not translation.isascii()
        )
        return is_label(translation, "missing") and not is_literal

    def _get_cells(self, cells: Sequence[str], role: str) -> list[str]:
        return [cell for column in self._columns_by_role[role] if (cell := column.get_cell(cells))]

    def _find_section_lines(self, rows: Sequence[Row]) -> set[int]:
        """Return the numbers of the single-cell rows that title the rows below them."""
        is_single = [sum(map(bool, cells)) == 1 for _, cells in rows]
        candidates = {
            number: next(filter(None, cells))
            for (number, cells), (single, _) in zip(rows, pairwise(is_single), strict=False)
            if single
        }
        # Titles start the table and each heads a group, whereas terms to copy lie anywhere.
        is_sectioned = (
            len(candidates) > 1
            and is_single[0]
            and not is_single[-1]
            and not any(first and second for first, second in pairwise(is_single))
        )
        first_index = min(self._source.index, self._target.index)
        outside_lines = {
            number for number, cells in rows if number in candidates and any(cells[:first_index])
        }
        return outside_lines | {
            number
            for number, text in candidates.items()
            if (is_sectioned and not has_script(text, self._target_script))
            or text.endswith((":", "："))
            or is_label(text, "section", *NAME_TYPES)
        }

    def _parse_row(
        self, number: int, cells: Sequence[str], row_languages: Sequence[str | None]
    ) -> Concept:
        source, target = Terms(self._source.get_cell(cells)), Terms(self._target.get_cell(cells))
        for term in (source.preferred, target.preferred):
            if _SPREADSHEET_ERROR.fullmatch(term):
                raise NamtError(
                    f"{self._origin}, line {number}: {term} is a spreadsheet's error value. "
                    "Correct the cell or remove the row."
                )
            if _SPREADSHEET_DATE.fullmatch(term):
                raise NamtError(
                    f"{self._origin}, line {number}: the spreadsheet converted a term to the date "
                    f"{term}. Format the cell as text and enter the term again."
                )
        for role in _FORM_ROLES:
            for column in self._columns_by_role[role]:
                for form in split_forms(column.get_cell(cells)):
                    terms = source if self._is_source_form(column, form) else target
                    getattr(terms, role).append(form)
        is_swapped = self._is_swapped(source.preferred, target.preferred, row_languages)
        if is_swapped:
            source, target = target, source
        if self._is_deprecated(cells):
            target = Terms(forbidden=[target.preferred or source.preferred])
        note = " ".join(self._get_cells(cells, "note"))
        may_repeat = is_swapped != self._is_reversed
        return Concept(number, source, target, self._parse_type(number, cells), note, may_repeat)

    def _is_deprecated(self, cells: Sequence[str]) -> bool:
        statuses, flags = self._get_cells(cells, "status"), self._get_cells(cells, "forbidden_flag")
        return any(is_label(status, "deprecated") for status in statuses) or any(
            is_label(flag, "true") for flag in flags
        )

    def _is_swapped(self, source: str, target: str, row_languages: Sequence[str | None]) -> bool:
        """Return whether one row runs against the direction of its columns."""
        if self._source_script != self._target_script:
            return (
                bool(source)
                and has_script(target, self._source_script)
                and has_script(source, self._target_script)
                and not has_script(source, self._source_script)
            )
        if len(row_languages) != 2:
            return False
        language = row_languages[self._source.index > self._target.index]
        return not matches_language(language or self._languages[0], self._languages[0])

    def _is_source_form(self, column: Column, form: str) -> bool:
        heading = column.heading
        if heading.language:
            return matches_language(heading.language, self._languages[0])
        if heading.side:
            return (heading.side == "source") != self._is_reversed
        return self._source_script != self._target_script and (
            has_script(form, self._source_script)
        )

    def _parse_type(self, number: int, cells: Sequence[str]) -> NameType | None:
        for column in self._columns_by_role["type"]:
            label = column.get_cell(cells)
            if name_type := parse_name_type(label):
                return name_type
            # An unknown label may be the rest of a target that contains an unquoted comma.
            follows_terms = column.index == max(self._source.index, self._target.index) + 1
            if follows_terms and has_script(label, LATIN) and not is_label(label, "other"):
                raise NamtError(
                    f"{self._origin}, line {number}: '{label}' is not a type. Use PER, ORG, LOC "
                    "or an empty cell, or head the column 'category'. In CSV, put a target that "
                    "contains a comma in quotes."
                )
        return next(filter(None, map(parse_name_type, self._get_cells(cells, "category"))), None)
