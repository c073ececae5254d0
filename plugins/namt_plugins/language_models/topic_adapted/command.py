"""`namt topics`."""

import json
from typing import Annotated

import typer

from namt_core.contracts import HasSummaries
from namt_core.errors import NamtError
from namt_toolkit.cli_options import ModelArgument


def topics(
    model: ModelArgument,
    top: Annotated[int, typer.Option(min=1, max=20, help="Names and words for each topic.")] = 8,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object per topic.")] = False,
) -> None:
    """Show each topic's size, top names and top words."""
    from namt_core.storage.model_directory import load_model

    analyzer = load_model(model).topics
    if analyzer is None:
        raise NamtError(f"{model} has no topics. Train it with, for example, --set topics=cluto.")
    if not isinstance(analyzer, HasSummaries):
        raise NamtError(f"The topic analyzer of {model} does not describe its topics.")
    for index, summary in enumerate(analyzer.summaries):
        terms = {kind: summary[kind][:top] for kind in ("names", "words")}
        if as_json:
            print(json.dumps({"topic": index, **summary, **terms}, ensure_ascii=False))
            continue
        print(f"Topic {index}: {summary['documents']:,} documents, {summary['sentences']:,} pairs")
        for kind, top_terms in terms.items():
            if top_terms:
                print(f"  {kind}: {', '.join(top_terms)}")
