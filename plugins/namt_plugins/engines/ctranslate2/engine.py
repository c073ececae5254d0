"""The `ctranslate2` engine: converts a model once, and translates with it on the CPU."""

import os
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path
from threading import Lock

import ctranslate2
from transformers import AutoTokenizer

from namt_core.errors import NamtError
from namt_core.files import get_cache_directory
from namt_core.progress import log
from namt_core.storage.atomic_directory import replace_directory
from namt_core.storage.locks import acquire_file_lock
from namt_plugins.engines.ctranslate2 import CTranslate2Settings
from namt_toolkit.engines.enforcement import Backend
from namt_toolkit.engines.terms import Term
from namt_toolkit.engines.text_engine import TextEngine

_WEIGHTS_FILE = "model.bin"


class CTranslate2Engine(TextEngine):
    """Translates each sentence with a pretrained encoder-decoder model."""

    def __init__(self, settings: CTranslate2Settings) -> None:
        self._settings = settings

    def create_backend(self) -> Backend:
        """Load the model. Raise `NamtError` if it cannot be downloaded, converted or opened."""
        try:
            return _PretrainedBackend(self._settings)
        except (OSError, ValueError, RuntimeError) as error:
            raise NamtError(
                f"engine.model: cannot load '{self._settings.model}': {error}\n"
                "Set it to the name or directory of a translation model that CTranslate2 supports."
            ) from error


def _convert_model(model: str) -> Path:
    """Return the CTranslate2 directory of `model`, after converting it unless it is cached."""
    source = Path(model)
    if (source / _WEIGHTS_FILE).exists():
        return source
    files = sorted(source.resolve().iterdir()) if source.is_dir() else []
    key = repr([model, [(str(path), path.stat().st_mtime_ns) for path in files]])
    root = get_cache_directory() / "ctranslate2"
    directory = root / blake2b(key.encode(), digest_size=8).hexdigest()
    root.mkdir(parents=True, exist_ok=True)
    with acquire_file_lock(root / "convert.lock", "Another process is converting a model."):
        if not (directory / _WEIGHTS_FILE).exists():
            log.info("Converting %s into %s. This happens once.", model, directory)
            with replace_directory(directory) as staging:
                converter = ctranslate2.converters.TransformersConverter(model)
                converter.convert(str(staging), force=True)
    return directory


class _PretrainedBackend:
    def __init__(self, settings: CTranslate2Settings) -> None:
        self._settings = settings
        options = {"src_lang": settings.source_code} if settings.source_code else {}
        self._tokenizer = AutoTokenizer.from_pretrained(
            settings.model, trust_remote_code=False, **options
        )
        self._tokenizer_lock = Lock()
        self._prefix = [settings.target_token] if settings.target_token else []
        if self._prefix and settings.target_token not in self._tokenizer.get_vocab():
            raise NamtError(
                f"engine.target_token: '{settings.target_token}' is not a token of "
                f"{settings.model}. Use a language token from its model card."
            )
        # Each search thread uses one worker, so --threads limits the CPU use.
        self._translator = ctranslate2.Translator(
            str(_convert_model(settings.model)),
            compute_type=settings.compute_type,
            inter_threads=os.cpu_count() or 1,
            intra_threads=1,
        )

    def translate_text(
        self, text: str, terms: Sequence[Term], placeholders: Sequence[str]
    ) -> list[str]:
        settings, tokenizer = self._settings, self._tokenizer
        with self._tokenizer_lock:
            token_ids = tokenizer.encode(settings.source_prefix + text)
            tokens = tokenizer.convert_ids_to_tokens(token_ids)
        [result] = self._translator.translate_batch(
            [tokens],
            target_prefix=[self._prefix] if self._prefix else None,
            beam_size=settings.beam_size,
            num_hypotheses=settings.beam_size,  # A lower hypothesis may have the required terms.
            max_input_length=0,
            max_decoding_length=settings.max_tokens,
            disable_unk=True,
        )
        with self._tokenizer_lock:
            texts = [
                tokenizer.decode(
                    tokenizer.convert_tokens_to_ids(hypothesis[len(self._prefix) :]),
                    skip_special_tokens=True,
                )
                for hypothesis in result.hypotheses
                if len(hypothesis) < settings.max_tokens
            ]
        return [" ".join(text.split()) for text in texts if text.strip()]
