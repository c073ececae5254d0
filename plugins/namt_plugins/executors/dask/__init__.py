"""Runs work on a Dask cluster whose machines share a directory."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "executor",
            "dask",
            "namt_plugins.executors.dask.executor:create_dask_executor",
            "The workers of a Dask scheduler.",
            extra="namt[dask]",
        ),
    ]
