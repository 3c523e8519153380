"""The master: a Runner that deals each step's tasks to workers. Of their outputs it reads only the small sums."""

import math
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any

from lda_cluster.cluster.crew import Crew
from lda_cluster.cluster.dispatch import Dispatch
from lda_cluster.cluster.orders import Deal, Layout, block_slices, packed_tables
from lda_cluster.cluster.pace import Pace, kind_of, timing_of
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

# Smaller blocks stay in the cache while they are unpacked, and let a worker's threads share them.
FEWEST_BLOCKS = 32
# Each map writes a slice for each block, so there must not be one for every thread of a large cluster.
MOST_BLOCKS = 512
WORKER_PHASES = ("open", "read", "prepare", "compute", "collect", "update", "write")

Shares = list[tuple[str, Span]]  # a worker, and the documents that it maps


class Master:
    def __init__(self, corpus: Corpus, crew: Crew, instruction_set: str) -> None:
        self.corpus, self.crew, self.transport = corpus, crew, crew.mailbox.transport
        self.instruction_set = instruction_set
        self.costs: Counter[str] = Counter()
        self.wants_checkpoint = False
        # For measurements: it is given each step's deal, the master's costs, and those of the tasks that it heard of.
        self.on_step: Callable[[Deal, Counter[str], list[dict[str, Any]]], None] = lambda deal, own, tasks: None
        self._dispatch, self._pace, self._cutter = Dispatch(crew, instruction_set), Pace(), WordCutter(corpus)
        self._entries = sum(shard.entries for shard in corpus.manifest.shards)
        self._serial = 0
        self._layout = Layout(0, [])
        self._owners: list[str] = []
        self._shares: Shares = []  # of the last map; a sampler's workers hold the token assignments of theirs
        self._loaded: list[str] = []  # the files that the master wrote the blocks to
        self._moved: set[Hashable] = set()
        self._share_out = lru_cache(4)(self._cut_shares)

    def load(self, blocks: Iterable[Block]) -> None:
        self._serial += 1
        self._dispatch.deals, self._shares, self._owners = [], [], []
        self._delete_loaded()
        self._layout = Layout(self._serial, [])
        for block in blocks:
            self._layout.edges.append([block.first, block.stop])
            self._loaded.append(file_name(self._layout.subjects[-1]))
            self.crew.mailbox.put(self._loaded[-1], [b"", *block_slices([packed_tables(block)])], announce=False)

    def counts(self) -> list[Rows]:
        layout = self._layout
        files = self._dispatch.collect(
            layout.subjects, lambda i, name: self.transport.get(name, layout.slices(i, "counts"))
        )
        return [PackedRows(data).unpacked() for slices in files for data in slices]

    def run(self, step: Step, model: Model, span: Span | None = None) -> Statistics:
        started, own, kind = time.perf_counter(), Counter[str](), kind_of(step)
        span = span or (0, self.corpus.positions)
        deal = self._deal(step, model, span)
        known = self._pace.timings.get(kind) if step.map else None
        with timed(own, "write"):
            own["write_bytes"] = self._dispatch.open(deal, known.whole * known.workers if known else math.inf)
        if not set(self._dispatch.deals[0].inputs) & set(map(subject_of, self._loaded)):
            self._delete_loaded()
        self._layout = deal.target or deal.source
        statistics, tasks = self._add_outputs(deal.maps, own, "map")
        if step.map:
            self._dispatch.note_delays(deal)
            self._shares = [(deal.workers[task], part) for task, part in zip(deal.maps, deal.spans, strict=True)]
        if step.awaits_blocks:
            reported, later_tasks = self._add_outputs(deal.updates, own, "update")
            statistics, tasks = add_statistics([statistics, reported]), tasks + later_tasks
        self._record(deal, kind, own, tasks, time.perf_counter() - started)
        if step.map:
            # Once for each kind of step and each newcomer, so that noisy timings cannot cause checkpoints without end.
            occasion = kind, len(self.crew.members)
            movable = step.state == "none" or step.save_state or occasion in self._moved
            self.wants_checkpoint = not movable and len(self._paying_shares(step, span)) != len(self._shares)
            if self.wants_checkpoint:
                self._moved.add(occasion)
        return statistics

    def _deal(self, step: Step, model: Model, span: Span) -> Deal:
        available, shares = self.crew.available(), Shares()
        if step.map and step.movable:
            shares = self._paying_shares(step, span)
        elif step.map:
            shares = self._shares
            if not shares or any(worker not in available for worker, _ in shares):
                raise StateLostError
        self._serial += 1
        owners = [worker for worker, _ in shares]
        if not step.visits_blocks:
            target = None
        elif owners or not self._owners or not set(self._owners) <= set(available):
            self._owners = owners or available
            target = Layout(self._serial, self._cut_blocks(step, model.n_topics))
        else:
            target = Layout(self._serial, self._layout.edges)
        deal = Deal(self._serial, step.to_plain(), model.without_rows(), self._layout, [s for _, s in shares], target)
        deal.workers.update(zip(deal.maps, owners, strict=True))
        deal.workers.update(zip(deal.updates, self._owners, strict=False))
        return deal

    def _paying_shares(self, step: Step, span: Span) -> Shares:
        available = self.crew.available()
        entries = self._entries * (span[1] - span[0]) / max(1, self.corpus.positions) / step.batches
        count = self._pace.workers(kind_of(step), len(available), len(self._shares) or len(available), entries)
        return self._share_out(tuple(available[:count]), span)

    def _cut_shares(self, workers: tuple[str, ...], span: Span) -> Shares:
        """In proportion to their threads. Where there are few documents, some get none."""
        threads = [self.crew.members[worker].hello.threads for worker in workers]
        pieces = self.corpus.cut(sum(threads), span) or [span]
        return [
            (worker, (pieces[first][0], pieces[stop - 1][1]))
            for worker, (first, stop) in zip(workers, _in_proportion(len(pieces), threads), strict=True)
            if stop > first
        ]

    def _cut_blocks(self, step: Step, n_topics: int) -> list[list[int]]:
        """Each owner's edges. Where there are few words, the last owners get none."""
        owners = len(self._owners)
        threads = [self.crew.members[worker].hello.threads for worker in self._owners]
        useful = min(self._cutter.worthwhile_blocks(step, n_topics), MOST_BLOCKS, max(FEWEST_BLOCKS, sum(threads)))
        edges = self._cutter.edges(step, n_topics, owners * max(1, useful // owners), owners)
        return [edges[first : stop + 1] for first, stop in _in_proportion(len(edges) - 1, threads) if stop > first]

    def _add_outputs(self, tasks: list[str], own: Counter[str], name: str) -> tuple[Statistics, list[dict[str, Any]]]:
        """Their sums, and the costs that came with them."""
        processor = time.process_time()
        messages = self._dispatch.collect(tasks, lambda _, file: self.transport.get(file, range(1))[0]) if tasks else []
        own.update({f"{name}_read_cpu": time.process_time() - processor, f"{name}_bytes": sum(map(len, messages))})
        with timed(own, f"{name}_add"):
            outputs = list(map(from_message, messages))
            statistics = add_statistics([Statistics(**output["statistics"]) for output in outputs])
        return statistics, [task for output in outputs for task in output["costs"]]

    def _delete_loaded(self) -> None:
        while self._loaded:
            self.transport.delete(self._loaded.pop())

    def _record(
        self, deal: Deal, kind: Hashable, own: Counter[str], tasks: list[dict[str, Any]], seconds: float
    ) -> None:
        self.on_step(deal, own, tasks)
        adding, workers = own["map_add_seconds"] + own["update_add_seconds"], len(set(deal.workers.values()))
        if maps := [task for task in tasks if task["task"] in deal.workers and "compute_seconds" in task]:
            self._pace.timings[kind] = timing_of(seconds, adding, maps)
            self._pace.opening_seconds = max(self._pace.opening_seconds, *(task["open_seconds"] for task in maps))
        for task in maps:
            member = self.crew.members[task["worker"]]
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
    """The range of the items that each weight gets."""
    return list(pairwise(-(-items * running // sum(weights)) for running in accumulate(weights, initial=0)))
