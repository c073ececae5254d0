"""The /v1 endpoints, whose results equal those of `namt translate` and `namt check`."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from namt_core.lines import require_same_length
from namt_plugins.commands.serve.file_endpoints import create_file_router
from namt_plugins.commands.serve.schemas import (
    CheckRequest,
    CheckResponse,
    SkippedMention,
    TranslateRequest,
    TranslateResponse,
)
from namt_plugins.commands.serve.service import Service
from namt_toolkit.formats.translations import build_line_record
from namt_toolkit.names.findings import apply_repairs

Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def create_v1_router(service: Service) -> APIRouter:
    """Return the router of /v1."""

    async def require_api_key(bearer: Bearer) -> None:
        if not service.is_authorized(bearer.credentials if bearer else None):
            message = "The API key is missing or wrong. Send it as 'Authorization: Bearer KEY'."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})

    router = APIRouter(prefix="/v1", dependencies=[Depends(require_api_key)])

    @router.post("/translate", response_model=TranslateResponse)
    async def translate(body: TranslateRequest, request: Request) -> Response:
        """Translate lines, with their names, word links and scores."""
        service.check_text_size(body.text, body.nbest)
        return await service.respond_json(request, lambda: _run_translation(service, body))

    @router.post("/check", response_model=CheckResponse)
    async def check(body: CheckRequest, request: Request) -> Response:
        """Find the names that a translation gets wrong."""
        service.check_text_size([*body.source, *body.translation])
        return await service.respond_json(request, lambda: _run_check(service, body))

    router.include_router(create_file_router(service))
    return router


def _run_translation(service: Service, request: TranslateRequest) -> dict[str, Any]:
    glossary = request.read_glossary()
    results = service.translator.stream(
        request.text,
        docs=request.docs,
        nbest=request.nbest,
        glossary=glossary,
        markup=request.markup,
        pretokenized=request.pretokenized,
        origin="'text'",
    )
    records = [
        build_line_record(index, translations, request.nbest > 1)
        for index, translations in enumerate(results)
    ]
    skipped_by_line = glossary.skipped_by_line if glossary else {}
    skipped_mentions = [
        SkippedMention(line=record["line"], span=(start, end), source=entry.source, reason=reason)
        for record in records
        for start, end, entry, _, reason in skipped_by_line.get(record["source"], ())
    ]
    return {"translations": records, "skipped_mentions": skipped_mentions}


def _run_check(service: Service, request: CheckRequest) -> dict[str, Any]:
    source, translation = request.source, request.translation
    if request.align and request.docs is not None:
        raise HTTPException(400, "With 'align' the text is one document. Remove 'docs'.")
    if not request.align:
        docs = None if request.docs is None else list(map(str, request.docs))
        sides = {"The source": source, "the translation": translation, "'docs'": docs}
        require_same_length(
            *((name, len(side)) for name, side in sides.items() if side is not None)
        )
    glossary = request.read_glossary()
    if not (glossary or service.translator.model.config.names):
        raise HTTPException(400, "This model has no name tagger. Send a glossary to check against.")
    if request.align:
        findings = service.checker.check_unaligned(source, translation, glossary)
    else:
        findings = service.checker.check(source, translation, docs, glossary)
    return {
        "findings": [f._asdict() for f in findings],
        "fixed": apply_repairs(translation, findings),
    }
