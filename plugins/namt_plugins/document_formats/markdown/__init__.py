"""Markdown files."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "document_format",
            extension,
            "namt_plugins.document_formats.markdown.document:MarkdownDocument",
            "CommonMark, with GitHub's tables and footnotes.",
        )
        for extension in ("md", "markdown")
    ]
