"""The `org_template` proposer.

The variable is a forced proposal of one word, which language models see as the name's type and
which carries its own translation. Search covers each source word once, so no variable can be lost,
doubled or swapped, and none is ever text.
"""

from dataclasses import replace

from namt_core.text import Document, Proposal
from namt_plugins.proposers.org_template import TemplateSettings
from namt_toolkit.names.candidates import make_name_word


class Templater:
    """Forces the proposals of confidently tagged names, each as a single word."""

    def __init__(self, settings: TemplateSettings) -> None:
        self._settings = settings
        self.weights: dict[str, float] = {}

    def propose(self, document: Document) -> None:
        """Convert the existing name proposals of `document` to variables."""
        for sentence in document.sentences:
            sentence.proposals = [
                self._convert_to_variable(proposal) for proposal in sentence.proposals
            ]

    def _convert_to_variable(self, proposal: Proposal) -> Proposal:
        name, settings = proposal.name, self._settings
        if not name or name.type not in settings.types or name.confidence < settings.min_confidence:
            return proposal
        text = " ".join(word.text for word in proposal.words)
        return replace(proposal, words=(make_name_word(text, name.type),), forced=True)
