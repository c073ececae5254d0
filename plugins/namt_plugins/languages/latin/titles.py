"""English title case for the translation of a title that the source marks with 《 and 》."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from namt_core.hypotheses import Hypotheses
from namt_core.ragged import Ragged
from namt_core.text import Sentence, TokenKind, Word
from namt_plugins.languages.latin.casing import capitalize_word
from namt_plugins.languages.latin.english import TITLE_LOWERCASE_WORDS

_OPENING_MARK, _CLOSING_MARK = "《", "》"


def capitalize_titles(
    sentence: Sentence, hypotheses: Hypotheses, restore_case: Callable[[list[str]], list[str]]
) -> Hypotheses:
    """Return `hypotheses` with each content word that is linked to a title capitalized.

    `restore_case` is applied first, because only the context distinguishes "US" from "us".
    """
    is_in_title = _find_title_tokens(sentence)
    if not is_in_title.any():
        return hypotheses
    word_list, (word_ids, offsets) = list(hypotheses.word_list), hypotheses.word_ids
    word_ids = word_ids.copy()
    for row, links in enumerate(hypotheses.links.rows()):
        words, (source_indices, target_indices) = hypotheses.words(row), links.reshape(-1, 2).T
        indices = np.unique(target_indices[is_in_title[source_indices]]).tolist()
        forms = restore_case([word.text for word in words]) if indices else []
        for index in indices:
            if _is_content(words[index]):
                word_ids[offsets[row] + index] = len(word_list)
                word_list.append(words[index]._replace(text=capitalize_word(forms[index])))
    return replace(hypotheses, word_list=word_list, word_ids=Ragged(word_ids, offsets))


def _find_title_tokens(sentence: Sentence) -> NDArray:
    """Return bool[token_count]: whether each token is between a pair of title marks."""
    is_in_title, starts = np.zeros(len(sentence.tokens), bool), []
    for index, token in enumerate(sentence.tokens):
        if token.word == _OPENING_MARK:
            starts.append(index + 1)
        elif token.word == _CLOSING_MARK and starts:
            is_in_title[starts.pop() : index] = True
    return is_in_title


def _is_content(word: Word) -> bool:
    return word.kind == TokenKind.WORD and word.text not in TITLE_LOWERCASE_WORDS
