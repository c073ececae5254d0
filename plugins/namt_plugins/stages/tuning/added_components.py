"""Trains the rerankers and language models that `namt tune --set` adds to a stored model."""

from pathlib import Path

from namt_core.config.schema import Config
from namt_core.errors import NamtError
from namt_core.executor import Executor
from namt_core.model import Model
from namt_core.storage.model_directory import list_changed_slots
from namt_core.training import build_training_data
from namt_core.training.stage_cache import hash_file

_REPLACEABLE_PREFIXES = ("reranker.", "language_model.")
_ID_DEFINING_SLOTS = ("topics", "rules")
"""A component that trains on one of these may store its topic ids or rule ids."""


def train_added_components(stored: Model, config: Config, executor: Executor) -> dict[str, Path]:
    """Return the directories of a model with `config`, training those that `stored` lacks.

    Raises:
        NamtError: `config` changes the training of anything else, or a corpus is missing.
    """
    slots = list_changed_slots(stored.config, _restore_monolingual(config, stored.config))
    for slot in slots:
        is_first_analyzer = slot == "topics" and not stored.config.topics
        if not (slot.startswith(_REPLACEABLE_PREFIXES) or is_first_analyzer):
            raise NamtError(f"--set changes how '{slot}' is trained. Pass it to 'namt train'.")
    removed = stored.config.get_model_uses().keys() - config.get_model_uses().keys()
    directories = {slot: path for slot, path in stored.directories.items() if slot not in removed}
    if not slots:
        return directories
    try:
        trained = build_training_data(config, slots, executor=executor).directories
    except FileNotFoundError as error:
        raise NamtError(
            f"Training {', '.join(slots)} needs {error.filename}, which is missing. "
            "Restore that file, or use a component that is not trained on the model's corpora."
        ) from None
    for slot in _ID_DEFINING_SLOTS:
        rebuilt = trained.get(slot)
        if rebuilt and slot in directories and not _has_same_files(directories[slot], rebuilt):
            raise NamtError(
                f"Training {', '.join(slots)} needs '{slot}', whose training no longer gives the "
                "files of this model. Use 'namt train'."
            )
    return directories | {slot: path for slot, path in trained.items() if path and slot in slots}


def _restore_monolingual(config: Config, stored_config: Config) -> Config:
    """Return `config` without the monolingual corpora that it adds. Only new models read them."""
    corpora = config.data.monolingual.items()
    retained = {name: corpus for name, corpus in corpora if name in stored_config.data.monolingual}
    return config.model_copy(
        update={"data": config.data.model_copy(update={"monolingual": retained})}
    )


def _has_same_files(stored: Path, rebuilt: Path) -> bool:
    pairs = [(path, rebuilt / path.relative_to(stored)) for path in stored.rglob("*")]
    return all(
        new.is_file() and hash_file(old) == hash_file(new) for old, new in pairs if old.is_file()
    )
