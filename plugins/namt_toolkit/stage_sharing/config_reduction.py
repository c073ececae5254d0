"""Removes components from a config, so that a stage's cache key does not depend on them."""

from namt_core.config.schema import Config
from namt_core.config.tuning import AdaptiveTuning, SparseTuning
from namt_core.contracts import (
    LanguageModel,
    SpanFeature,
    SparseRuleFeature,
    SparseSpanFeature,
    TopicReader,
)
from namt_toolkit.search.feature_set import list_static_models


def remove_rerankers(config: Config) -> Config:
    """Return `config` without rerankers."""
    # Creating a reranker can import a large library, so skip it if `config.weights` is empty.
    removed_features = {
        name for use in config.rerankers if config.weights for name in use.create().weights
    }
    size = Config.model_fields["rerank_size"].default
    return _reduce_config(config, removed_features, rerankers=[], rerank_size=size)


def remove_adaptive_lms(config: Config) -> Config:
    """Return `config` without the language models that adapt to the document."""
    if not (uses := config.language_models):
        return config
    static = {
        name: uses[name] for name in list_static_models({n: u.create() for n, u in uses.items()})
    }
    removed_features = {f"lm.{name}" for name in config.language_models if name not in static}
    tuning = config.tuning.model_copy(update={"adaptive": AdaptiveTuning()})
    return _reduce_config(config, removed_features, language_models=static, tuning=tuning)


def remove_sparse_features(config: Config) -> Config:
    """Return `config` without sparse feature functions."""
    sparse = (SparseRuleFeature, SparseSpanFeature)
    dense = [use for use in config.features if not isinstance(use.create(), sparse)]
    tuning = config.tuning.model_copy(update={"sparse": SparseTuning()})
    return _reduce_config(config, set(), features=dense, tuning=tuning)


def remove_unused_topics(config: Config) -> Config:
    """Remove `topics` from `config` if no component reads them.

    Span features and adaptive LMs are assumed to read topics unless `reads_topics` is false.
    """
    if config.topics is None or config.rerankers:
        return config
    for use in config.get_model_uses().values():
        if "topics" in (use.trains_on or ()):
            return config
    for use in (*config.features, *config.proposers, *config.language_models.values()):
        component = use.create()
        reads_topics_by_default = isinstance(component, SpanFeature | SparseSpanFeature) or (
            isinstance(component, LanguageModel) and component.adaptive
        )
        if (
            component.reads_topics
            if isinstance(component, TopicReader)
            else reads_topics_by_default
        ):
            return config
    return _reduce_config(config, set(), topics=None)


def remove_late_components(config: Config) -> Config:
    """Return the config of the dense tuning step, which every other step extends."""
    static_config = remove_adaptive_lms(remove_rerankers(config))
    return remove_unused_topics(remove_sparse_features(static_config))


def _reduce_config(config: Config, removed_features: set[str], **changes: object) -> Config:
    weights = {
        name: value for name, value in config.weights.items() if name not in removed_features
    }
    return config.model_copy(update={"weights": weights, **changes})
