"""gettext catalogs."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "document_format",
            extension,
            "namt_plugins.document_formats.po.document:PoDocument",
            "A gettext catalog.",
        )
        for extension in ("po", "pot")
    ]
