"""Rule extraction: hierarchical (Hiero) rules and phrase pairs."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import Field, field_validator

from namt_core.config.data import Label
from namt_core.errors import format_suggestion
from namt_core.plugin import Component, Settings, TrainingInput, hookimpl

if TYPE_CHECKING:
    from namt_core.config.schema import Config

HieroFeature = Literal["relative_frequency", "model1", "lexical", "penalty", "rarity"]
PhraseFeature = Literal[HieroFeature, "mutual_information"]
_DEFAULT_FEATURES: Any = ("relative_frequency", "model1", "lexical", "penalty", "rarity")


class GrammarSettings(Settings):
    """Settings that the `hiero` and `phrase` grammars share."""

    runtime_only: ClassVar[frozenset[str]] = frozenset({"shard_size"})

    loose_words: int = Field(2, ge=0, le=15)
    """Maximum number of unaligned boundary words on each side of a rule without gaps."""
    targets_per_source: int = Field(30, ge=1)
    """Maximum number of rules per source side. The most frequent are retained."""
    min_count: int = Field(2, ge=1)
    """Minimum instance count of a rule that has gaps or a long source side."""
    short_source: int = Field(3, ge=0)
    """A source side without gaps is long if it has more words than this."""
    min_phrase_weight: float = Field(0, ge=0)
    """Minimum summed corpus weight of a rule with several source words and no gap or name."""
    min_gapped_weight: float = Field(0, ge=0)
    """Minimum summed corpus weight of a rule with gaps and no name."""
    small_corpus: int = Field(20_000, ge=0)
    """Those minimums are ignored below this many sentence pairs, excluding lexicons."""
    discounts: list[Annotated[float, Field(ge=0)]] = Field([0.7, 1.0, 1.2])
    """Discounts for rules with 1, 2, ... instances. The last value repeats; [] disables them."""
    provenance: dict[Label, list[str]] = Field(default_factory=dict)
    """Groups of corpora. Each adds a feature `seen_in_GROUP`, which is 1 for its rules."""
    domains: list[Label] = Field(default_factory=list)
    """Groups of `provenance` that also add `frequency_in_GROUP`, a log-probability ratio."""
    check_numbers: bool = True
    """Discard rules that delete, insert or change a number written in digits."""
    name_aware: bool = True
    """If a name pairer is configured, also extract rules with names replaced by their types."""
    realign: bool = False
    """Realign the text after replacing names, instead of reusing the original alignment."""
    quantize: bool = True
    """Store each feature value in one byte instead of four."""
    shard_size: int = Field(4_000_000, ge=100)
    """Maximum number of rule instances in a worker's memory. Does not affect the result."""

    @field_validator("discounts")
    @classmethod
    def _validate_discounts(cls, discounts: list[float]) -> list[float]:
        if any(discount >= count for count, discount in enumerate(discounts, 1)):
            raise ValueError("the first discount must be under 1, the second under 2, and so on")
        return discounts

    def check(self, config: "Config") -> None:
        """Raise `ValueError` if `provenance` names an unknown corpus, or `domains` no group."""
        for group in self.domains:
            if group not in self.provenance:
                hint = format_suggestion(group, self.provenance)
                raise ValueError(f"domains: provenance has no group '{group}'. {hint}")
        for group, corpora in self.provenance.items():
            for name in corpora:
                if name not in config.data.train:
                    hint = format_suggestion(name, config.data.train)
                    raise ValueError(f"provenance.{group}: there is no corpus '{name}'. {hint}")


class HieroSettings(GrammarSettings):
    """Settings of the `hiero` grammar."""

    max_length: int = Field(10, ge=1, le=16)
    """Maximum number of words on either side of an initial phrase pair."""
    max_symbols: int = Field(5, ge=1, le=16)
    """Maximum number of words and gaps (nonterminals) on a rule's source side."""
    max_gaps: int = Field(2, ge=0, le=2)
    """Maximum number of gaps in a rule."""
    features: list[HieroFeature] = Field(_DEFAULT_FEATURES, min_length=1)
    """The dense features of each rule."""


class PhraseSettings(GrammarSettings):
    """Settings of the `phrase` grammar."""

    max_length: int = Field(7, ge=1, le=16)
    """Maximum number of words on either side of a phrase pair."""
    features: list[PhraseFeature] = Field(_DEFAULT_FEATURES, min_length=1)
    """The dense features of each phrase pair."""


_INPUTS: tuple[TrainingInput, ...] = ("text", "links", "lexicon", "names")


@hookimpl
def namt_components() -> list[Component]:
    """Register the `hiero` and `phrase` grammars."""
    return [
        Component(
            "grammar",
            "hiero",
            "namt_plugins.grammars.extraction.grammar:Extractor",
            "Hierarchical rules with up to two gaps (Chiang 2007).",
            HieroSettings,
            _INPUTS,
        ),
        Component(
            "grammar",
            "phrase",
            "namt_plugins.grammars.extraction.grammar:Extractor",
            "Phrase pairs, with counts of their orientations.",
            PhraseSettings,
            _INPUTS,
        ),
    ]
