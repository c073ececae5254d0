"""Chooses the concurrency of training that fits its memory budget."""

from collections.abc import Iterable
from typing import NamedTuple

from namt_core.memory import PROCESS_BYTES, MemoryBudget
from namt_core.training_data import TrainingData, estimate_min_memory

_SEARCH_THREAD_BYTES = 150_000_000
"""Memory of one search thread during tuning."""
_MIN_CONCURRENT_TOKENS = 1_000_000
"""Below this many target tokens, starting a process per stage costs more time than it saves."""


class MemoryPlan(NamedTuple):
    """The division of a memory budget among concurrent stages."""

    max_concurrent_stages: int
    stage_budget: MemoryBudget
    max_workers: int
    """The maximum number of worker processes of each stage."""


def count_reading_workers(budget: MemoryBudget) -> int:
    """Return the worker limit for reading corpora.

    Half of `budget` is reserved for the vocabularies, whose size is not yet known.
    """
    return max(1, budget.total_bytes // 2 // PROCESS_BYTES)


def count_tuning_workers(budget: MemoryBudget) -> int:
    """Return the number of search threads that fit in half of `budget`."""
    return max(1, budget.total_bytes // 2 // _SEARCH_THREAD_BYTES)


def plan_memory(data: TrainingData, slots: Iterable[str]) -> MemoryPlan:
    """Return the plan for running the stages in `slots`, from the text of `data` alone.

    Raises:
        NamtError: If a stage would exceed the budget.
    """
    config, budget, peak_bytes = data.config, data.memory, 0.0
    uses = config.get_all_uses()
    stage_by_slot = {"aligner": "links", "grammar": "rules", "pairer": "names"}
    uses = {stage_by_slot.get(slot, slot): use for slot, use in uses.items()}
    for slot in (slot for slot in slots if slot in uses):
        required_bytes = estimate_min_memory(uses[slot].create(), data)
        budget.get_remaining_bytes(required_bytes, f"The stage '{slot}'")
        peak_bytes = max(peak_bytes, required_bytes)
    half_budget = MemoryBudget((budget.total_bytes - PROCESS_BYTES) // 2)
    # Run two stages concurrently only if each can still run two jobs at a time.
    fits_two_stages = 2 * peak_bytes + 3 * PROCESS_BYTES <= half_budget.total_bytes
    is_worthwhile = (
        data.executor.workers > 1
        and "text" in data.directories
        and len(data.text.target.words.values) >= _MIN_CONCURRENT_TOKENS
    )
    stage_count, budget = (2, half_budget) if fits_two_stages and is_worthwhile else (1, budget)
    max_workers = max(1, budget.get_remaining_bytes(peak_bytes, "Training") // PROCESS_BYTES)
    return MemoryPlan(stage_count, budget, max_workers)
