"""Glossaries in CSV and TSV files."""

from namt_core import Component, hookimpl

_MODULE = "namt_plugins.glossary_formats.delimited.formats"


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component("glossary_format", "csv", f"{_MODULE}:CsvFormat", "CSV that opens in Excel."),
        Component("glossary_format", "tsv", f"{_MODULE}:TsvFormat", "Tab-separated values."),
        Component("glossary_format", "deepl", f"{_MODULE}:DeeplFormat", "DeepL's glossary CSV."),
    ]
