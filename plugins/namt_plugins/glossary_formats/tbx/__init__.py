"""Glossaries in TermBase eXchange files."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    factory = "namt_plugins.glossary_formats.tbx.termbase:TbxFormat"
    return [Component("glossary_format", "tbx", factory, "TermBase eXchange, versions 2 and 3.")]
