"""The `GlossaryFormat` of TBX files: version 2 (`martif`) and version 3 (`tbx`)."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from namt_core.contracts.glossary_format import ExtraColumns
from namt_core.errors import NamtError
from namt_core.file_guard import register_input
from namt_core.glossary_entries import Entry, LanguagePair
from namt_core.progress import log
from namt_core.text import NameType
from namt_plugins.glossary_formats.tbx.writer import serialize_tbx
from namt_toolkit.documents.reading import read_file_bytes
from namt_toolkit.formats.safe_xml import XML_LANG, Element, get_local_name, parse_xml
from namt_toolkit.glossaries.concepts import Concept, Terms, build_entries, format_count, log_rows
from namt_toolkit.glossaries.patterns import is_label, list_installed_languages, parse_name_type
from namt_toolkit.glossaries.scripts import get_primary_language, guess_languages, matches_language

_SHORT_TERM_TYPES = {"shortform", "abbreviation", "acronym", "initialism", "abbreviatedform"}
_STATUS_CATEGORIES = ("administrativeStatus", "normativeAuthorization", "usageStatus", "status")


class _Term(NamedTuple):
    language: str
    text: str
    status: str
    is_short: bool


class _Record(NamedTuple):
    """A concept with its terms in all languages."""

    line: int
    terms: list[_Term]
    type: NameType | None
    note: str


@dataclass
class _TbxTermbase:
    records: list[_Record]
    origin: str

    def select_entries(self, languages: LanguagePair | None) -> list[Entry]:
        if not self.records:
            return []
        source_code, target_code = self._select_codes(languages)
        concepts, skipped = [], []
        for line, terms, name_type, note in self.records:
            source, target = _group_terms(terms, source_code), _group_terms(terms, target_code)
            # A deprecated source term still occurs in texts, and needs the same translation.
            source.variants += source.forbidden
            source.preferred = source.preferred or "".join(source.variants[:1])
            if source.preferred and (target.preferred or target.forbidden):
                concepts.append(Concept(line, source, target, name_type, note, may_repeat=True))
            else:
                skipped.append((line, terms[0].text))
        log_rows(self.origin, "skipped, without a term in both languages", skipped)
        entries = build_entries(concepts, self.origin)
        count = format_count(len(entries), "entry", "entries")
        log.info(
            "%s: read %s (source: %s; target: %s).", self.origin, count, source_code, target_code
        )
        return entries

    def _select_codes(self, languages: LanguagePair | None) -> list[str]:
        """Return the primary codes of the file that match the source and target language."""
        terms = [term for record in self.records for term in record.terms]
        codes = list(dict.fromkeys(get_primary_language(term.language) for term in terms))
        selected: list[str] = []
        for expected in languages or guess_languages((term.text for term in terms), min_share=0):
            matching = [c for c in codes if c not in selected and matches_language(c, expected)]
            if len(codes) > 2 and len(matching) > 1:
                matching = [code for code in matching if code in list_installed_languages()]
            if not matching:
                raise NamtError(
                    f"{self.origin} has terms in {', '.join(codes)}, and none of them is known to "
                    f"be '{expected}'. Use a model for two of its languages, or another termbase."
                )
            selected.append(matching[0])
        return selected


class TbxFormat:
    """Reads the terms, statuses and notes of each concept, and writes TBX-Basic."""

    def read(self, path: Path, encoding: str) -> _TbxTermbase:
        root = parse_xml(read_file_bytes(register_input(path)), str(path))
        if (root_name := get_local_name(root)) not in ("martif", "tbx"):
            raise NamtError(
                f"{path} is not TBX: its root element is <{root_name}>, not <martif> or <tbx>. "
                "Export the termbase as TBX."
            )
        records = map(_parse_concept, root.iter("{*}termEntry", "{*}conceptEntry"))
        return _TbxTermbase([record for record in records if record.terms], str(path))

    def serialize(
        self, entries: Sequence[Entry], languages: LanguagePair, extra_columns: ExtraColumns
    ) -> bytes:
        return serialize_tbx(entries, languages)


def _get_text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _find_values(element: Element, *categories: str) -> list[str]:
    """Return the values of the data `categories` in `element`, as attributes or as tag names."""
    names = {category.lower() for category in categories}  # MultiTerm capitalizes its fields.
    return [
        _get_text(child)
        for child in element.iter("{*}*")
        if child.get("type", get_local_name(child)).lower() in names
    ]


def _parse_concept(concept: Element) -> _Record:
    terms = []
    for section in concept.iterchildren("{*}langSet", "{*}langSec"):
        language = section.get(XML_LANG) or section.get("lang", "")
        for group in section.iterchildren("{*}tig", "{*}ntig", "{*}termSec"):
            status = "".join(_find_values(group, *_STATUS_CATEGORIES)[:1])
            term_types = {
                value.lower().replace(" ", "") for value in _find_values(group, "termType")
            }
            term = next(group.iter("{*}term"), None)
            if term is not None and (text := _get_text(term)):
                terms.append(_Term(language, text, status, bool(term_types & _SHORT_TERM_TYPES)))
    name_types = filter(None, map(parse_name_type, _find_values(concept, "subjectField")))
    notes = _find_values(concept, "note", "usageNote") or _find_values(concept, "definition")
    return _Record(concept.sourceline, terms, next(name_types, None), " ".join(notes))


def _group_terms(terms: Sequence[_Term], code: str) -> Terms:
    """Classify the `terms` in the language `code`. A preferred term, or else a full form, leads."""
    grouped = Terms()
    for term in sorted(
        (term for term in terms if matches_language(term.language, code)),
        key=lambda term: (not term.status.lower().startswith("preferred"), term.is_short),
    ):
        if is_label(term.status, "deprecated"):
            grouped.forbidden.append(term.text)
        elif not grouped.preferred:
            grouped.preferred = term.text
        else:
            (grouped.short_form if term.is_short else grouped.variants).append(term.text)
    return grouped
