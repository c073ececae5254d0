"""The protocol that each kind of component implements.

A factory builds a component from its settings alone, and must be cheap. A component that declares
`trains_on` implements `Trainable`, unless the protocol of its kind takes the training data itself.
A component that needs its trained files or other components implements `namt_core.model.Loadable`.
After `load`, a component must be thread-safe.

`namt_core.testing.check_component` tests a component against its protocol.
"""

from namt_core.contracts.aligner import Aligner
from namt_core.contracts.decoder import Decoder, LmRunner
from namt_core.contracts.document_format import DocumentFormat
from namt_core.contracts.engine import Engine, Searcher
from namt_core.contracts.feature_function import (
    FeatureFunction,
    RuleFeature,
    SpanFeature,
    SparseRuleFeature,
    SparseSpanFeature,
    TransitionFeature,
)
from namt_core.contracts.glossary_format import GlossaryFormat
from namt_core.contracts.grammar import Grammar
from namt_core.contracts.language import Language
from namt_core.contracts.language_model import (
    ArpaWriter,
    LanguageModel,
    LmEstimator,
    LmProvider,
    SentenceScorer,
)
from namt_core.contracts.lifecycle import Trainable
from namt_core.contracts.metric import Metric
from namt_core.contracts.name_pairer import NamePairer
from namt_core.contracts.name_translator import NameList, NameTranslator
from namt_core.contracts.proposer import InputReviser, Proposer, Reviser, Segmenter
from namt_core.contracts.reranker import AdaptiveReranker, ListReranker, Reranker
from namt_core.contracts.tagger import Tagger
from namt_core.contracts.tokenizer import Tokenizer
from namt_core.contracts.topic_analyzer import HasSummaries, TopicAnalyzer, TopicReader
from namt_core.contracts.writer import SentenceJoiner, Writer

__all__ = [
    "AdaptiveReranker",
    "Aligner",
    "ArpaWriter",
    "Decoder",
    "DocumentFormat",
    "Engine",
    "FeatureFunction",
    "GlossaryFormat",
    "Grammar",
    "HasSummaries",
    "InputReviser",
    "Language",
    "LanguageModel",
    "ListReranker",
    "LmEstimator",
    "LmProvider",
    "LmRunner",
    "Metric",
    "NameList",
    "NamePairer",
    "NameTranslator",
    "Proposer",
    "Reranker",
    "Reviser",
    "RuleFeature",
    "Searcher",
    "Segmenter",
    "SentenceJoiner",
    "SentenceScorer",
    "SpanFeature",
    "SparseRuleFeature",
    "SparseSpanFeature",
    "Tagger",
    "Tokenizer",
    "TopicAnalyzer",
    "TopicReader",
    "Trainable",
    "TransitionFeature",
    "Writer",
]
