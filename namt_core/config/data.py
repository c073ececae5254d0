"""The `data` section of a config."""

from operator import not_
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from namt_core.config.fields import InputFile
from namt_core.plugin import Settings

Label = Annotated[str, StringConstraints(pattern=r"^\w[\w-]*$")]
"""A user-defined name, which is also used as a directory name."""


class CorpusConfig(Settings):
    """Parallel text: `source` and `target`, or `tsv`, or `tmx`."""

    source: InputFile | None = None
    target: InputFile | None = None
    tsv: InputFile | None = None
    """Source, a tab and target on each line, with blank lines between documents."""
    tmx: InputFile | None = Field(None, exclude_if=not_)
    """A translation memory. Its units in the source and target languages are the pairs."""
    target_first: bool = Field(False, exclude_if=not_)
    """The TSV file has the target in its first column."""
    docs: InputFile | None = None
    """A document id for each line."""
    weight: float = Field(1.0, gt=0)
    """The weight of each of its sentence pairs in rule probabilities."""
    max_tokens: int | None = Field(None, ge=1, le=1000, exclude_if=not_)
    """Replaces `data.max_tokens` for this corpus."""
    lexicon: bool = False
    """The corpus is a bilingual dictionary, and is excluded from language models and topics."""
    encoding: str | None = None
    check_sides: bool = Field(True, exclude_if=bool)
    """Reject the corpus if its sides appear identical, swapped or misaligned."""

    def get_files(self) -> list[InputFile]:
        """Return the files that are set."""
        return [value for _, value in self if isinstance(value, InputFile)]

    @model_validator(mode="after")
    def _validate_file_keys(self) -> Self:
        file_count = sum(map(bool, (self.source, self.tsv, self.tmx)))
        if (self.source is None) != (self.target is None) or file_count != 1:
            raise ValueError("set either source and target, or tsv, or tmx")
        if self.target_first and not self.tsv:
            raise ValueError("target_first requires tsv. Remove it, and swap source and target")
        return self


class MonolingualConfig(Settings):
    """Target-language text for language models."""

    file: InputFile
    docs: InputFile | None = Field(None, exclude_if=not_)
    """A document id for each line."""
    encoding: str | None = None


class EvaluationConfig(Settings):
    """A tune or test set: `source` and `references`, or `sacrebleu`."""

    source: InputFile | None = None
    references: list[InputFile] = Field(default_factory=list)
    docs: InputFile | None = None
    names: InputFile | None = None
    """Reference names, as TSV: line number, type, `rare` or `common`, and name."""
    sacrebleu: str | None = None
    """The name of one of sacrebleu's test sets, such as wmt20."""
    encoding: str | None = None

    @model_validator(mode="after")
    def _validate_file_keys(self) -> Self:
        if bool(self.source) != bool(self.references) or bool(self.source) == bool(self.sacrebleu):
            raise ValueError("set either source and references, or sacrebleu")
        return self


class DataConfig(Settings):
    """The training, tune and test data."""

    train: dict[Label, CorpusConfig] = Field(min_length=1)
    monolingual: dict[Label, MonolingualConfig] = Field(default_factory=dict)
    tune: EvaluationConfig | None = None
    """Without a tune set, the initial weights are used."""
    test: dict[Label, EvaluationConfig] = Field(default_factory=dict)
    """Sets that experiments score. Their sentences are excluded from training."""
    max_tokens: int = Field(80, ge=1, le=1000)
    """A training pair is dropped if either side has more tokens."""
    max_ratio: float = Field(9.0, ge=1)
    """A sentence pair is dropped if one side has over this many times the other's tokens."""
    encoding: str = "utf-8"
    """The default encoding of the data files."""
