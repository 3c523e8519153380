"""How many workers a step should use. None of this changes the result."""

import math
import os
from collections.abc import Hashable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from lda_cluster.methods.step import Step

# For tests and measurements: every step uses every worker, whether that pays or not.
ALL_WORKERS_VARIABLE = "LDACLUSTER_ALL_WORKERS"
# A change must gain this share of a step, which is more than its measurements' noise.
LEAST_GAIN = 0.05
# It must also pay within this many steps for the reading of other documents. Few stages are shorter.
PAYING_STEPS = 10
# Until a kind of step has been timed, a worker gets at least this many of its (word, count) pairs. They take about as
# long as the step's files do, and trying every worker first would cost a slow disk another reading of the corpus.
FIRST_ENTRIES = 50_000


@dataclass(frozen=True)
class Timing:
    """Of one step, in seconds."""

    workers: int
    whole: float
    shared: float  # the work that is divided among the workers, over all of them
    exchange: float  # the part of one worker's time that grows with their number

    def with_workers(self, workers: int) -> float:
        """Each reads the whole model from one disk, and has a file of each other's to read."""
        change = self.shared * (1 / workers - 1 / self.workers) + self.exchange * (workers / self.workers - 1)
        return self.whole + change


def kind_of(step: Step) -> Hashable:
    """The same for steps that cost about the same."""
    return step.map, step.batches, step.least_tokens, step.reads


def timing_of(whole: float, master_seconds: float, maps: list[dict[str, Any]]) -> Timing:
    """From the costs of a step's map tasks. The delay of a small file does not grow with the workers."""
    shared = sum(task["compute_seconds"] + task["collect_seconds"] for task in maps)
    reading = fmean(max(0, task["read_seconds"] - task["latency"]) for task in maps)
    return Timing(len(maps), whole, shared, reading + master_seconds)


class Pace:
    def __init__(self) -> None:
        self.timings: dict[Hashable, Timing] = {}  # the latest of each kind
        self.opening_seconds = 0.0  # the longest that a worker took to open new documents

    def workers(self, kind: Hashable, available: int, current: int, entries: float) -> int:
        """`current` is how many hold the documents now, and `entries` is the size of the step."""
        if os.environ.get(ALL_WORKERS_VARIABLE):
            return available
        if kind not in self.timings:
            return min(available, math.ceil(entries / FIRST_ENTRIES) or 1)
        timing, current = self.timings[kind], min(current, available)
        ideal = math.sqrt(timing.shared * timing.workers / max(timing.exchange, 1e-9))
        best = min(available, max(1, round(ideal)))
        gain = timing.with_workers(current) - timing.with_workers(best)
        return best if gain > max(LEAST_GAIN * timing.whole, self.opening_seconds / PAYING_STEPS) else current
