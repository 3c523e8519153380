"""The master: a Runner that divides each step into tasks for workers. It reads only the small sums of their outputs."""

import math
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any

from lda_cluster.cluster import tuning
from lda_cluster.cluster.dispatch import Dispatcher
from lda_cluster.cluster.orders import Layout, TaskSet, block_slices, packed_tables
from lda_cluster.cluster.pool import WorkerPool
from lda_cluster.cluster.scaling import Scaler, kind_of, timing_of
from lda_cluster.core.blocks import Block
from lda_cluster.core.model import Model
from lda_cluster.core.rows import PackedRows, Rows
from lda_cluster.core.statistics import Statistics, add_statistics
from lda_cluster.mapping.engine import timed
from lda_cluster.mapping.partition import WordCutter
from lda_cluster.mapping.runner import StateLostError
from lda_cluster.methods.step import Step
from lda_cluster.store.corpus import Corpus, Span
from lda_cluster.store.exchange import file_name, subject_of
from lda_cluster.store.messages import from_message

WORKER_PHASES = ("open", "read", "prepare", "compute", "collect", "update", "write")

WorkerSpans = list[tuple[str, Span]]  # a worker, and the documents that it maps


class Master:
    def __init__(self, corpus: Corpus, pool: WorkerPool, instruction_set: str) -> None:
        self.corpus, self.pool, self.transport = corpus, pool, pool.tracker.transport
        self.instruction_set = instruction_set
        self.costs: Counter[str] = Counter()
        self.wants_checkpoint = False
        # Measuring scripts set this. It is given each step's tasks, the master's costs and the costs of each task.
        self.on_step: Callable[[TaskSet, Counter[str], list[dict[str, Any]]], None] = lambda task_set, own, tasks: None
        self._dispatcher, self._scaler, self._cutter = Dispatcher(pool, instruction_set), Scaler(), WordCutter(corpus)
        self._entries = sum(shard.entries for shard in corpus.manifest.shards)
        self._serial = 0
        self._layout = Layout(0, [])
        self._owners: list[str] = []
        self._spans: WorkerSpans = []  # of the last map; a sampler's workers hold the token assignments of theirs
        self._loaded: list[str] = []  # the files that the master wrote the blocks to
        self._moved: set[Hashable] = set()
        self._cached_spans = lru_cache(tuning.CACHED_DIVISIONS)(self._cut_spans)

    def load(self, blocks: Iterable[Block]) -> None:
        self._serial += 1
        self._dispatcher.task_sets, self._spans, self._owners = [], [], []
        self._delete_loaded()
        self._layout = Layout(self._serial, [])
        for block in blocks:
            self._layout.edges.append([block.first, block.stop])
            self._loaded.append(file_name(self._layout.subjects[-1]))
            self.pool.tracker.put(self._loaded[-1], [b"", *block_slices([packed_tables(block)])], announce=False)

    def counts(self) -> list[Rows]:
        layout = self._layout
        files = self._dispatcher.collect(
            layout.subjects, lambda i, name: self.transport.get(name, layout.slices(i, "counts"))
        )
        return [PackedRows(data).unpacked() for slices in files for data in slices]

    def run(self, step: Step, model: Model, span: Span | None = None) -> Statistics:
        started, own, kind = time.perf_counter(), Counter[str](), kind_of(step)
        span = span or (0, self.corpus.positions)
        task_set = self._plan_tasks(step, model, span)
        known = self._scaler.timings.get(kind) if step.map else None
        with timed(own, "write"):
            own["write_bytes"] = self._dispatcher.open(task_set, known.whole * known.workers if known else math.inf)
        if not set(self._dispatcher.task_sets[0].inputs) & set(map(subject_of, self._loaded)):
            self._delete_loaded()
        self._layout = task_set.target or task_set.source
        statistics, tasks = self._add_outputs(task_set.maps, own, "map")
        if step.map:
            self._dispatcher.note_delays(task_set)
            self._spans = [
                (task_set.workers[task], part) for task, part in zip(task_set.maps, task_set.spans, strict=True)
            ]
        if step.awaits_blocks:
            reported, later_tasks = self._add_outputs(task_set.updates, own, "update")
            statistics, tasks = add_statistics([statistics, reported]), tasks + later_tasks
        self._record(task_set, kind, own, tasks, time.perf_counter() - started)
        if step.map:
            # A sampler can change its number of workers only at a checkpoint. One is asked for just once for each kind
            # of step and size of pool, so that noisy timings cannot cause checkpoints without end.
            occasion = kind, len(self.pool.members)
            movable = step.state == "none" or step.save_state or occasion in self._moved
            self.wants_checkpoint = not movable and len(self._divide_documents(step, span)) != len(self._spans)
            if self.wants_checkpoint:
                self._moved.add(occasion)
        return statistics

    def _plan_tasks(self, step: Step, model: Model, span: Span) -> TaskSet:
        available, spans = self.pool.available(), WorkerSpans()
        if step.map and step.movable:
            spans = self._divide_documents(step, span)
        elif step.map:
            spans = self._spans
            if not spans or any(worker not in available for worker, _ in spans):
                raise StateLostError
        self._serial += 1
        owners = [worker for worker, _ in spans]
        if not step.visits_blocks:
            target = None
        elif owners or not self._owners or not set(self._owners) <= set(available):
            self._owners = owners or available
            target = Layout(self._serial, self._cut_blocks(step, model.n_topics))
        else:
            target = Layout(self._serial, self._layout.edges)
        task_set = TaskSet(
            self._serial, step.to_plain(), model.without_rows(), self._layout, [s for _, s in spans], target
        )
        task_set.workers.update(zip(task_set.maps, owners, strict=True))
        task_set.workers.update(zip(task_set.updates, self._owners, strict=False))
        return task_set

    def _divide_documents(self, step: Step, span: Span) -> WorkerSpans:
        available = self.pool.available()
        entries = self._entries * (span[1] - span[0]) / max(1, self.corpus.positions) / step.batches
        count = self._scaler.workers(kind_of(step), len(available), len(self._spans) or len(available), entries)
        return self._cached_spans(tuple(available[:count]), span)

    def _cut_spans(self, workers: tuple[str, ...], span: Span) -> WorkerSpans:
        """Divide the documents in proportion to the workers' threads. Where there are few documents, some get none."""
        threads = [self.pool.members[worker].registration.threads for worker in workers]
        pieces = self.corpus.cut(sum(threads), span) or [span]
        return [
            (worker, (pieces[first][0], pieces[stop - 1][1]))
            for worker, (first, stop) in zip(workers, _in_proportion(len(pieces), threads), strict=True)
            if stop > first
        ]

    def _cut_blocks(self, step: Step, n_topics: int) -> list[list[int]]:
        """The edges of each owner's blocks. Where there are few words, the last owners get none."""
        owners = len(self._owners)
        threads = [self.pool.members[worker].registration.threads for worker in self._owners]
        useful = min(
            self._cutter.worthwhile_blocks(step, n_topics), tuning.MAX_BLOCKS, max(tuning.MIN_BLOCKS, sum(threads))
        )
        edges = self._cutter.edges(step, n_topics, owners * max(1, useful // owners), owners)
        return [edges[first : stop + 1] for first, stop in _in_proportion(len(edges) - 1, threads) if stop > first]

    def _add_outputs(self, tasks: list[str], own: Counter[str], name: str) -> tuple[Statistics, list[dict[str, Any]]]:
        """Wait for the tasks, and return the total of their sums and the costs that they reported."""
        processor = time.process_time()
        messages = (
            self._dispatcher.collect(tasks, lambda _, file: self.transport.get(file, range(1))[0]) if tasks else []
        )
        own.update({f"{name}_read_cpu": time.process_time() - processor, f"{name}_bytes": sum(map(len, messages))})
        with timed(own, f"{name}_add"):
            outputs = list(map(from_message, messages))
            statistics = add_statistics([Statistics(**output["statistics"]) for output in outputs])
        return statistics, [task for output in outputs for task in output["costs"]]

    def _delete_loaded(self) -> None:
        while self._loaded:
            self.transport.delete(self._loaded.pop())

    def _record(
        self, task_set: TaskSet, kind: Hashable, own: Counter[str], tasks: list[dict[str, Any]], seconds: float
    ) -> None:
        self.on_step(task_set, own, tasks)
        adding, workers = own["map_add_seconds"] + own["update_add_seconds"], len(set(task_set.workers.values()))
        if maps := [task for task in tasks if task["task"] in task_set.workers and "compute_seconds" in task]:
            self._scaler.timings[kind] = timing_of(seconds, adding, maps)
            self._scaler.opening_seconds = max(self._scaler.opening_seconds, *(task["open_seconds"] for task in maps))
        for task in maps:
            member = self.pool.members[task["worker"]]
            member.maps += 1
            member.compute_seconds += task["compute_seconds"]
        phases = {f"{p}_seconds": sum(task.get(f"{p}_seconds", 0) for task in tasks) / workers for p in WORKER_PHASES}
        phases |= {"master_write_seconds": own["write_seconds"], "master_read_seconds": adding}
        sizes = {
            f"{name}_bytes": sum(task.get("write_bytes", 0) for task in tasks if f".{writer}." in task["task"])
            for name, writer in (("model", "update"), ("result", "map"))
        }
        sizes["master_read_bytes"] = own["map_bytes"] + own["update_bytes"]
        self.costs.update(phases | sizes | {"wait_seconds": max(0, seconds - sum(phases.values()))})


def _in_proportion(items: int, weights: list[int]) -> list[tuple[int, int]]:
    """Divide the items in proportion to the weights, and return the range that each weight gets."""
    return list(pairwise(-(-items * running // sum(weights)) for running in accumulate(weights, initial=0)))
