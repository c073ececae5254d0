"""SRT, WebVTT and ASS subtitles."""

from namt_core import Component, hookimpl

_PACKAGE = "namt_plugins.document_formats.subtitles"


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component("document_format", "srt", f"{_PACKAGE}.srt:SrtDocument", "SubRip subtitles."),
        Component("document_format", "vtt", f"{_PACKAGE}.srt:VttDocument", "WebVTT subtitles."),
        Component("document_format", "ass", f"{_PACKAGE}.ass:AssDocument", "ASS subtitles."),
        Component("document_format", "ssa", f"{_PACKAGE}.ass:AssDocument", "SSA subtitles."),
    ]
