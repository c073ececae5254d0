"""The `causal_lm` reranker."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import linear
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.activations import NewGELUActivation

from namt_core.errors import NamtError
from namt_core.hypotheses import Hypotheses
from namt_core.model import Model
from namt_core.progress import log
from namt_core.text import Document
from namt_plugins.rerankers.causal_lm import CausalLmSettings
from namt_toolkit.neural.context_tree import MAX_ROW_LENGTH, Row
from namt_toolkit.neural.devices import select_device
from namt_toolkit.neural.settings import ContextSharing
from namt_toolkit.neural.tree_scoring import TreeBatch, score_lists, select_log_probabilities

_PROBE_ROWS = [[1, 2, 3, 4, 5], [1, 2, 4, 3, 5], [1, 3, 2, 4]]


class CausalLmReranker:
    """Scores the cased, detokenized text of each hypothesis as a line of its own."""

    def __init__(self, settings: CausalLmSettings) -> None:
        self._settings = settings
        self.weights = {"causal_lm": 0.2, "causal_lm_tokens": 0.0}
        self._tokenizer_lock = Lock()

    def load(self, model_directory: Path, model: Model) -> None:
        """Load the network. Raise `NamtError` if it cannot be downloaded or opened."""
        torch.set_num_threads(1)  # namt already parallelizes over documents.
        self._writer, self._device = model.writer, select_device()
        name, revision = self._settings.model, self._settings.revision
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(
                name, revision=revision, trust_remote_code=False
            )
            network: torch.nn.Module = AutoModelForCausalLM.from_pretrained(
                name, revision=revision, trust_remote_code=False, dtype=torch.float32
            )
        except (OSError, ValueError) as error:
            raise NamtError(
                f"rerankers.causal_lm.model: cannot load '{name}': {error}\n"
                "Set it to the name or directory of a Hugging Face causal language model."
            ) from error
        for module_name, module in list(network.named_modules()):
            if isinstance(module, NewGELUActivation):  # GPT-2's activation, but not fused.
                network.set_submodule(module_name, torch.nn.GELU("tanh"))
        self._network = network.to(self._device).eval()
        start = self._tokenizer.bos_token_id
        self._start_token = self._tokenizer.eos_token_id if start is None else start
        context_length = getattr(self._network.config, "max_position_embeddings", None)
        self._max_length = min(context_length or MAX_ROW_LENGTH, MAX_ROW_LENGTH)
        self._supports_trees = self._probe_tree_support()
        if not self._supports_trees:
            log.warning("%s cannot share prefixes, so it scores each hypothesis separately.", name)

    def score(self, document: Document, candidates: Sequence[Hypotheses]) -> list[NDArray]:
        """Return each hypothesis's log-probability and its number of subwords."""
        lists = list(map(self._encode_list, candidates))
        if self._supports_trees:
            scores = score_lists(lists, self._settings, self._predict, self._device)
        else:
            scores = [np.array(list(map(self._score_row, rows))) for rows in lists]
        return [
            np.column_stack([values, list(map(len, rows))])
            for values, rows in zip(scores, lists, strict=True)
        ]

    def _encode_list(self, hypotheses: Hypotheses) -> list[Row]:
        lines = [hypotheses.get_text(i, self._writer) + "\n" for i in range(len(hypotheses))]
        with self._tokenizer_lock:
            encoded = self._tokenizer(
                lines, add_special_tokens=False, split_special_tokens=True, verbose=False
            )
        # A tokenizer may drop the line break, and a row needs at least one prediction.
        start = self._start_token
        return [[start, *(ids or [start])][: self._max_length] for ids in encoded["input_ids"]]

    def _predict(self, batch: TreeBatch, is_exact: bool = False) -> Tensor:
        mask = torch.where(batch.mask, 0.0, torch.finfo(torch.float32).min)
        hidden = self._network.base_model(
            input_ids=batch.tokens,
            # A row that merges with a longer prefix is deeper in the tree than its own length.
            position_ids=batch.positions.clamp(max=self._max_length - 1),
            attention_mask=mask,
            use_cache=False,
        ).last_hidden_state.flatten(0, 1)
        head, size = self._network.get_output_embeddings(), self._settings.shortlist
        if is_exact or not size or size >= len(head.weight):
            return select_log_probabilities(head(hidden), batch.contexts, batch.targets)
        # The shortlist is a view of the weights, so only the other tokens' rows are copied.
        others = batch.targets[batch.targets >= size].unique()
        logits = [
            linear(hidden, head.weight[rows], None if head.bias is None else head.bias[rows])
            for rows in (slice(size), others)
        ]
        targets = torch.minimum(batch.targets, size + torch.searchsorted(others, batch.targets))
        return select_log_probabilities(torch.cat(logits, 1), batch.contexts, targets)

    @torch.inference_mode()
    def _score_row(self, row: Row) -> float:
        tokens = torch.tensor(row, device=self._device)
        logits = self._network(input_ids=tokens[None, :-1], use_cache=False).logits[0]
        return -torch.nn.functional.cross_entropy(logits, tokens[1:], reduction="sum").item()

    def _probe_tree_support(self) -> bool:
        """Return whether trees give exact scores. Recurrence, ALiBi and logit scaling do not."""
        try:
            [scores] = score_lists(
                [_PROBE_ROWS], ContextSharing(), lambda b: self._predict(b, True), self._device
            )
        except (TypeError, ValueError, RuntimeError, AttributeError):
            return False
        return np.allclose(scores, list(map(self._score_row, _PROBE_ROWS)), atol=1e-3)
