"""The training stages that turn corpora into text, links, a lexicon, names and rules."""

from namt_core import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "stage",
            "text",
            "namt_plugins.stages.parallel_text.providers:TextStage",
            "Tokenizes and filters the parallel corpora.",
        ),
        Component(
            "stage",
            "monolingual",
            "namt_plugins.stages.parallel_text.providers:MonolingualStage",
            "Tokenizes the monolingual corpora.",
        ),
        Component(
            "stage",
            "tune",
            "namt_plugins.stages.parallel_text.providers:TuneSetStage",
            "Reads the tune set, for the components that train on it.",
        ),
        Component(
            "stage",
            "links",
            "namt_plugins.stages.parallel_text.providers:LinksStage",
            "Runs the aligner.",
        ),
        Component(
            "stage",
            "lexicon",
            "namt_plugins.stages.parallel_text.providers:LexiconStage",
            "Estimates word translation probabilities.",
        ),
        Component(
            "stage",
            "names",
            "namt_plugins.stages.parallel_text.providers:NamesStage",
            "Runs the name pairer and counts its pairs.",
        ),
        Component(
            "stage",
            "rules",
            "namt_plugins.stages.parallel_text.providers:RulesStage",
            "Runs the grammar.",
        ),
    ]
