"""`namt serve`."""

import re
import socket
from contextlib import suppress
from typing import Annotated

import typer
import uvicorn
from fastapi import FastAPI

from namt_core.errors import NamtError
from namt_core.executor import create_executor
from namt_core.progress import log
from namt_core.translator import Translator
from namt_plugins.commands.serve.app import create_app
from namt_plugins.commands.serve.guard import is_loopback
from namt_plugins.commands.serve.service import Limits
from namt_toolkit.cli_options import ModelArgument, PluginOption, SetOption, ThreadsOption

_MAX_CONNECTIONS = 1000


def serve(
    model: ModelArgument,
    host: Annotated[str, typer.Option(help="Non-loopback hosts need an API key.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 selects a free port.")] = 8000,
    api_key: Annotated[
        str, typer.Option(envvar="NAMT_API_KEY", help="A secret that clients must send.")
    ] = "",
    max_characters: Annotated[
        int, typer.Option(min=1, help="Maximum characters of text per request.")
    ] = Limits.characters,
    queue: Annotated[
        int, typer.Option(min=0, help="Maximum number of queued requests.")
    ] = Limits.queue,
    max_file_megabytes: Annotated[
        int, typer.Option(min=1, help="Maximum size of an uploaded file, in MiB.")
    ] = Limits.file_bytes >> 20,
    origins: Annotated[
        list[str] | None,
        typer.Option(
            "--allow-origin", help="A web origin whose pages may call the server. Repeatable."
        ),
    ] = None,
    threads: ThreadsOption = None,
    overrides: SetOption = None,
    plugins: PluginOption = None,
) -> None:
    """Serve a model over HTTP until interrupted."""
    api_key = api_key.strip()
    if not api_key and not is_loopback(host):
        raise NamtError(
            f"Serving on '{host}' accepts remote connections, so it needs an API key. "
            "Set NAMT_API_KEY, or give --api-key."
        )
    if not (api_key.isascii() and api_key.isprintable()):
        raise NamtError("--api-key is sent in an HTTP header. Use only printable ASCII characters.")
    allowed_origins = [_parse_origin(origin, bool(api_key)) for origin in origins or ()]
    translator = Translator.load(model, plugins or [], overrides or [])
    limits = Limits(
        max_characters, queue, create_executor(threads=threads).workers, max_file_megabytes << 20
    )
    with create_listener(host, port) as listener, suppress(KeyboardInterrupt):
        address = f"[{host}]" if ":" in host else host
        log.info("Serving on http://%s:%d/", address, listener.getsockname()[1])
        create_server(create_app(translator, limits, api_key, allowed_origins)).run([listener])


def _parse_origin(text: str, has_key: bool) -> str:
    """Return `text` as browsers write it in the Origin header."""
    origin = re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", text.lower().rstrip("/"))
    if not (re.fullmatch(r"[a-z][a-z0-9+.-]*://[^/\s*]+", origin) or (origin == "*" and has_key)):
        raise NamtError(
            f"--allow-origin {text}: expected a scheme and a host, as in https://example.org. "
            "'*' is accepted only with an API key."
        )
    return origin


def create_listener(host: str, port: int) -> socket.socket:
    """Return a listening socket. Raise `NamtError` if the address is unavailable."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise NamtError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            "Choose another --host or --port."
        ) from error
    # Connections inherit this option. Without it, each response waits for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def create_server(app: FastAPI) -> uvicorn.Server:
    """Return a uvicorn server for `app`."""
    # There is no access log, since a query string may hold users' text or the key.
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, limit_concurrency=_MAX_CONNECTIONS
    )
    return uvicorn.Server(config)
