"""Input files of `namt check` and `namt names extract`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from namt_core.errors import NamtError
from namt_core.lines import read_lines, require_same_length
from namt_plugins.checkers.names.job import Alignment, InputFile, Job
from namt_toolkit.corpora.document_ids import read_document_ids
from namt_toolkit.documents.content import to_plain_text
from namt_toolkit.documents.reading import read_document

JobArgument = Annotated[
    Path | None,
    typer.Argument(help="A bilingual file (XLIFF, PO, TMX), in place of --source."),
]
SourceOption = Annotated[Path | None, typer.Option("--source", help="Source text or document.")]
DocumentsOption = Annotated[
    Path | None,
    typer.Option("--docs", help="A document id per source line. Else the file is one document."),
]
AlignmentOption = Annotated[
    Alignment,
    typer.Option("--align", help="How to pair two files. auto aligns sentences if lines differ."),
]
InputFormatOption = Annotated[
    str | None,
    typer.Option("--input-format", help="Such as xlf or text. By default, by extension."),
]


@dataclass(frozen=True)
class JobReader:
    """Reads the files of a job. The first three fields are arguments of `read_document`."""

    languages: tuple[str, str]
    format_name: str | None
    encoding: str
    alignment: Alignment

    def read_job(
        self, job: Path | None, source: Path | None, translation: Path | None, docs: Path | None
    ) -> Job:
        """Read the file `job`, or else `source` and the optional `translation`."""
        source_path = job or source
        if source_path is None or (job and source):
            raise NamtError("Give either --source, or a bilingual file such as job.xlf.")
        source_file = self._read_file(source_path)
        if source_file.document and source_file.document.is_bilingual:
            if translation:
                raise NamtError(f"{source_path} contains its translation. Omit --translation.")
            targets = [to_plain_text(s.target or ()) for s in source_file.document.segments]
            target_file: InputFile | None = InputFile(source_path, targets, source_file.document)
        else:
            target_file = self._read_file(translation) if translation else None
            if target_file and target_file.document and target_file.document.is_bilingual:
                raise NamtError(
                    f"{translation} contains its source. Give it alone, as an argument."
                )
        ids = read_document_ids(docs, self.encoding) if docs else [""] * len(source_file.lines)
        require_same_length((source_path, len(source_file.lines)), (docs, len(ids)))
        if target_file and self.alignment == "lines":
            require_same_length((source_path, len(ids)), (translation, len(target_file.lines)))
        return Job(source_file, target_file, ids, self.alignment)

    def _read_file(self, path: Path) -> InputFile:
        if document := read_document(path, self.languages, self.format_name, self.encoding):
            return InputFile(path, [to_plain_text(s.source) for s in document.segments], document)
        return InputFile(path, read_lines(path, self.encoding))
