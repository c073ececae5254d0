"""Topics as document clusters, as in CLUTO, and a random-cluster control."""

from pydantic import Field

from namt_core.contracts import TopicAnalyzer
from namt_core.plugin import Registrar, hookimpl
from namt_toolkit.topics.settings import TopicSettings, get_topic_inputs


class ClutoSettings(TopicSettings):
    """Settings of the `cluto` analyzer."""

    trials: int = Field(10, ge=1)
    """The number of random restarts of each bisection."""
    iterations: int = Field(10, ge=1)
    """The number of refinement passes over the documents in each trial."""


@hookimpl
def namt_register_topic_analyzers(register: Registrar[TopicAnalyzer]) -> None:
    """Register `cluto` and `random`."""
    register(
        "cluto",
        "namt_plugins.topic_analyzers.cluto.analyzers:ClutoAnalyzer",
        "Repeated bisection on cosine; a document takes the cluster of lowest perplexity.",
        ClutoSettings,
        trains_on=get_topic_inputs,
    )
    register(
        "random",
        "namt_plugins.topic_analyzers.cluto.analyzers:RandomAnalyzer",
        "The control for experiments: clusters drawn at random, and chosen by perplexity.",
        TopicSettings,
        trains_on=get_topic_inputs,
    )
