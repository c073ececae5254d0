"""Chinese: segmentation, script normalization, numbers, dates and detokenization."""

from namt_core.plugin import Component, hookimpl


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "language",
            "zh",
            "namt_plugins.languages.chinese.language:Chinese",
            "Static knowledge of Chinese.",
        ),
        Component(
            kind="tokenizer",
            name="chinese",
            factory="namt_plugins.languages.chinese.tokenizer:ChineseTokenizer",
            summary="Segments Chinese in either script and any character width.",
        ),
        Component(
            kind="writer",
            name="chinese",
            factory="namt_plugins.languages.chinese.writer:ChineseWriter",
            summary="Joins Chinese words without spaces, with full-width punctuation.",
            trains_on=("text",),
        ),
        Component(
            kind="proposer",
            name="chinese_numbers",
            factory="namt_plugins.languages.chinese.numbers:NumberProposer",
            summary="Translates Chinese numbers, dates, times, measures and money into English.",
        ),
    ]
