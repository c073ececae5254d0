"""The `huggingface` tagger."""

from collections.abc import Iterator
from typing import Any

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from namt_core.errors import NamtError
from namt_plugins.taggers.huggingface.labels import LabeledToken, decode_entities
from namt_toolkit.names.pretrained_tagger import EntityRecognizer, PretrainedTagger

_MAX_WINDOW_TOKENS = 512
_WORD_MARKER = "▁"
"""The SentencePiece token for the start of a word."""


class HuggingFaceTagger(PretrainedTagger):
    """Tags names with Hugging Face token classifiers."""

    def load_recognizer(self, name: str) -> EntityRecognizer:
        """Load a token classifier from safetensors weights, with remote code disabled."""
        try:
            model = AutoModelForTokenClassification.from_pretrained(
                name, trust_remote_code=False, use_safetensors=True
            )
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise NamtError(
                f"Cannot load the Hugging Face model '{name}': {error} "
                "Specify a token classifier with safetensors weights and no custom code."
            ) from error
        if not tokenizer.is_fast:
            raise NamtError(
                f"The tokenizer of '{name}' gives no character offsets. Specify a model with a "
                "tokenizer.json."
            )
        positions = getattr(model.config, "max_position_embeddings", 0)
        # RoBERTa and its relatives reserve two of their position embeddings.
        limits = (tokenizer.model_max_length, positions - 2, _MAX_WINDOW_TOKENS)
        window_size = min(limit for limit in limits if limit > 0)
        return lambda lines: (
            decode_entities(line, _label_tokens(model, tokenizer, window_size, line))
            for line in lines
        )


def _label_tokens(
    model: Any, tokenizer: Any, window_size: int, line: str
) -> Iterator[LabeledToken]:
    """Yield each token once, labeled in the window in which it has the most context."""
    margin = window_size // 16
    windows = tokenizer(
        line,
        truncation=True,
        max_length=window_size,
        stride=2 * margin,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
    )
    window_count, marker = len(windows["input_ids"]), None
    for window, offsets in enumerate(windows["offset_mapping"]):
        names = filter(windows.__contains__, tokenizer.model_input_names)
        with torch.inference_mode():
            logits = model(**{name: torch.tensor([windows[name][window]]) for name in names}).logits
        probabilities, label_ids = (values.tolist() for values in logits[0].softmax(-1).max(-1))
        indices = [i for i, sequence in enumerate(windows.sequence_ids(window)) if sequence == 0]
        end = len(indices) - margin if window + 1 < window_count else len(indices)
        texts = windows.tokens(window)
        for index in indices[margin if window else 0 : end]:
            label = model.config.id2label[label_ids[index]], probabilities[index]
            if texts[index] == _WORD_MARKER:
                # It has no text of its own, but may have the label of the word that it starts.
                marker = label if label[0].startswith("B") else None
            else:
                yield LabeledToken(offsets[index][0], offsets[index][1], *(marker or label))
                marker = None
