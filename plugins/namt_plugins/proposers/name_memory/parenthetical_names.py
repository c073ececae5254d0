"""Names whose spelling the source gives in parentheses, as in 勒梅尔（Bruno Le Maire）."""

from namt_core.forced_spans import COPY
from namt_core.text import Proposal, Sentence
from namt_toolkit.names.candidates import make_name_word
from namt_toolkit.names.matching import fold_name

SOURCE_TEXT_ORIGIN = "source_text"
"""The origin of such a translation."""


def apply_parenthetical_spellings(sentence: Sentence) -> None:
    """Replace a name and its parenthetical spelling with that spelling, to output it once."""
    copies = {p.start: p for p in sentence.proposals if p.origin == COPY}
    for name in sentence.names if copies else ():
        start, end = sentence.find_token_span(name.start, name.end)
        brackets = [token.word for token in sentence.tokens[end : end + 3 : 2]]
        own_proposals = [proposal for proposal in sentence.proposals if proposal.name == name]
        if end + 1 not in copies or brackets != ["(", ")"] or any(p.forced for p in own_proposals):
            continue
        text = " ".join(word.text for word in copies[end + 1].words)
        # After a name in the same script, parentheses contain something else, such as a nickname.
        surface = sentence.get_surface_text(start, end)
        if _is_spelling(text) and surface.lower() == surface.upper():
            dropped = own_proposals
            word = make_name_word(text, name.type)
            sentence.proposals.insert(
                0, Proposal(start, end + 3, (word,), {}, True, name, SOURCE_TEXT_ORIGIN)
            )
        else:
            # An abbreviation stays in its brackets, after the full name.
            dropped = [
                p
                for p in own_proposals
                if fold_name(" ".join(w.text for w in p.words)) == fold_name(text)
            ]
        sentence.proposals = [p for p in sentence.proposals if p not in dropped]


def _is_spelling(text: str) -> bool:
    letters = "".join(character for character in text if character not in " .'’-&")
    return letters.isalpha() and text[0].isupper() and not text.isupper()
