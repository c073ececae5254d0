"""The `namt` command. Only the subcommand that runs is imported."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from functools import wraps
from typing import Annotated, Any, Protocol, runtime_checkable

import typer
from typer.core import TyperCommand

from namt_core.errors import NamtError
from namt_core.file_guard import guard_files, register_arguments
from namt_core.registry import load_installed_registry
from namt_core.version import __version__

_TYPER_OPTIONS: dict[str, Any] = {
    "add_completion": False,
    "no_args_is_help": True,
    "rich_markup_mode": None,
}


@runtime_checkable
class HasCommandClass(Protocol):
    """A command function that customizes how its arguments are parsed."""

    command_class: type[TyperCommand]
    """Passed to Typer as `cls`. Assign it as an attribute of the function."""


def _show_version(is_requested: bool) -> None:
    if is_requested:
        print(f"namt {__version__}")
        raise typer.Exit


def _start_command(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Machine translation that gets names right."""
    # Typer does not call this for `namt --help`, which therefore does not import Rich.
    from namt_core.progress import log_to_console

    context.with_resource(log_to_console())


def _skip_command() -> None:
    """Placeholder for a command that is listed in the help but not invoked."""


def _guard_command(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def run_command(**arguments: Any) -> Any:
        register_arguments(arguments.values())
        return function(**arguments)

    return run_command


def _build_app(arguments: Sequence[str]) -> typer.Typer:
    app = typer.Typer(callback=_start_command, pretty_exceptions_enable=False, **_TYPER_OPTIONS)
    components = (registration.component for registration in load_installed_registry())
    commands = sorted((c for c in components if c.kind == "command"), key=lambda c: c.name)
    groups: dict[str, typer.Typer] = {"": app}
    for command in commands:
        group, _, name = command.name.rpartition(" ")
        if group not in groups:
            subcommands = [c.name.split()[-1] for c in commands if c.name.startswith(f"{group} ")]
            groups[group] = typer.Typer(
                help=f"Commands on {group}: {', '.join(subcommands)}.", **_TYPER_OPTIONS
            )
            app.add_typer(groups[group], name=group)
        words = command.name.split()
        function = command.resolve() if words == arguments[: len(words)] else _skip_command
        command_class = function.command_class if isinstance(function, HasCommandClass) else None
        groups[group].command(name, short_help=command.summary, cls=command_class)(
            _guard_command(function)
        )
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    try:
        with guard_files(sys.stdin):
            _build_app(list(arguments))(list(arguments), prog_name="namt")
    except SystemExit as exit_request:
        return int(exit_request.code or 0)
    except NamtError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        location = f"{error.filename}: " if error.filename else ""
        hint = "Check the path, its permissions and the free space, and run again."
        print(f"Error: {location}{error.strerror or error}. {hint}", file=sys.stderr)
        return 1
    except (MemoryError, BrokenExecutor) as error:
        hint = "If memory ran out, use fewer --threads, less data or smaller limits."
        print(f"Error: the run was aborted ({error!r}). {hint}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def main() -> None:
    """Run the command line in `sys.argv` and exit with its status."""
    gc.set_threshold(50_000)  # Imports allocate many objects and little garbage.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    # Batch schedulers and containers send SIGTERM, which needs the same cleanup as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = run(sys.argv[1:])
    if status and "translate" in sys.argv[1:2]:
        # A thread may be blocked on standard input, and a normal exit would wait for its lock.
        os._exit(status)
    gc.freeze()  # Otherwise the garbage collector traverses Numba's objects several times at exit.
    sys.exit(status)
