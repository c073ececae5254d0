"""The memory budget of training, summed over all its processes."""

from dataclasses import dataclass
from math import ceil

from namt_core.errors import NamtError

PROCESS_BYTES = 400_000_000
"""Baseline memory of a process with a small shard: Python, libraries and dictionaries."""
BYTES_PER_TYPE = 150
"""Memory per word type in a `Vocabulary`."""


@dataclass(frozen=True)
class MemoryBudget:
    """A limit that determines chunk sizes and concurrency, and never affects results."""

    total_bytes: int

    def get_remaining_bytes(
        self, required_bytes: float, task_name: str, hint: str = "train on less text"
    ) -> int:
        """Return the budget minus `required_bytes` and the baseline of one process.

        Raises:
            NamtError: If the remainder is negative. The message starts with `task_name` and
                suggests `hint` as the alternative to a larger budget.
        """
        required_bytes += PROCESS_BYTES
        if required_bytes > self.total_bytes:
            raise NamtError(
                f"{task_name} needs about {required_bytes / 1e9:.1f} GB, and the memory budget is "
                f"{self.total_bytes / 1e9:.1f} GB. Raise it with "
                f"--set memory={ceil(required_bytes / 1e9)}GB, or {hint}."
            )
        return int(self.total_bytes - required_bytes)

    def get_max_concurrency(self, job_bytes: float, task_name: str, shared_bytes: float = 0) -> int:
        """Return how many jobs of `job_bytes` fit in addition to `shared_bytes`.

        Raises:
            NamtError: If not even one job fits.
        """
        remaining_bytes = self.get_remaining_bytes(shared_bytes + job_bytes, task_name)
        return 1 + int(remaining_bytes // max(job_bytes, 1))
