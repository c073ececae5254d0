"""Beam search, with lexical constraints by dynamic beam allocation (Post and Vilar 2018)."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch

from namt_core.ragged import Ragged
from namt_plugins.rerankers.transformer.network import Transformer
from namt_plugins.rerankers.transformer.subwords import END, RESERVED_COUNT, START

Phrase = tuple[int, ...]


class _Item(NamedTuple):
    score: float
    parent: int
    tokens: Phrase
    pending: tuple[Phrase, ...]
    """The constraints that `tokens` does not contain."""
    matched_count: int = 0
    """The length of the prefix of `pending[0]` that `tokens` ends with."""

    def extend(self, token: int, score: float, index: int) -> "_Item":
        pending, matched_count = self.pending, self.matched_count
        if matched_count and pending[0][matched_count] == token:
            matched_count += 1
        else:
            pending = tuple(sorted(pending, key=lambda phrase: phrase[0] != token))
            matched_count = int(bool(pending) and pending[0][0] == token)
        if matched_count and matched_count == len(pending[0]):
            pending, matched_count = pending[1:], 0
        return _Item(score, index, (*self.tokens, token), pending, matched_count)

    def get_required_tokens(self) -> list[int]:
        if self.matched_count:
            return [self.pending[0][self.matched_count]]
        return [phrase[0] for phrase in self.pending]


def _allocate_beam(items: list[_Item], size: int) -> list[_Item]:
    """Keep `size` items, taking in turn the best with each number of missing constraint tokens."""
    counts: Counter[int] = Counter()
    ranked = []
    for item in sorted(items, reverse=True):
        missing_count = sum(map(len, item.pending)) - item.matched_count
        counts[missing_count] += 1
        ranked.append((counts[missing_count], missing_count, item))
    return [item for *_, item in sorted(ranked)[:size]]


@torch.inference_mode()
def search_beam(
    network: Transformer, source: Sequence[int], size: int, constraints: Sequence[Phrase] = ()
) -> list[Phrase]:
    """Return up to `size` complete translations by descending log-probability per subword.

    Each contains all `constraints`, and ends at about twice the length of `source` at the latest.
    A reserved id is produced only if `source` has it.
    """
    device = network.device
    encoding = network.encode(network.pad_rows(Ragged.from_rows([source])))
    banned = [token for token in range(RESERVED_COUNT) if token != END and token not in source]
    beam, past = [_Item(0.0, 0, (START,), tuple(constraints))], None
    finished: list[tuple[float, Phrase]] = []
    max_length = 2 * len(source) + sum(map(len, constraints)) + 10
    for step in range(max_length + 1):
        tokens = torch.tensor([item.tokens[-1:] for item in beam], device=device)
        logits, past = network.decode(encoding, tokens, tokens.new_tensor([step]), past=past)
        scores = logits[:, 0].log_softmax(-1).cpu()
        scores[:, banned] = -torch.inf
        best_tokens, values = scores.topk(size + 1).indices.tolist(), scores.numpy()
        items = []
        for index, item in enumerate(beam):
            candidates = {*best_tokens[index], *item.get_required_tokens()}
            for token in candidates if step < max_length else {END}:
                if token != END or (step and not item.pending):
                    items.append(item.extend(token, item.score + values[index, token], index))
        selected = _allocate_beam(items, size)
        finished += [
            (i.score / (step + 1), i.tokens[1:-1]) for i in selected if i.tokens[-1] == END
        ]
        beam = _allocate_beam([item for item in items if item.tokens[-1] != END], size)
        finished = sorted(finished, reverse=True)[:size]
        if not beam or (len(finished) == size and max(beam).score / (step + 1) < finished[0][0]):
            break
        parents = torch.tensor([item.parent for item in beam], device=device)
        past = [keys_values[:, parents] for keys_values in past]
    return [tokens for _, tokens in finished]
