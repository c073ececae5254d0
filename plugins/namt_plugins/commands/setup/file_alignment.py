"""Links and tokens for every line of a user's files, those left out of training included."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from namt_core.config.schema import Config
from namt_core.corpus import CorpusPart, Links, ParallelText, Text
from namt_core.executor import Executor
from namt_core.lines import read_lines, require_same_length
from namt_core.preprocessing import tokenize_plain
from namt_core.progress import log
from namt_core.text import Token
from namt_core.training_data import TrainingData
from namt_plugins.commands.setup.link_files import Link
from namt_toolkit.corpora.text_building import build_text_from_tokens
from namt_toolkit.corpora.texts import concatenate_texts

MAX_TOKENS = 1000

Item = TypeVar("Item")


class TokenizedPairs(NamedTuple):
    """`lines` and `tokens` are by side, then by line."""

    lines: list[list[str]]
    tokens: list[list[list[Token]]]

    @property
    def lengths(self) -> list[tuple[int, int]]:
        return [(len(source), len(target)) for source, target in zip(*self.tokens, strict=True)]


def read_pairs(
    source: Path, target: Path, encoding: str, config: Config, pretokenized: bool
) -> TokenizedPairs:
    """Read and tokenize two files that have the same line count."""
    lines = [read_lines(source, encoding), read_lines(target, encoding)]
    require_same_length((source, len(lines[0])), (target, len(lines[1])))
    tokens = []
    for language, side in zip((config.source, config.target), lines, strict=True):
        tokenizer = language.tokenizer.create()
        tokens.append([tokenize_plain(line, tokenizer, pretokenized) for line in side])
    return TokenizedPairs(lines, tokens)


def align_pairs(
    pairs: TokenizedPairs, corpus: ParallelText | None, config: Config, executor: Executor
) -> list[list[Link]]:
    """Align the pairs together with a corpus, which the aligner also learns from."""
    keep_mask = np.array(
        [0 < min(sizes) <= max(sizes) <= MAX_TOKENS for sizes in pairs.lengths], bool
    )
    if not keep_mask.all():
        log.info(
            "%d pairs are empty or over %d tokens, and get no links", (~keep_mask).sum(), MAX_TOKENS
        )
    if not keep_mask.any():
        return [[] for _ in keep_mask]
    source, target = (
        build_text_from_tokens(lines, tokens).take(np.flatnonzero(keep_mask))
        for lines, tokens in zip(*pairs, strict=True)
    )
    start = len(corpus) if corpus else 0
    if corpus:
        source = concatenate_texts([corpus.source, source])
        target = concatenate_texts([corpus.target, target])
    parts = (*(corpus.parts if corpus else ()), CorpusPart("input", start, len(source), False))
    data = TrainingData(config, executor=executor)
    vars(data)["text"] = ParallelText(source, target, np.full(len(source), -1, np.int32), parts)
    links = config.require_use("aligner").create().align(source.words, target.words, data)
    return list(iter_line_links(links.take(np.arange(start, len(source))), keep_mask))


def iter_line_links(links: Links, keep_mask: NDArray) -> Iterator[list[Link]]:
    """Yield the links of each input line. `keep_mask` is bool[line count]."""
    return _insert_empty_rows((list(map(tuple, row.tolist())) for row in links.rows()), keep_mask)


def iter_line_words(text: Text, keep_mask: NDArray) -> Iterator[list[str]]:
    """Yield the tokens of each input line. `keep_mask` is bool[line count]."""
    return _insert_empty_rows(map(text.vocabulary.decode, text.words.rows()), keep_mask)


def _insert_empty_rows(rows: Iterable[list[Item]], keep_mask: NDArray) -> Iterator[list[Item]]:
    """Yield `rows`, with an empty row wherever `keep_mask` is false."""
    remaining = iter(rows)
    return (next(remaining) if is_retained else [] for is_retained in keep_mask.tolist())
