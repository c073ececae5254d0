"""`namt train`."""

from pathlib import Path
from typing import Annotated

import typer

from namt_core import training
from namt_core.config.loading import load_config
from namt_core.executor import open_executor
from namt_core.progress import log
from namt_core.storage.model_directory import save_model, validate_destination
from namt_toolkit.cli_options import (
    ExecutorOption,
    OutOption,
    SchedulerOption,
    SetOption,
    ThreadsOption,
)
from namt_toolkit.kernels.precompilation import precompile_engine


def train(
    config: Annotated[Path, typer.Argument(help="A YAML config.")],
    out: OutOption,
    overrides: SetOption = None,
    threads: ThreadsOption = None,
    executor: ExecutorOption = "local",
    scheduler: SchedulerOption = None,
    encoding: Annotated[str | None, typer.Option(help="Sets data.encoding.")] = None,
) -> None:
    """Train and tune a model. Finished stages are cached, so a killed run resumes."""
    all_overrides = [*(overrides or []), *([f"data.encoding={encoding!r}"] if encoding else [])]
    loaded_config = load_config(config, all_overrides)
    validate_destination(out)
    with (
        open_executor(executor, scheduler, threads) as opened_executor,
        precompile_engine(loaded_config, opened_executor),
    ):
        model = training.train(loaded_config, executor=opened_executor)
    save_model(model, out)
    log.info("The model is in %s", out)
