"""Glossaries in Excel workbooks."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    factory = "namt_plugins.glossary_formats.xlsx.workbook:XlsxFormat"
    return [Component("glossary_format", "xlsx", factory, "An Excel workbook.")]
