"""Topics by latent Dirichlet allocation, on gensim."""

from pydantic import Field

from namt_core.contracts import TopicAnalyzer
from namt_core.plugin import Registrar, hookimpl
from namt_toolkit.topics.settings import TopicSettings, get_topic_inputs

EXTRA = "namt[lda]"


class LdaSettings(TopicSettings):
    """Settings of the `lda` analyzer."""

    passes: int = Field(5, ge=1)
    """The number of training passes over the documents."""


@hookimpl
def namt_register_topic_analyzers(register: Registrar[TopicAnalyzer]) -> None:
    """Register `lda`."""
    register(
        "lda",
        "namt_plugins.topic_analyzers.lda.analyzer:LdaAnalyzer",
        "Latent Dirichlet allocation; a document is a mixture of its terms' topics.",
        LdaSettings,
        trains_on=get_topic_inputs,
        extra=EXTRA,
    )
