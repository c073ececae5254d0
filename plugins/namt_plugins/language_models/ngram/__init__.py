"""N-gram language models: modified Kneser-Ney estimation, and lossy compression."""

from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, NonNegativeInt, model_validator

from namt_core.config.fields import Of, Use
from namt_core.contracts import LmProvider
from namt_core.errors import format_suggestion
from namt_core.plugin import Registrar, Settings, TrainingInput, hookimpl

if TYPE_CHECKING:
    from namt_core.config.schema import Config


class NgramSettings(Settings):
    """Settings of the `ngram` language model."""

    order: int = Field(5, ge=1, le=6)
    """The maximum n-gram length."""
    corpora: list[str] | None = Field(None, min_length=1)
    """Names under data.train and data.monolingual. By default, all that are not lexicons."""
    monolingual_fraction: float = Field(1, gt=0, le=1)
    """Use only this share of the monolingual sentences: those most like the parallel corpora."""
    prune: list[NonNegativeInt] = Field([0], min_length=1)
    """Per order, n-grams with at most this count are pruned. The last threshold repeats."""
    quantize: bool = True
    """Round the stored log values to 1/32, which halves the search table."""
    name_classes: int = Field(0, ge=0)
    """In the parallel text, name pairs with a lower count are replaced by their type."""

    @model_validator(mode="after")
    def _validate_prune(self) -> Self:
        if len(self.prune) > self.order or self.prune != sorted(self.prune):
            raise ValueError(
                "prune takes at most one threshold per order, and they must not decrease"
            )
        return self

    def check(self, config: "Config") -> None:
        """Raise `ValueError` if `corpora` has an unknown name, or nothing to select by."""
        known = [*config.data.train, *config.data.monolingual]
        for name in self.corpora or ():
            if name not in known:
                raise ValueError(f"no corpus is called '{name}'. {format_suggestion(name, known)}")
        if self.monolingual_fraction < 1 and not config.data.train.keys() & (self.corpora or known):
            raise ValueError(
                "monolingual_fraction selects sentences that resemble the parallel text. "
                "Add a corpus of data.train to corpora."
            )


class WordClassSettings(NgramSettings):
    """Settings of the `word_classes` language model."""

    order: int = Field(6, ge=1, le=6)
    """The maximum n-gram length."""
    classes: int = Field(128, ge=2, le=2000)
    """The number of word classes."""


class BloomSettings(Settings):
    """Settings of the `bloom` language model."""

    lm: Annotated[Use, Of("language_model")] = Field({"use": "ngram"})  # type: ignore[assignment]
    """The model to pack. It must not adapt to the document."""

    def check(self, config: "Config") -> None:
        """Validate the settings of `lm` against `config`."""
        self.lm.settings.check(config)


def _get_training_inputs(settings: NgramSettings) -> list[TrainingInput]:
    return ["text", "monolingual", "names"] if settings.name_classes else ["text", "monolingual"]


@hookimpl
def namt_register_lm_providers(register: Registrar[LmProvider]) -> None:
    """Register `ngram`, `word_classes` and `bloom`."""
    register(
        "ngram",
        "namt_plugins.language_models.ngram.model:NgramModel",
        "Interpolated modified Kneser-Ney, estimated on the config's corpora.",
        NgramSettings,
        trains_on=_get_training_inputs,
        version=3,
    )
    register(
        "word_classes",
        "namt_plugins.language_models.ngram.word_classes:WordClassModel",
        "An n-gram model over word classes that it learns from the config's corpora.",
        WordClassSettings,
        trains_on=_get_training_inputs,
    )
    register(
        "bloom",
        "namt_plugins.language_models.ngram.bloom:BloomModel",
        "Another language model in under 5 bytes per n-gram, with small approximation errors.",
        BloomSettings,
        trains_on=lambda settings: settings.lm.trains_on or (),
    )
