"""Settings shared by the built-in topic analyzers. This module is cheap to import."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BeforeValidator, Field

from namt_core.config.fields import Of, Use
from namt_core.plugin import Settings, TrainingInput

if TYPE_CHECKING:
    from namt_core.config.schema import Config

Estimator = Annotated[Use, Of("language_model")]
"""A language model that is used only as an `LmEstimator`, on text that its owner selects."""

_TopicCounts = Annotated[
    list[Annotated[int, Field(ge=1, le=1000)]],
    BeforeValidator(lambda raw_value: raw_value if isinstance(raw_value, list) else [raw_value]),
]


class TopicSettings(Settings):
    """Settings shared by the built-in topic analyzers."""

    k: _TopicCounts = Field([50], min_length=1)
    """The number of topics. From a list, the value with the lowest tune-set perplexity is used."""
    terms: Literal["words", "names"] = "words"
    """The terms that represent a document: all its source words, or only its names."""
    segment: int = Field(30, ge=1)
    """The number of lines per document in a corpus without document ids."""
    lm: Estimator = Field({"use": "ngram", "order": 2})  # type: ignore[assignment]
    """Estimates the language models whose perplexity selects a topic, or a value of `k`."""

    def check(self, config: "Config") -> None:
        """Raise `ValueError` if `config` lacks the name pairer or the tune documents needed."""
        if self.terms == "names" and not (config.names and config.names.pairer):
            raise ValueError("terms: names needs names.pairer. Add one, or use terms: words")
        tune = config.data.tune
        if len(self.k) > 1 and not (tune and (tune.docs or tune.sacrebleu)):
            raise ValueError(
                "choosing among several k needs data.tune with docs. Or set a single k"
            )


def get_topic_inputs(settings: TopicSettings) -> list[TrainingInput]:
    """Return the training inputs of an analyzer. Selecting `k` also needs the tune set."""
    return ["text", "names", "tagger", "tune"] if len(settings.k) > 1 else ["text", "names"]
