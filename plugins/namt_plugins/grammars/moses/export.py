"""Exports a model as a directory that Moses2 can decode with."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from namt_core.contracts import ArpaWriter
from namt_core.errors import NamtError
from namt_core.lines import read_lines
from namt_core.model import Model
from namt_core.progress import log
from namt_plugins.grammars.moses import ini
from namt_plugins.grammars.moses.entries import (
    Entry,
    collect_entries,
    list_all_entries,
    read_inputs,
)
from namt_plugins.grammars.moses.tables import TableFormatter
from namt_plugins.grammars.moses.unsupported_features import iter_unsupported_features
from namt_toolkit.facts.rule_filter import get_rule_filter
from namt_toolkit.lm.fallback import compute_fallback_fractions
from namt_toolkit.output_files import register_output
from namt_toolkit.progress import track_progress
from namt_toolkit.search.feature_set import FeatureSet, get_lm_feature_name

INI, BINARY_INI, INPUT = "moses.ini", "moses.probing.ini", "input.txt"
MARKER = ".namt-export"
"""Lists the files of an export, which a later export may replace."""


def export_model(
    model: Model,
    output_directory: Path,
    lines: Sequence[str] | None = None,
    real_words: bool = False,
    write_language_models: bool = True,
) -> list[str]:
    """Export `model` and return descriptions of the features that Moses cannot reproduce.

    Args:
        model: The model to export.
        output_directory: A new or empty directory, or that of an earlier export.
        lines: Raw source lines to filter the table by, or None for the whole table.
        real_words: Write the surface forms of numbers and names instead of their LM tokens.
        write_language_models: If false, the caller supplies the ARPA files that moses.ini names.

    Raises:
        NamtError: The decoder or an LM cannot be exported, or the directory has other content.
    """
    if not {ini.GLUE, ini.DISTORTION} & model.decoder.weights.keys():
        raise NamtError(f"Moses has no decoder like '{model.config.require_use('decoder').name}'.")
    features = FeatureSet(model, model.weights)
    lm_weights = _collect_lm_weights(model, features)
    with _replace_export_files(output_directory) as staging_directory:
        inputs = None if lines is None else read_inputs(lines, model, features, real_words)
        unsupported = list(iter_unsupported_features(model, features, inputs))
        arpas = [
            _export_arpa(model, name, weight, staging_directory if write_language_models else None)
            for name, weight in lm_weights.items()
        ]
        ini_file = ini.Ini(
            model, features, _get_ini_directory(output_directory), arpas, inputs, unsupported
        )
        formatter = TableFormatter(
            model.rules, features, ini_file.hierarchical, get_rule_filter(model)
        )
        _write_tables(
            formatter,
            list_all_entries(model.rules) if inputs is None else collect_entries(inputs),
            staging_directory,
        )
        texts = {
            INI: ini_file.render_text(binary=False),
            BINARY_INI: ini_file.render_text(binary=True),
        }
        if ini_file.hierarchical:
            texts[ini.GLUE_GRAMMAR] = ini.GLUE_RULES
        if inputs is not None:
            texts[INPUT] = "".join(" ".join(line.escaped_words) + "\n" for line in inputs)
        for name, text in texts.items():
            (staging_directory / name).write_bytes(text.encode())
    return unsupported


@contextmanager
def _replace_export_files(directory: Path) -> Iterator[Path]:
    """Yield a temporary directory whose files replace an earlier export's on success."""
    marker = directory / MARKER
    previous_names = set(read_lines(marker)) if marker.is_file() else set()
    if (
        directory.exists()
        and not previous_names
        and (not directory.is_dir() or any(directory.glob("[!.]*")))
    ):
        raise NamtError(f"{directory} exists and is not a namt export. Choose another --moses.")
    for name in previous_names:
        register_output(directory / name)
    directory.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=MARKER, dir=directory) as temporary_directory:
        yield Path(temporary_directory)
        names = {path.name for path in Path(temporary_directory).iterdir()}
        existing_names = {path.name for path in directory.iterdir()}
        if conflicts := names & existing_names - previous_names:
            raise NamtError(f"{directory / min(conflicts)} is not from an export. Move it away.")
        marker.write_text("\n".join(sorted(names)), "utf-8")
        for name in previous_names & existing_names - names:
            (directory / name).unlink()
        for name in names:
            Path(temporary_directory, name).replace(directory / name)


def _get_ini_directory(directory: Path) -> Path:
    if not any(character.isspace() or character in "#=" for character in str(directory.resolve())):
        return directory.resolve()
    log.warning("Run Moses inside %s: moses.ini cannot hold that path.", directory)
    return Path()


def _write_tables(formatter: TableFormatter, entries: Iterable[Entry], directory: Path) -> None:
    names = (
        [ini.TABLE, ini.REORDERING_TABLE] if formatter.features.transition_columns else [ini.TABLE]
    )
    with ExitStack() as stack:
        files = [stack.enter_context((directory / name).open("wb")) for name in names]
        for line in track_progress(formatter.iter_lines(entries), "Writing rules"):
            for file, text in zip(files, line, strict=False):
                file.write(text.encode())


def _collect_lm_weights(model: Model, features: FeatureSet) -> dict[str, float]:
    """Return weights by static LM. Adaptive LMs' weights are distributed among the static ones."""
    models = model.get_components("language_model")
    weights = {name: features.weights.dense[get_lm_feature_name(name)] for name in models}
    adaptive_weight = sum(weights.pop(name) for name, lm in models.items() if lm.adaptive)
    for name in weights:
        if not isinstance(models[name], ArpaWriter):
            raise NamtError(
                f"The language model '{name}' cannot be written as ARPA. "
                "Train a model with one that can, such as 'ngram'."
            )
    fractions = compute_fallback_fractions(weights)
    return {name: weight + fractions[name] * adaptive_weight for name, weight in weights.items()}


def _export_arpa(model: Model, name: str, weight: float, directory: Path | None) -> ini.Arpa:
    lm, file = model.get_components("language_model")[name], f"lm.{name}.arpa"
    if directory:
        lm.write_arpa(directory / file)
    return ini.Arpa(file, max(table.order for table, _ in lm.mixture(None)), weight)
