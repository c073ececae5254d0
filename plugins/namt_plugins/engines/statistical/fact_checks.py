"""The training stage that checks every rule for changed facts."""

from functools import partial

import numpy as np

from namt_core.config.schema import Config
from namt_core.ragged import iter_row_chunks
from namt_core.training.planner import StagePlanner, dump_cache_key_inputs, get_stage_data
from namt_core.training.stage_cache import Stage, StageContext
from namt_toolkit.facts.rule_filter import RuleFilter
from namt_toolkit.facts.stored_checks import FACT_CHECKS_SLOT, StoredChecks

_CHUNK_SYMBOL_COUNT = 100_000


class FactChecksStage:
    """Plans `fact_checks`, from everything that `RuleFilter.from_model` reads."""

    def plan_stages(self, planner: StagePlanner) -> dict[str, Stage]:
        key_inputs = dump_cache_key_inputs(planner.config, include={"source", "target"})
        inputs = planner.get_stages(["rules", "lexicon", "writer", "names"])
        build = partial(_build_fact_checks, planner.config)
        return {FACT_CHECKS_SLOT: Stage(FACT_CHECKS_SLOT, key_inputs, build, inputs)}


def _build_fact_checks(config: Config, context: StageContext) -> None:
    rule_filter = RuleFilter.from_model(get_stage_data(config, context).model)
    check_all_rules(rule_filter).save(context.output_directory)


def check_all_rules(rule_filter: RuleFilter) -> StoredChecks:
    """Apply `rule_filter` to every rule of its table."""
    rules = rule_filter.rules
    is_rejected = np.zeros(len(rules), bool)
    accepted_words = np.zeros(len(rules.source_vocabulary), bool)
    for chunk in iter_row_chunks(rules.sources, size=_CHUNK_SYMBOL_COUNT):
        groups = np.arange(chunk.start, chunk.stop)
        offsets = rules.group_offsets[chunk.start : chunk.stop + 1]
        is_rejected[offsets[0] : offsets[-1]] = rejected = rule_filter.find_rejected(groups)
        has_accepted = np.logical_or.reduceat(~rejected, offsets[:-1] - offsets[0])
        sources = rules.sources.take(groups[has_accepted])
        accepted_words[sources.values[sources.offsets[:-1][sources.lengths == 1]]] = True
    return StoredChecks(np.packbits(is_rejected), accepted_words)
