"""Request parameters as LibreTranslate accepts them: JSON, a form, or the query string."""

from typing import Any, TypeVar
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request
from pydantic import BaseModel, ValidationInfo, field_validator

Parameters = TypeVar("Parameters", bound=BaseModel)

_JSON, _URL_ENCODED = "application/json", "application/x-www-form-urlencoded"


class FormModel(BaseModel):
    """Clients send an empty or null value for an optional parameter that they do not set."""

    api_key: str | None = None

    @field_validator("*", mode="before")
    @classmethod
    def _replace_empty_with_default(cls, value: Any, info: ValidationInfo) -> Any:
        field = cls.model_fields[str(info.field_name)]
        return field.default if value in ("", None) and not field.is_required() else value


def describe_body(model: type[BaseModel]) -> dict[str, Any]:
    """Return the `openapi_extra` of an endpoint that calls `read_parameters` with `model`."""
    media_types = (_JSON, _URL_ENCODED, "multipart/form-data")
    schema = {"schema": model.model_json_schema()}
    return {"requestBody": {"content": dict.fromkeys(media_types, schema)}}


async def read_parameters(request: Request, model: type[Parameters]) -> Parameters:
    """Return the parameters of `request`. An uploaded `file` also supplies `filename`."""
    content_type, body = request.headers.get("content-type", "").lower(), await request.body()
    if content_type.startswith(_JSON):
        return model.model_validate_json(body)
    values: dict[str, Any] = dict(request.query_params)
    if content_type.startswith(_URL_ENCODED):
        # Starlette would decode bytes that are not percent-encoded, as curl -d sends, as Latin-1.
        try:
            values.update(parse_qsl(body.decode(), keep_blank_values=True, errors="strict"))
        except UnicodeError:
            raise HTTPException(400, "The form is not UTF-8. Encode it as UTF-8.") from None
        return model.model_validate(values)
    async with request.form() as form:
        values.update(form)
        if (file := form.get("file")) and not isinstance(file, str):
            values.update(file=await file.read(), filename=file.filename)
    return model.model_validate(values)
