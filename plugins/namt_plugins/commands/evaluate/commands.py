"""`namt oracle` and `namt sweep`."""

from pathlib import Path
from typing import Annotated, Any

import typer
import yaml

from namt_core.config.schema import Config
from namt_core.contracts import Metric
from namt_core.corpus import EvaluationSet
from namt_core.errors import NamtError
from namt_core.executor import count_available_cores
from namt_core.limits import MAX_NBEST
from namt_core.metrics import create_metric
from namt_core.model import Model
from namt_core.storage.model_directory import load_model
from namt_core.translator import Translator
from namt_toolkit.cli_options import (
    DocsOption,
    EncodingOption,
    ModelArgument,
    NamesOption,
    PluginOption,
    ReferencesOption,
    SetOption,
    ThreadsOption,
    TuneSourceOption,
)
from namt_toolkit.corpora.evaluation_sets import read_evaluation_set, select_evaluation_set
from namt_toolkit.evaluation.oracle import compute_oracle_scores
from namt_toolkit.evaluation.sweep import sweep_settings
from namt_toolkit.formats.terminal import format_table
from namt_toolkit.progress import track_progress

MetricsOption = Annotated[
    list[str] | None,
    typer.Option("--metric", "-m", help="As in score. The model's tuning metrics by default."),
]


def show_oracle(
    model: ModelArgument,
    nbest: Annotated[int, typer.Option(min=1, max=MAX_NBEST, help="The largest list size.")] = 100,
    source: TuneSourceOption = None,
    references: ReferencesOption = None,
    docs: DocsOption = None,
    names: NamesOption = None,
    metrics: MetricsOption = None,
    threads: ThreadsOption = None,
    encoding: EncodingOption = "utf-8",
    overrides: SetOption = None,
    plugins: PluginOption = None,
) -> None:
    """Show the best score that a choice from each n-best list reaches, for growing list sizes."""
    loaded = _load_with_metrics(model, plugins, overrides, metrics)
    spec = select_evaluation_set(loaded.config, source, references, docs, names, encoding)
    data = read_evaluation_set(spec, loaded.config)
    scorers, threads = _create_metrics(loaded.config, data), threads or count_available_cores()
    results = Translator(loaded).stream(
        data.source, docs=data.documents, nbest=nbest, threads=threads, details=False
    )
    results = track_progress(results, "Translating", len(data.source))
    texts = [[translation.text for translation in translations] for translations in results]
    sizes = [10**power for power in range(len(str(nbest - 1))) if 10**power < nbest] + [nbest]
    columns = [["size", *map(str, sizes)]]
    for title, metric in scorers.items():
        oracles = compute_oracle_scores(texts, data.references, metric, sizes)
        columns.append([title, *(f"{oracle.score:.2f}" for oracle in oracles)])
    print(*format_table(list(zip(*columns, strict=True))), sep="\n")


def sweep(
    model: ModelArgument,
    settings: Annotated[
        list[str],
        typer.Argument(metavar="KEY=VALUE,VALUE...", help="Such as decoder.pop_limit=20,50,160."),
    ],
    source: TuneSourceOption = None,
    references: ReferencesOption = None,
    docs: DocsOption = None,
    names: NamesOption = None,
    metrics: MetricsOption = None,
    threads: ThreadsOption = None,
    encoding: EncodingOption = "utf-8",
    overrides: SetOption = None,
    plugins: PluginOption = None,
) -> None:
    """Translate and score a set with each combination of values, under the tuned weights."""
    grid = dict(map(_parse_values, settings))
    if len(grid) < len(settings):
        raise NamtError("A key is given twice. Write all its values as KEY=VALUE,VALUE.")
    config = _load_with_metrics(model, plugins, overrides, metrics).config
    spec = select_evaluation_set(config, source, references, docs, names, encoding)
    data = read_evaluation_set(spec, config)
    scorers = _create_metrics(config, data)
    results = sweep_settings(
        model,
        grid,
        data,
        scorers,
        overrides=overrides or (),
        plugins=plugins or (),
        threads=threads or count_available_cores(),
    )
    rows = [[*grid, *scorers, "model score", "CPU seconds"]]
    for values, scores, model_score, cpu_seconds, _ in results:
        figures = [f"{score:.2f}" for score in scores.values()]
        rows.append(
            [*map(str, values.values()), *figures, f"{model_score:.3f}", f"{cpu_seconds:.1f}"]
        )
    print(*format_table(rows, left_columns=range(len(grid))), sep="\n")


def _parse_values(setting: str) -> tuple[str, list[Any]]:
    key, _, text = setting.partition("=")
    try:
        values = yaml.safe_load(f"[{text}]")
    except (yaml.YAMLError, ValueError):
        values = None
    if not (key and values and isinstance(values, list)):
        raise NamtError(f"{setting}: expected a key and its values, as in decoder.beam=3,4.5,6.")
    return key, values


def _load_with_metrics(
    model: Path, plugins: list[Path] | None, overrides: list[str] | None, metrics: list[str] | None
) -> Model:
    """Load `model` with `metrics` as its tuning metrics. Without any, they are BLEU."""
    loaded = load_model(model, plugins or (), overrides or ())
    if loaded.config.tuning.metrics and not metrics:
        return loaded
    changes = [f"tuning={{metrics: [{', '.join(metrics or ['bleu'])}], metric_weights: null}}"]
    return load_model(model, plugins or (), [*(overrides or ()), *changes])


def _create_metrics(config: Config, data: EvaluationSet) -> dict[str, Metric]:
    metrics = {}
    for use in config.tuning.metrics:
        changes = use.settings.model_dump(exclude_defaults=True).items()
        title = " ".join([use.name, *(f"{key}={value}" for key, value in changes)])
        metrics[title] = create_metric(use, data.references)
    return metrics
