"""The web application."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.exceptions import HTTPException as StarletteException

from namt_core.errors import NamtError
from namt_core.translator import Translator
from namt_core.version import __version__
from namt_plugins.commands.serve.endpoints import create_v1_router
from namt_plugins.commands.serve.guard import GuardMiddleware, build_error_response
from namt_plugins.commands.serve.libretranslate import create_libretranslate_router
from namt_plugins.commands.serve.schemas import ErrorResponse, Health
from namt_plugins.commands.serve.service import Limits, Service
from namt_toolkit.names.candidates import NamesOnlyError

_PAGE_DIRECTORY = Path(__file__).with_name("page")


def create_app(
    translator: Translator, limits: Limits, api_key: str = "", allowed_origins: Sequence[str] = ()
) -> FastAPI:
    """Return the ASGI application. With an empty `api_key`, it accepts only local requests.

    Web pages from `allowed_origins` may call it through a browser.
    """
    # FastAPI's own documentation pages load scripts from other sites.
    app = FastAPI(title="namt", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(
        GuardMiddleware, limits=limits, has_key=bool(api_key), allowed_origins=allowed_origins
    )
    if allowed_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=allowed_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization"],
            expose_headers=["Retry-After"],
        )
    service = Service(translator, limits, api_key, _try_translation(translator))
    config = translator.model.config
    for create_router in (create_v1_router, create_libretranslate_router):
        app.include_router(create_router(service), responses={"default": {"model": ErrorResponse}})
    for exception_type in (StarletteException, NamtError, RequestValidationError, ValidationError):
        app.add_exception_handler(exception_type, _handle_error)

    @app.get("/health")
    async def health() -> Health:
        """Report the server's status. This request is never queued."""
        return Health(
            status="ok",
            version=__version__,
            source=config.source.language,
            target=config.target.language,
            tags_names=config.names is not None,
            translates=service.can_translate,
            needs_key=service.needs_key,
        )

    @app.get("/", include_in_schema=False)
    async def get_page() -> Response:
        return FileResponse(_PAGE_DIRECTORY / "index.html")

    app.mount("/page", StaticFiles(directory=_PAGE_DIRECTORY))
    return app


def _try_translation(translator: Translator) -> bool:
    """Load the kernels before the first request, and return whether the model translates."""
    try:
        translator.translate("namt 1.")
    except NamesOnlyError:
        return False
    return True


async def _handle_error(request: Request, error: Any) -> Response:
    if isinstance(error, NamtError):
        return build_error_response(HTTPException(400, str(error)))
    if isinstance(error, StarletteException):
        return build_error_response(HTTPException(error.status_code, error.detail, error.headers))
    messages = [
        f"{'.'.join(map(str, detail['loc'])) or 'body'}: {detail['msg']}"
        for detail in error.errors()[:5]
    ]
    return build_error_response(HTTPException(400, f"{'; '.join(messages)}. See /openapi.json."))
