"""How many workers a step should use. None of this changes the result."""

import math
import os
from collections.abc import Hashable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from lda_cluster.cluster import tuning
from lda_cluster.methods.step import Step

# For tests and measurements: every step uses every worker, whether that pays or not.
ALL_WORKERS_VARIABLE = "LDACLUSTER_ALL_WORKERS"


@dataclass(frozen=True)
class Timing:
    """What one step took, in seconds."""

    workers: int
    whole: float
    shared: float  # the work that is divided among the workers, over all of them
    exchange: float  # the part of one worker's time that grows with their number

    def with_workers(self, workers: int) -> float:
        """Predict the step's seconds. Each worker reads the whole model, and a file from every other worker."""
        change = self.shared * (1 / workers - 1 / self.workers) + self.exchange * (workers / self.workers - 1)
        return self.whole + change


def kind_of(step: Step) -> Hashable:
    """A key that is equal for steps that cost about the same."""
    return step.map, step.batches, step.least_tokens, step.reads


def timing_of(whole: float, master_seconds: float, maps: list[dict[str, Any]]) -> Timing:
    """Summarise the costs of a step's maps. Latency is left out, because it does not grow with more workers."""
    shared = sum(task["compute_seconds"] + task["collect_seconds"] for task in maps)
    reading = fmean(max(0, task["read_seconds"] - task["latency"]) for task in maps)
    return Timing(len(maps), whole, shared, reading + master_seconds)


class Scaler:
    def __init__(self) -> None:
        self.timings: dict[Hashable, Timing] = {}  # the latest of each kind
        self.opening_seconds = 0.0  # the longest that a worker took to open new documents

    def workers(self, kind: Hashable, available: int, current: int, entries: float) -> int:
        """How many workers to use. `current` hold the documents now, and the step has `entries` (word, count) pairs."""
        if os.environ.get(ALL_WORKERS_VARIABLE):
            return available
        if kind not in self.timings:
            return min(available, math.ceil(entries / tuning.MIN_ENTRIES_PER_WORKER) or 1)
        timing, current = self.timings[kind], min(current, available)
        ideal = math.sqrt(timing.shared * timing.workers / max(timing.exchange, 1e-9))
        best = min(available, max(1, round(ideal)))
        gain = timing.with_workers(current) - timing.with_workers(best)
        needed = max(tuning.MIN_RESCALING_GAIN * timing.whole, self.opening_seconds / tuning.RESCALING_PAYBACK_STEPS)
        return best if gain > needed else current
