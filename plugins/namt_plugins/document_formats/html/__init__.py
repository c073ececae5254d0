"""HTML pages and fragments."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "document_format",
            extension,
            "namt_plugins.document_formats.html.document:HtmlDocument",
            "An HTML page or fragment.",
        )
        for extension in ("html", "htm", "xhtml")
    ]
