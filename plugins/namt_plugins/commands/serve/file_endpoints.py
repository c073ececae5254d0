"""The /v1/files endpoints, which take a document or a glossary in Base64."""

from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

from fastapi import APIRouter, Request, Response

from namt_core.errors import NamtError
from namt_core.glossary import Glossary
from namt_core.registry import create_component
from namt_plugins.commands.serve.schemas import (
    EditFileRequest,
    FileRequest,
    FileText,
    GlossaryEntry,
    GlossaryFile,
    GlossaryRequest,
    TranslateFileRequest,
)
from namt_plugins.commands.serve.service import Service
from namt_plugins.commands.serve.uploads import Upload, build_file_response

_COMPRESSION_SIGNATURES = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")


def create_file_router(service: Service) -> APIRouter:
    """Return the router of /files, which the caller mounts under /v1."""
    router = APIRouter(prefix="/files")

    def open_upload(body: FileRequest) -> Upload:
        return Upload(service, body.name, body.content, body.encoding)

    @router.post("/read", response_model=FileText)
    async def read_file(body: FileRequest, request: Request) -> Response:
        """Return the plain text of each line or segment."""

        def read_text() -> dict[str, Any]:
            upload = open_upload(body)
            return {"source": upload.source, "translation": upload.translation}

        return await service.respond_json(request, read_text)

    @router.post("/translate")
    async def translate_file(body: TranslateFileRequest, request: Request) -> Response:
        """Return the translated file, as `namt translate` writes it."""
        content = await service.run_task(
            request, lambda: open_upload(body).translate(body.read_glossary())
        )
        return build_file_response(body.name, content)

    @router.post("/edit")
    async def edit_file(body: EditFileRequest, request: Request) -> Response:
        """Return the file with spans of its translation replaced, and its markup kept."""
        content = await service.run_task(request, lambda: open_upload(body).apply_edits(body.edits))
        return build_file_response(body.name, content)

    @router.post("/glossary", response_model=GlossaryFile)
    async def read_glossary(body: FileRequest, request: Request) -> Response:
        """Return the entries of a glossary in any format that `--glossary` reads."""
        return await service.respond_json(request, lambda: _read_glossary(service, body))

    @router.post("/write_glossary")
    async def write_glossary(body: GlossaryRequest, request: Request) -> Response:
        """Return the entries as CSV that opens in a spreadsheet and that `--glossary` reads."""

        def serialize_entries() -> bytes:
            glossary, languages = body.read_glossary(), service.translator.model.config.languages
            csv_format = create_component("glossary_format", "csv")
            return csv_format.serialize(glossary.entries if glossary else [], languages, {})

        return build_file_response(
            "glossary.csv", await service.run_task(request, serialize_entries)
        )

    return router


def _read_glossary(service: Service, body: FileRequest) -> GlossaryFile:
    service.check_file_size(body.content)
    if body.content.startswith(_COMPRESSION_SIGNATURES):
        raise NamtError(f"{body.name} is compressed, so its size is unknown. Decompress it.")
    extension = PurePath(body.name).suffix
    with TemporaryDirectory() as directory:
        path = Path(directory, "glossary" + extension * extension[1:].isalnum())
        path.write_bytes(body.content)
        try:
            glossary = Glossary.read(path, body.encoding, service.translator.model.config.languages)
        except NamtError as error:
            raise NamtError(str(error).replace(str(path), body.name)) from None
    fields = GlossaryEntry.model_fields
    return GlossaryFile(
        entries=[
            GlossaryEntry(**{field: getattr(entry, field) for field in fields})
            for entry in glossary.entries
        ]
    )
