"""XLIFF files."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "document_format",
            extension,
            "namt_plugins.document_formats.xliff.document:XliffDocument",
            "XLIFF 1.2 or 2.0.",
        )
        for extension in ("xliff", "xlf", "mqxliff", "mxliff", "sdlxliff")
    ]
