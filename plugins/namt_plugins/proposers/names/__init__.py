"""The proposer that a config's `names` section enables."""

from namt_core import Component, Settings, hookimpl
from namt_core.config.schema import Config


class NameProposerSettings(Settings):
    """The proposer has no settings of its own: it reads the `names` section."""

    def check(self, config: Config) -> None:
        """Reject an explicit entry in `proposers`."""
        raise ValueError("the `names` section enables this proposer. Remove it from `proposers`")


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "proposer",
            "names",
            "namt_plugins.proposers.names.proposer:NameProposer",
            "Proposes candidates for each tagged name. The `names` section enables it.",
            NameProposerSettings,
        ),
    ]
