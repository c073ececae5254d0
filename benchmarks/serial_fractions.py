"""Measures how much of each stage is serial, and extrapolates to a cluster by Amdahl's law."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache

from namt_core.executor import Executor, Result, Shard
from namt_core.training.stage_cache import Stage
from namt_toolkit.executors.local import LocalExecutor

ESTIMATED_PAIRS, ESTIMATED_CORES = 20_000_000, (2, 16, 64)


@dataclass(frozen=True)
class TimingExecutor(LocalExecutor):
    """Records each stage's CPU time, and the part of it in shards. It needs `workers` = 1."""

    total_seconds: Counter[str] = field(default_factory=Counter)
    parallel_seconds: Counter[str] = field(default_factory=Counter)
    shard_seconds: list[float] = field(default_factory=list)

    def call(self, work: Callable[[Executor], Result], description: str) -> Result:
        start = time.process_time()
        self.shard_seconds.clear()
        result = work(self)
        self.total_seconds[description] += time.process_time() - start
        self.parallel_seconds[description] += sum(self.shard_seconds)
        return result

    def map_threads(
        self,
        function: Callable[[Shard], Result],
        shards: Iterable[Shard],
        description: str,
        batch_size: int = 1,
    ) -> Iterator[Result]:
        for shard in shards:
            start = time.process_time()
            result = function(shard)
            self.shard_seconds.append(time.process_time() - start)
            yield result

    map = map_threads

    def subtract_fixed_costs(self, fixed: "TimingExecutor") -> None:
        """Remove the times of a run on a tiny corpus, which do not grow with the corpus."""
        for name, seconds in fixed.total_seconds.items():
            self.total_seconds[name] = max(self.total_seconds[name] - seconds, 1e-3)
            parallel = self.parallel_seconds[name] - fixed.parallel_seconds[name]
            self.parallel_seconds[name] = min(max(parallel, 0), self.total_seconds[name])


def print_estimates(
    stages: Mapping[str, Stage | None], timings: TimingExecutor, pair_count: int, overhead: float
) -> None:
    """Assume that time is linear in the pairs, and that shards divide evenly among the cores."""
    total, parallel = timings.total_seconds, timings.parallel_seconds
    for name, seconds in total.items():
        print(f"{name:24} {seconds:5.1f} CPU-s, {1 - parallel[name] / seconds:4.0%} serial")

    @cache
    def estimate_finish_time(stage: Stage, core_count: int) -> float:
        inputs = filter(None, stage.inputs.values())
        start = max((estimate_finish_time(earlier, core_count) for earlier in inputs), default=0.0)
        return start + total[stage.name] - parallel[stage.name] * (1 - 1 / core_count)

    for core_count in ESTIMATED_CORES:
        critical_path = max(estimate_finish_time(s, core_count) for s in stages.values() if s)
        seconds = max(critical_path, total.total() / core_count) * overhead
        minutes = seconds * ESTIMATED_PAIRS / pair_count / 60
        print(
            f"Estimate for {ESTIMATED_PAIRS:,} pairs on {core_count} cores: {minutes:.0f} minutes"
        )
