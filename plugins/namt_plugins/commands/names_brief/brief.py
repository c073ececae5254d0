"""`namt names brief`."""

from namt_core.forced_spans import GLOSSARY
from namt_core.limits import MAX_LINE_CHARACTERS
from namt_core.lines import iter_lines
from namt_core.preprocessing import prepare_document
from namt_core.storage.model_directory import load_model
from namt_toolkit.cli_options import (
    EncodingOption,
    GlossaryEncodingOption,
    GlossaryOption,
    InputOption,
    ModelArgument,
    OutputOption,
    PluginOption,
    SetOption,
)
from namt_toolkit.documents.reading import require_plain_text
from namt_toolkit.engines.terms import TermCollector, format_terms
from namt_toolkit.glossaries.files import open_glossaries
from namt_toolkit.output_files import open_atomic


def print_brief(
    model: ModelArgument,
    input_file: InputOption = None,
    output: OutputOption = None,
    glossary: GlossaryOption = None,
    glossary_encodings: GlossaryEncodingOption = None,
    encoding: EncodingOption = "utf-8",
    overrides: SetOption = None,
    plugins: PluginOption = None,
) -> None:
    """Print the names and glossary entries of one plain-text article, for a chat prompt."""
    require_plain_text(input_file)
    lines = list(iter_lines(input_file, encoding, MAX_LINE_CHARACTERS))
    loaded_model = load_model(model, plugins or (), overrides or ())
    entries = open_glossaries(glossary, glossary_encodings, encoding, loaded_model.config.languages)
    document = prepare_document(loaded_model, lines, glossary=entries)
    collector = TermCollector(loaded_model)
    terms = []
    for sentence in document.sentences:
        for term in collector.collect_terms(document, sentence):
            index = term.proposal_index
            is_entry = index is not None and sentence.proposals[index].origin == GLOSSARY
            if is_entry or any(term.start <= name.start < term.end for name in sentence.names):
                terms.append(term)
    with open_atomic(output) as file:
        file.writelines(f"{line}\n" for line in format_terms(terms))
    entries.log_usage()
