"""Middleware that rejects requests before they are parsed."""

from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import ip_address

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from namt_plugins.commands.serve.service import Limits

_UPLOAD_PATHS = ("/translate_file", "/v1/files/")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    """Return whether `host` is localhost or a loopback IP address."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def build_error_response(error: HTTPException) -> JSONResponse:
    """Return `error` in LibreTranslate's format, which all endpoints use."""
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)


@dataclass
class GuardMiddleware:
    """Limits the body size and, without an API key, rejects requests from unlisted origins."""

    app: ASGIApp
    limits: Limits
    has_key: bool
    allowed_origins: Sequence[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        received_bytes = 0
        has_file = scope["path"].startswith(_UPLOAD_PATHS)
        max_bytes = self.limits.upload_bytes if has_file else self.limits.body_bytes

        async def receive_limited() -> Message:
            nonlocal received_bytes
            message = await receive()
            received_bytes += len(message.get("body", b""))
            _check_size(received_bytes, max_bytes)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        try:
            _check_size(int(headers.get("content-length", 0)), max_bytes)
            if not self.has_key:
                _check_local_origin(headers, self.allowed_origins)
        except HTTPException as error:
            await build_error_response(error)(scope, receive, send_with_headers)
        else:
            await self.app(scope, receive_limited, send_with_headers)


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise HTTPException(413, f"The request has over {max_bytes:,} bytes. Split it.")


def _check_local_origin(headers: Headers, allowed_origins: Sequence[str]) -> None:
    """Reject a non-loopback Host (DNS rebinding) or a different Origin (cross-site request)."""
    host = headers.get("host", "")
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if not is_loopback(name) or headers.get("origin") not in (
        None,
        f"http://{host}",
        *allowed_origins,
    ):
        raise HTTPException(
            403,
            "Without an API key, this server accepts only same-origin requests to localhost. "
            "Use http://localhost, or start it with --allow-origin or --api-key.",
        )
