"""The build function of each training stage."""

import json
from dataclasses import asdict

import numpy as np

from namt_core.config.fields import Use
from namt_core.config.schema import Config
from namt_core.corpus import ParallelText
from namt_core.errors import NamtError
from namt_core.progress import log
from namt_core.training.planner import get_stage_data
from namt_core.training.stage_cache import StageContext
from namt_core.training_data import TUNE_SET_FILE
from namt_toolkit.alignment.lexicon_estimation import estimate_lexicon
from namt_toolkit.corpora.datasets import store_monolingual, store_parallel_text
from namt_toolkit.corpora.evaluation_sets import read_evaluation_set
from namt_toolkit.corpora.overlap import save_line_checksums
from namt_toolkit.names.pair_counts import count_name_pairs

REPORT_FILE = "report.json"


def build_text(config: Config, context: StageContext) -> None:
    """Tokenize and filter the parallel corpora, and write a report of the dropped pairs."""
    report = store_parallel_text(config, context.executor, context.output_directory / "training")
    save_line_checksums(
        ParallelText.load(context.output_directory / "training"), context.output_directory
    )
    (context.output_directory / REPORT_FILE).write_text(json.dumps(report, indent=1), "utf-8")


def build_monolingual(config: Config, context: StageContext) -> None:
    """Tokenize the monolingual corpora."""
    store_monolingual(config, context.executor, context.output_directory / "training")


def build_tune_set(config: Config, context: StageContext) -> None:
    """Store the tune set as JSON."""
    assert config.data.tune is not None
    (path := context.output_directory / TUNE_SET_FILE).parent.mkdir()
    path.write_text(json.dumps(asdict(read_evaluation_set(config.data.tune, config))), "utf-8")


def build_links(config: Config, context: StageContext) -> None:
    """Word-align the parallel text."""
    data = get_stage_data(config, context)
    aligner = config.require_use("aligner").create()
    links = aligner.align(data.text.source.words, data.text.target.words, data)
    unlinked_count = int((links.lengths == 0).sum())
    log.info("%s pairs have no links, so no rules are extracted from them", f"{unlinked_count:,}")
    (context.output_directory / REPORT_FILE).write_text(
        json.dumps({"pairs without links": unlinked_count}), "utf-8"
    )
    (context.output_directory / "training").mkdir()
    links.save(context.output_directory / "training", "links")


def build_lexicon(config: Config, context: StageContext) -> None:
    """Estimate word translation probabilities from the alignment."""
    data = get_stage_data(config, context)
    estimate_lexicon(data.text.source, data.text.target, data.links).save(context.output_directory)


def build_names(pairer: Use, config: Config, context: StageContext) -> None:
    """Extract name pairs with `pairer`, and count them."""
    data = get_stage_data(config, context)
    pairs = pairer.create().pair(data)
    (context.output_directory / "training").mkdir()
    np.save(context.output_directory / "training" / "pairs.npy", pairs)
    count_name_pairs(data.text, pairs, data.model.source_tokenizer.normalize).save(
        context.output_directory
    )


def build_rules(config: Config, context: StageContext) -> None:
    """Extract the rule table with the config's grammar."""
    rules = config.require_use("grammar").create().extract(get_stage_data(config, context))
    if not len(rules):
        raise NamtError("The grammar has no rules. Check that the corpus is parallel.")
    rules.save(context.output_directory)
