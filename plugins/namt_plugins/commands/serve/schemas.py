"""Request and response schemas of the /v1 and /health endpoints."""

from typing import Annotated, Any, get_type_hints

from pydantic import AfterValidator, Base64Bytes, BaseModel, ConfigDict, Field, create_model

from namt_core import postprocessing
from namt_core.glossary import Entry
from namt_core.limits import MAX_LINE_CHARACTERS
from namt_core.text import NameType
from namt_plugins.commands.serve.service import MAX_NBEST
from namt_plugins.commands.serve.uploads import Edit
from namt_toolkit.glossaries.usage import RecordingGlossary
from namt_toolkit.names.findings import Finding as FindingRecord


def _split_lines(text: str | list[str]) -> list[str]:
    """Split a string into lines in the same way as an input file. Return a list unchanged."""
    if isinstance(text, list):
        return text
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n")
    return lines.split("\n") if text else []


Lines = Annotated[str | list[str], AfterValidator(_split_lines)]
Term = Annotated[str, AfterValidator(str.strip)]


class _Body(BaseModel):
    # With a maximum string length, pydantic also rejects lone surrogates, which JSON can encode.
    model_config = ConfigDict(
        extra="forbid", use_attribute_docstrings=True, str_max_length=MAX_LINE_CHARACTERS
    )


class GlossaryEntry(_Body):
    """A required translation of a name or term."""

    source: Term
    target: Term = ""
    """Empty means: copy the source unchanged."""
    type: NameType | None = None
    variants: tuple[str, ...] = ()
    """Other targets that the checker accepts."""
    forbidden: tuple[str, ...] = ()
    """Targets that the checker reports."""
    short_form: str = ""
    note: str = ""


class GlossaryRequest(_Body):
    """A request body with a glossary."""

    glossary: list[GlossaryEntry] | dict[str, str] = Field(default_factory=list)
    """For this request alone: entries, or a mapping of sources to targets."""

    def read_glossary(self) -> RecordingGlossary | None:
        if isinstance(self.glossary, dict):
            return RecordingGlossary(self.glossary) or None
        numbered = enumerate(self.glossary, 1)
        entries = [Entry(row=row, **dict(entry)) for row, entry in numbered]
        return RecordingGlossary.from_entries(entries) or None


class _Request(GlossaryRequest):
    docs: list[str | int] | None = None
    """A document id for each line."""


class TranslateRequest(_Request):
    """Request body of /v1/translate."""

    text: Lines
    """Lines, as a list or as one string. Without `docs`, each line is its own document."""
    nbest: int = Field(1, ge=1, le=MAX_NBEST)
    markup: bool = False
    """Obey `<n translation="...">...</n>` in the text."""
    pretokenized: bool = False


class CheckRequest(_Request):
    """Request body of /v1/check."""

    source: Lines
    translation: Lines
    align: bool = False
    """Align sentences if the lines do not correspond. The text is then one document."""


class FileRequest(_Body):
    """An uploaded file."""

    name: str = Field(max_length=255)
    """Its extension selects the format."""
    content: Base64Bytes = Field(max_length=2**31)
    encoding: str = "utf-8"
    """For a text format that declares none."""


class TranslateFileRequest(FileRequest, GlossaryRequest):
    """Request body of /v1/files/translate."""


class EditFileRequest(FileRequest):
    """Request body of /v1/files/edit."""

    edits: list[Edit]
    """Each is a zero-based segment index, a start, an end and the new text."""


class FileText(_Body):
    """Response body of /v1/files/read."""

    source: list[str]
    translation: list[str] | None
    """Null unless the format is bilingual."""


class GlossaryFile(_Body):
    """Response body of /v1/files/glossary."""

    entries: list[GlossaryEntry]


def _create_record_model(record: Any) -> Any:
    """Return a pydantic model of a named tuple's `_asdict()`."""
    fields: dict[str, Any] = {
        name: (annotation, ...) for name, annotation in get_type_hints(record).items()
    }
    return create_model(record.__name__, __base__=_Body, **fields)


Link: Any = _create_record_model(postprocessing.Link)
Name: Any = _create_record_model(postprocessing.TranslatedName)
Finding: Any = _create_record_model(FindingRecord)


class Translation(_Body):
    """One hypothesis. Span offsets count Unicode code points."""

    text: str
    score: float
    features: dict[str, float]
    links: list[Link]
    names: list[Name]


class TranslatedLine(Translation):
    """The best translation of a line, and its n-best list if requested."""

    line: int
    source: str
    nbest: list[Translation] | None = None


class SkippedMention(_Body):
    """An occurrence of a glossary entry's source to which the entry was not applied."""

    line: int
    """The `line` of its translation."""
    span: tuple[int, int]
    source: str
    reason: str


class TranslateResponse(_Body):
    """Response body of /v1/translate."""

    translations: list[TranslatedLine]
    skipped_mentions: list[SkippedMention]


class CheckResponse(_Body):
    """Response body of /v1/check."""

    findings: list[Finding]
    fixed: list[str]
    """The translation with the confident repairs."""


class Health(_Body):
    """Response body of /health."""

    status: str
    version: str
    source: str
    target: str
    tags_names: bool
    translates: bool
    needs_key: bool


class ErrorResponse(_Body):
    """Response body of every error."""

    error: str
