"""The factory of the `local` executor."""

from namt_core.errors import NamtError
from namt_toolkit.executors.local import LocalExecutor


def create_local_executor(thread_count: int, scheduler: str | None) -> LocalExecutor:
    """Return a `LocalExecutor`. Raise `NamtError` if `scheduler` is set."""
    if scheduler:
        raise NamtError("--scheduler requires Dask. Add --executor dask, or remove --scheduler.")
    return LocalExecutor(thread_count)
