"""Word documents."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "document_format",
            "docx",
            "namt_plugins.document_formats.docx.document:DocxDocument",
            "A Word document.",
        )
    ]
