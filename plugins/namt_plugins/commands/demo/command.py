"""`namt demo`."""

import json
import shlex
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from namt_core.config.loading import load_config
from namt_core.config.schema import Config
from namt_core.executor import create_executor
from namt_core.files import get_cache_directory
from namt_core.lines import read_lines
from namt_core.progress import log
from namt_core.registry import load_installed_registry
from namt_core.storage.model_directory import save_model, validate_destination
from namt_core.training import train
from namt_core.translator import Translator
from namt_plugins.commands.demo import cedict
from namt_plugins.commands.demo.labels import augment_person_names
from namt_toolkit.cli_options import ThreadsOption
from namt_toolkit.formats.cedict import extract_glosses, read_entries
from namt_toolkit.kernels.precompilation import precompile_engine
from namt_toolkit.names.annotations import format_annotation, read_annotations
from namt_toolkit.output_files import open_atomic

DATA = Path(__file__).with_name("data")
_WITH_NAMES = "with names"


def run_demo(
    out: Annotated[
        Path | None, typer.Option(help="Model directory. Defaults to the cache.")
    ] = None,
    threads: ThreadsOption = None,
) -> None:
    """Train two small Chinese-English systems, and translate sentences that neither has seen."""
    directory = get_cache_directory() / "demo"
    out = out or directory / "model"
    validate_destination(out)
    log.info("The data is a small model-written corpus, and CC-CEDICT (MDBG, CC BY-SA 4.0).")
    source, docs = read_lines(DATA / "test.zh"), read_lines(DATA / "test.docs")
    configs, executor, models = _prepare_configs(directory), create_executor(threads=threads), {}
    with precompile_engine(configs[_WITH_NAMES], executor):
        # The system with names is first: it compiles the most kernels before it needs search.
        for label, config in reversed(configs.items()):
            log.info("Training the system %s", label)
            models[label] = train(config, executor=executor)
    rows = {"source": source}
    for label in configs:
        rows[label] = Translator(models[label]).translate(source, docs=docs)
    save_model(models[_WITH_NAMES], out)
    rows["reference"] = read_lines(DATA / "test.en")
    for texts in zip(*rows.values(), strict=True):
        print()
        for label, text in zip(rows, texts, strict=True):
            print(f"{label:>13}  {text}")
    # scripts/demo does not add its environment to PATH.
    namt = ["namt"] if shutil.which("namt") else [sys.executable, "-m", "namt_core"]
    print(f"\nTry your own: echo 他明天将访问北京。 | {shlex.join([*namt, 'translate', str(out)])}")


def _prepare_configs(directory: Path) -> dict[str, Config]:
    """Write the files derived from CC-CEDICT to `directory`, and load both configs with them."""
    directory.mkdir(parents=True, exist_ok=True)
    entries = read_entries()
    chinese = load_installed_registry().get("tokenizer", "chinese")
    pairs = extract_glosses(entries, chinese.resolve()(chinese.settings()))
    glosses = _write_data_file(directory / "cedict.tsv", map("\t".join, pairs))
    examples = augment_person_names(
        read_annotations(DATA / "labels.zh.jsonl"), cedict.extract_person_names(entries)
    )
    labels = _write_data_file(
        directory / "labels.zh.jsonl", (format_annotation(*row) for row in examples)
    )
    glosses_override = f"data.train.cedict.tsv={glosses}"
    return {
        "without names": load_config(DATA / "baseline.yaml", [glosses_override]),
        _WITH_NAMES: load_config(
            DATA / "names.yaml", [glosses_override, f"names.tagger.source_labels=[{labels}]"]
        ),
    }


def _write_data_file(path: Path, lines: Iterable[str]) -> str:
    """Write `lines` and return `path` quoted for YAML."""
    with open_atomic(path) as file:
        file.writelines(f"{line}\n" for line in lines)
    return json.dumps(str(path), ensure_ascii=False)
