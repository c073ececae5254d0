"""`namt perplexity`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from namt_core.errors import NamtError
from namt_core.lines import iter_lines
from namt_plugins.language_models.kenlm import is_binary
from namt_toolkit.cli_options import EncodingOption, InputOption, PluginOption

if TYPE_CHECKING:
    from namt_core.contracts import SentenceScorer

_ScorersAndTokenizer = tuple[dict[str, "SentenceScorer"], Callable[[str], list[str]]]


def perplexity(
    model: Annotated[
        Path,
        typer.Argument(
            exists=True,
            help="A model directory, or an ARPA or KenLM binary file (for tokenized text).",
        ),
    ],
    text: InputOption = None,
    encoding: EncodingOption = "utf-8",
    plugins: PluginOption = None,
) -> None:
    """Measure how well language models predict a text in the target language."""
    lines = [line for line in iter_lines(text, encoding) if line.strip()]
    if not lines:
        raise NamtError(f"{text or 'Standard input'} has no text. Provide one sentence per line.")
    scorers, tokenize = (
        _load_model_directory(model, plugins or []) if model.is_dir() else _load_lm_file(model)
    )
    sentences = list(map(tokenize, lines))
    print("model\tperplexity\twithout_unknown\tunknown\twords")
    for name, scorer in scorers.items():
        print(_format_row(name, scorer, sentences))


def _format_row(name: str, scorer: "SentenceScorer", sentences: list[list[str]]) -> str:
    """Return a row of the table. The unknown-word columns are "-" without per-word scores."""
    import numpy as np

    from namt_plugins.language_models.kenlm.scoring import compute_sentence_scores
    from namt_plugins.language_models.kenlm.word_scorers import WordScorer, index_sentences

    word_count = sum(map(len, sentences))
    if not isinstance(scorer, WordScorer):
        total = compute_sentence_scores(name, scorer, sentences).sum()
        return f"{name}\t{np.exp(-total / (word_count + len(sentences))):.2f}\t-\t-\t{word_count}"
    words, indexed = index_sentences(sentences)
    scores = scorer.score_each_word(words, indexed)
    is_known = scorer.has_words(words)[indexed.values]
    known_scores = scores[np.insert(is_known, indexed.offsets[1:], True)]
    overall, without_unknown = np.exp(-scores.mean()), np.exp(-known_scores.mean())
    return f"{name}\t{overall:.2f}\t{without_unknown:.2f}\t{(~is_known).sum()}\t{word_count}"


def _load_model_directory(directory: Path, plugins: list[Path]) -> _ScorersAndTokenizer:
    """Load the non-adaptive language models of search and of the `language_models` reranker."""
    from namt_core.storage.model_directory import load_model
    from namt_plugins.language_models.kenlm.reranker import LmReranker
    from namt_plugins.language_models.kenlm.scoring import get_sentence_scorer

    model = load_model(directory, plugins)
    providers = model.get_components("language_model")
    for slot, use in model.config.get_model_uses().items():
        if use.component.kind == "reranker" and use.name == "language_models":
            reranker: LmReranker = model.get_component(slot)
            providers |= {f"rerank_lm.{name}": lm for name, lm in reranker.providers.items()}
    scorers = {
        name: scorer
        for name, provider in providers.items()
        if (scorer := get_sentence_scorer(provider, None)) is not None
    }
    return scorers, lambda line: [token.word for token in model.target_tokenizer.tokenize(line)]


def _load_lm_file(path: Path) -> _ScorersAndTokenizer:
    from namt_core.characters import split_on_space
    from namt_plugins.language_models.kenlm.binary import BinaryModel
    from namt_plugins.language_models.kenlm.word_scorers import MixtureScorer
    from namt_toolkit.formats.escaping import unescape_word
    from namt_toolkit.lm.arpa.reading import read_arpa
    from namt_toolkit.lm.levels import build_table

    scorer = (
        BinaryModel(path)
        if is_binary(path)
        else MixtureScorer(((build_table(*read_arpa(path)), 1.0),))
    )
    return {path.name: scorer}, lambda line: [unescape_word(word) for word in split_on_space(line)]
