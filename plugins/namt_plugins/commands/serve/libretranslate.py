"""LibreTranslate-compatible endpoints."""

from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import Field

from namt_plugins.commands.serve.downloads import DownloadStore
from namt_plugins.commands.serve.endpoints import Bearer
from namt_plugins.commands.serve.forms import FormModel, describe_body, read_parameters
from namt_plugins.commands.serve.languages import (
    describe_language,
    detect_language,
    get_base_language,
    list_languages,
    require_language_pair,
)
from namt_plugins.commands.serve.service import MAX_NBEST, Service
from namt_plugins.commands.serve.uploads import Upload, build_file_response
from namt_toolkit.documents.reading import list_formats
from namt_toolkit.documents.translation import translate_bytes

_TYPING_DELAY_MILLISECONDS = 500


class Query(FormModel):
    """Parameters of /translate."""

    q: str | list[str]
    source: str
    target: str
    format: Literal["text", "html"] = "text"
    alternatives: int = Field(0, ge=0, lt=MAX_NBEST)


class FileQuery(FormModel):
    """Parameters of /translate_file. A multipart upload supplies `filename`."""

    file: bytes
    filename: str = Field(max_length=255)
    source: str
    target: str


class DetectQuery(FormModel):
    """Parameters of /detect."""

    q: str = Field(min_length=1)


def create_libretranslate_router(service: Service) -> APIRouter:
    """Return the router of the endpoints that LibreTranslate clients call."""
    router, downloads = APIRouter(tags=["LibreTranslate"]), DownloadStore()
    model = service.translator.model
    source, target = model.config.languages

    def require_api_key(query: FormModel, bearer: Bearer) -> None:
        if not service.is_authorized(bearer.credentials if bearer else query.api_key):
            raise HTTPException(403, "The API key is missing or wrong. Send it as api_key.")

    @router.get("/languages")
    async def get_language_list() -> list[dict[str, Any]]:
        """List the model's languages."""
        return list_languages(source, target)

    @router.get("/frontend/settings")
    async def get_settings() -> dict[str, Any]:
        """Report the server's limits and capabilities."""
        return {
            "charLimit": service.limits.characters,
            "frontendTimeout": _TYPING_DELAY_MILLISECONDS,
            "apiKeys": service.needs_key,
            "keyRequired": service.needs_key,
            "suggestions": False,
            "filesTranslation": service.can_translate,
            "supportedFilesFormat": [f".{name}" for name in ("txt", *list_formats())],
            "language": {"source": describe_language(source), "target": describe_language(target)},
        }

    @router.post("/translate", openapi_extra=describe_body(Query))
    async def translate(request: Request, bearer: Bearer) -> Response:
        """Translate a text, or a list of texts. Each is one document."""
        query = await read_parameters(request, Query)
        require_api_key(query, bearer)
        require_language_pair(model, query.source, query.target)
        texts = [query.q] if isinstance(query.q, str) else query.q
        service.check_text_size(texts, query.alternatives + 1)
        return await service.respond_json(request, lambda: _build_response(service, query, texts))

    @router.post("/detect", openapi_extra=describe_body(DetectQuery))
    async def detect_text(request: Request, bearer: Bearer) -> Response:
        """Report which of the model's languages a text is in."""
        query = await read_parameters(request, DetectQuery)
        require_api_key(query, bearer)
        service.check_text_size([query.q])
        return await service.respond_json(request, lambda: detect_language(model, query.q))

    @router.post("/translate_file", openapi_extra=describe_body(FileQuery))
    async def translate_file(request: Request, bearer: Bearer) -> dict[str, str]:
        """Translate a file, and return a temporary URL of the result."""
        query = await read_parameters(request, FileQuery)
        require_api_key(query, bearer)
        require_language_pair(model, query.source, query.target)
        content = await service.run_task(
            request, lambda: Upload(service, query.filename, query.file).translate()
        )
        token = downloads.add_file(query.filename, content)
        return {"translatedFileUrl": str(request.url_for("download_file", token=token))}

    @router.get("/download_file/{token}")
    async def download_file(token: str) -> Response:
        """Return a result of /translate_file. The token is its only credential."""
        if not (download := downloads.get_file(token)):
            raise HTTPException(404, "The file has expired. Translate it again.")
        return build_file_response(*download)

    return router


def _build_response(service: Service, query: Query, texts: list[str]) -> dict[str, Any]:
    translator = service.translator
    results = [
        [translate_bytes(translator, text.encode(), "html", name="'q'").decode()]
        if query.format == "html"
        else _translate_text(service, text, query.alternatives + 1)
        for text in texts
    ]
    response: dict[str, list[Any]] = {"translatedText": [best for best, *_ in results]}
    if query.alternatives:
        response["alternatives"] = [others for _, *others in results]
    if get_base_language(query.source) == "auto":
        # The text is translated as the model's one source language, whatever it is in.
        language = translator.model.config.source.language
        response["detectedLanguage"] = [{"confidence": 0, "language": language}] * len(texts)
    return response if texts is query.q else {key: values[0] for key, values in response.items()}


def _translate_text(service: Service, text: str, nbest_size: int) -> list[str]:
    """Return up to `nbest_size` translations of a multiline text.

    Translation n joins hypothesis n of each line, or the best hypothesis of a line that has fewer.
    """
    lines = text.split("\n")
    nbest_lists = list(
        service.translator.stream(lines, docs=[0] * len(lines), nbest=nbest_size, details=False)
    )
    return [
        "\n".join(
            hypotheses[rank if rank < len(hypotheses) else 0].text for hypotheses in nbest_lists
        )
        for rank in range(max(map(len, nbest_lists)))
    ]
