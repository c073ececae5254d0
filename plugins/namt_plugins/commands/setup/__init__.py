"""Setting up a system on one's own corpus: a first config, and word links in and out."""

from namt_core.config.fields import InputFile
from namt_core.plugin import Component, Settings, hookimpl


class PharaohSettings(Settings):
    file: InputFile
    """Links such as `0-0 1-2`, numbered from 0, for each line of all corpora in turn."""
    source_tokens: InputFile | None = None
    """The tokenized source that the links were made on, to check that it matches namt's."""
    target_tokens: InputFile | None = None
    """The same for the target."""


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "command",
            "init",
            "namt_plugins.commands.setup.init:init",
            "Write a commented config for your own corpus.",
        ),
        Component(
            "command",
            "align",
            "namt_plugins.commands.setup.align:align",
            "Print word links in Pharaoh format, or their error rate.",
        ),
        Component(
            "aligner",
            "pharaoh",
            "namt_plugins.commands.setup.pharaoh:PharaohAligner",
            "Links from an existing file in Pharaoh format",
            PharaohSettings,
            trains_on=("text",),
        ),
    ]
