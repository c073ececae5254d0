"""`namt cache`."""

import time
from typing import Annotated

import typer
from rich.console import Console
from rich.filesize import decimal
from rich.table import Table

from namt_core.errors import NamtError
from namt_core.training.stage_cache import StageCache
from namt_plugins.commands.cache.entries import iter_stages, remove_stage

_SECONDS_PER_DAY = 86_400


def show_cache(
    prune: Annotated[
        bool, typer.Option("--prune", help="Delete stages that have been unused for --days.")
    ] = False,
    days: Annotated[
        float | None, typer.Option(min=0, help="Days unused: 30 by default, 0 for all stages.")
    ] = None,
) -> None:
    """Show the stages that training and experiments have cached. Models do not depend on them."""
    if days is not None and not prune:
        raise NamtError("--days requires --prune. Add --prune, or remove --days.")
    stage_cache, now = StageCache(), time.time()
    if prune:
        cutoff_time = now - _SECONDS_PER_DAY * (30 if days is None else days)
        deleted = [
            stage
            for stage in list(iter_stages(stage_cache))
            if stage.last_used <= cutoff_time and remove_stage(stage_cache, stage.key)
        ]
        deleted_bytes = sum(stage.size_bytes for stage in deleted)
        print(f"Deleted {len(deleted)} stages, {decimal(deleted_bytes)}.")
    stages = sorted(iter_stages(stage_cache), key=lambda stage: -stage.last_used)
    table = Table("Stage", "Size", "Took", "Days unused", box=None)
    for key, size_bytes, seconds, last_used in stages:
        duration = "unfinished" if seconds is None else f"{seconds:.1f} s"
        table.add_row(
            key, decimal(size_bytes), duration, f"{max(now - last_used, 0) / _SECONDS_PER_DAY:.1f}"
        )
    if stages:
        Console(markup=False).print(table)
    total_bytes = sum(stage.size_bytes for stage in stages)
    print(f"{len(stages)} stages, {decimal(total_bytes)}, in {stage_cache.root}")
