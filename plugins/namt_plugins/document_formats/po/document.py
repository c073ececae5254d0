"""The `DocumentFormat` of gettext catalogs."""

import re
from collections.abc import Mapping

import polib
from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from namt_core.contracts.document_format import Content, DocumentOptions, Segment
from namt_core.errors import NamtError
from namt_plugins.document_formats.po.placeholders import MessageSyntax
from namt_toolkit.documents.languages import (
    get_base_language,
    is_same_language,
    require_language,
)
from namt_toolkit.documents.text_files import TextFile, find_declared_encoding

# polib misreads numeric escapes, and ends a line at each separator of `str.splitlines`. While it
# holds the text, private use characters replace the backslash of those escapes and the separators.
_SEPARATORS = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_SUBSTITUTES = "".join(chr(0x10FF00 + index) for index in range(len(_SEPARATORS)))
_ENCODE = str.maketrans(_SEPARATORS, _SUBSTITUTES)
_DECODE = str.maketrans(_SUBSTITUTES + "\U0010ffff", _SEPARATORS + "\\")
_ESCAPE = re.compile(r"(\\\\)|\\(?=[0-7xa'?])")
_STRING_LINE = re.compile(r'[ \t]*(?:msg\w+(?:\[\d+\])?[ \t]*)?"(?:[^"\\]|\\.)*+"[ \t]*')
_MAX_PLURAL_COUNT = 10


class PoDocument:
    """A catalog, with a segment for each message and plural form. Obsolete entries have none."""

    is_bilingual = True

    def __init__(self, data: bytes, options: DocumentOptions) -> None:
        self._file = TextFile(data, options, find_declared_encoding(data, rb"charset=([\w-]+)"))
        self._catalog = _parse_catalog(self._file.text, options.name)
        self._language = options.target_language
        entries = [entry for entry in self._catalog if entry.msgid and not entry.obsolete]
        declared = self._catalog.metadata.get("Language", "")
        # A template may declare the language of its msgids.
        is_template = not any(e.msgstr or any(e.msgstr_plural.values()) for e in entries)
        self._has_source_header = is_template and is_same_language(
            declared, options.source_language
        )
        if not self._has_source_header:
            require_language(declared, self._language, "Language", options.name)
        plural_forms = self._catalog.metadata.get("Plural-Forms", "")
        if self._has_source_header or not _count_plurals(plural_forms):
            plural_forms = _get_default_plural_forms(self._language)
        self._plural_forms = plural_forms
        self.segments: list[Segment] = []
        self._locations: list[tuple[polib.POEntry, int, MessageSyntax]] = []
        for number, entry in enumerate(entries, 1):
            self._add_entry(f"{number} ({entry.msgctxt})" if entry.msgctxt else str(number), entry)

    def serialize(self, targets: Mapping[int, Content], is_translation: bool) -> bytes:
        metadata = self._catalog.metadata
        for index, content in targets.items():
            entry, form, syntax = self._locations[index]
            if entry.msgid_plural:
                entry.msgstr_plural[form] = syntax.render_message(content)
                metadata["Plural-Forms"] = self._plural_forms
            else:
                entry.msgstr = syntax.render_message(content)
            if is_translation and "fuzzy" not in entry.flags:
                entry.flags.insert(0, "fuzzy")
        if targets and is_translation and (self._has_source_header or not metadata.get("Language")):
            metadata |= {"Language": self._language, "Plural-Forms": self._plural_forms}
        if not metadata.get("Content-Type", "").lower().endswith("utf-8"):
            metadata["Content-Type"] = "text/plain; charset=UTF-8"
        return self._file.encode(str(self._catalog).translate(_DECODE))

    def _add_entry(self, entry_id: str, entry: polib.POEntry) -> None:
        syntax = MessageSyntax(entry.msgid + entry.msgid_plural, entry.flags)
        form_count = _count_plurals(self._plural_forms) if entry.msgid_plural else 1
        for form in range(form_count):
            source, target, segment_id = entry.msgid, entry.msgstr, entry_id
            if entry.msgid_plural:
                source = entry.msgid_plural if form or form_count == 1 else entry.msgid
                target, segment_id = entry.msgstr_plural.get(form, ""), f"{entry_id}[{form}]"
            contents = syntax.parse_message(source), syntax.parse_message(target) or None
            self.segments.append(Segment(segment_id, *contents, max(entry.linenum or 1, 1)))
            self._locations.append((entry, form, syntax))


def _parse_catalog(text: str, name: str) -> polib.POFile:
    hint = 'the PO syntax is malformed. An entry needs msgid "..." and msgstr "...".'
    # polib accepts an unterminated string, and drops its last character.
    for line_number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("#") and not _STRING_LINE.fullmatch(line):
            raise NamtError(f"{name}, line {line_number}: {hint}")
    text = _ESCAPE.sub(lambda match: match[1] or "\U0010ffff", text).translate(_ENCODE)
    try:
        # polib opens its argument if that is an existing path, which no valid catalog is.
        return polib.pofile(text + "\n", encoding="utf-8", wrapwidth=0)
    except OSError as error:
        match = re.search(r"line (\d+)", str(error))
        raise NamtError(f"{name}, line {match[1] if match else 1}: {hint}") from error


def _count_plurals(plural_forms: str) -> int:
    match = re.search(r"nplurals\s*=\s*(\d{1,4})", plural_forms)
    return min(int(match[1]), _MAX_PLURAL_COUNT) if match else 0


def _get_default_plural_forms(language: str) -> str:
    try:
        return get_plural(get_base_language(language)).plural_forms
    except (UnknownLocaleError, ValueError):
        return get_plural("en").plural_forms
