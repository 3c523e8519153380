"""A worker's two kinds of task, each from the files of its inputs to the file of its output."""

import time
from collections.abc import Buffer, Callable, Sequence
from dataclasses import replace
from typing import Any

from lda_cluster.cluster.gather import Watch, gather
from lda_cluster.cluster.orders import Layout, Order, TaskSet, block_slices, packed_tables
from lda_cluster.cluster.tracker import FileTracker
from lda_cluster.core.blocks import TABLES, Block
from lda_cluster.core.rows import PackedRows, add_rows
from lda_cluster.core.statistics import Statistics
from lda_cluster.mapping.engine import Engine, timed
from lda_cluster.methods.step import Step
from lda_cluster.parallel import parallel_map
from lda_cluster.store.exchange import file_name
from lda_cluster.store.messages import to_message


class Tasks:
    def __init__(self, engine: Engine, tracker: FileTracker, worker: str, timeout: float) -> None:
        self.engine, self.tracker, self.worker, self.timeout = engine, tracker, worker, timeout
        self.transport = tracker.transport
        self._costs = engine.costs
        self._written: dict[str, str] = {}  # a file's name, by task
        self._held: dict[str, list[Block]] = {}  # what the last update task wrote, so that the next need not read it
        # Costs go with the next output that the master reads.
        self._unreported: list[dict[str, Any]] = []
        self._order = Order(0)
        self._watch: Watch = lambda listing, waited: None

    def do(self, order: Order, watch: Watch) -> None:
        """Do this worker's tasks of the order, except those that it has done already."""
        self._order, self._watch = order, watch
        for task_set in order.task_sets:
            assert isinstance(task_set, TaskSet)
            newer = {task for each in order.task_sets if each.serial >= task_set.serial for task in each.updates}
            self._held = {task: self._held[task] for task in self._held.keys() & {*task_set.source.subjects, *newer}}
            for tasks, work in ((task_set.maps, self._map), (task_set.updates, self._update)):
                for index, task in enumerate(tasks):
                    if task_set.workers[task] == self.worker and self._written.get(task) in (None, *order.rejected):
                        self._costs.clear()
                        work(task_set, Step.from_plain(task_set.step), index)
        for task in self._written.keys() - order.subjects:
            self.transport.delete(self._written.pop(task))

    def _map(self, task_set: TaskSet, step: Step, index: int) -> None:
        source = task_set.source
        files = self._read(source.subjects, lambda owner: source.slices(owner, step.reads))
        blocks = [PackedRows(data) for slices in files for data in slices]
        statistics, counts = self.engine.map(step, task_set.model, blocks, task_set.spans[index])
        slices: list[Buffer] = []
        if counts and (target := task_set.target):
            ranges = [words for owner in range(len(target.edges)) for words in target.ranges(owner)]
            with timed(self._costs, "collect"):
                slices = parallel_map(lambda words: counts.between(*words).packed().data, ranges, self.engine.threads)
        self._write(task_set.maps[index], statistics, slices, awaited=True)

    def _update(self, task_set: TaskSet, step: Step, index: int) -> None:
        target = task_set.target
        assert target
        ranges = target.ranges(index)
        old = self._blocks(task_set.source, target.edges[index][0], target.edges[index][-1])
        slices = target.mapped_slices(index)
        mapped = dict(zip(ranges, zip(*self._read(task_set.maps, lambda _: slices), strict=True), strict=False))

        def block_at(first: int, stop: int) -> Block:
            parts = [PackedRows(data).unpacked() for data in mapped.get((first, stop), ())]
            return replace(Block.between(old, first, stop), mapped=add_rows(parts) if parts else None)

        blocks, statistics = self.engine.update(step, ranges, block_at)
        with timed(self._costs, "update"):
            packed = block_slices(parallel_map(packed_tables, blocks, self.engine.threads))
        self._write(task_set.updates[index], statistics, packed, awaited=step.awaits_blocks)
        self._held[task_set.updates[index]] = blocks

    def _blocks(self, source: Layout, first: int, stop: int) -> list[Block]:
        """The blocks that hold any of these words."""
        owners = [owner for owner, edges in enumerate(source.edges) if edges[0] < stop and first < edges[-1]]
        subjects = [source.subjects[owner] for owner in owners]
        if len(subjects) == 1 and subjects[0] in self._held:
            return self._held.pop(subjects[0])
        blocks = []
        files = self._read(subjects, lambda index: range(1, source.slices(owners[index], TABLES[-1]).stop))
        for owner, slices in zip(owners, files, strict=True):
            starts = source.edges[owner][:-1]
            for position, start in enumerate(starts):
                tables = zip(TABLES, slices[position :: len(starts)], strict=True)
                blocks.append(Block(start, **{name: PackedRows(data).unpacked() for name, data in tables if data}))
        return blocks

    def _read(self, subjects: Sequence[str], slices_of: Callable[[int], range]) -> list[list[memoryview]]:
        """Read slices of each subject's file. The recorded time leaves out the wait for the files to appear."""
        periods, processor = [], time.process_time()

        def read(index: int, name: str) -> list[memoryview]:
            started = time.perf_counter()
            slices = self.transport.get(name, slices_of(index))
            periods.append((started, time.perf_counter()))
            return slices

        if not subjects:
            return []
        files = gather(self.tracker, subjects, read, self.timeout, self._watch, self._order.rejected)
        size = sum(len(data) for slices in files for data in slices)
        costs = {
            "seconds": _covered(periods),
            "cpu": time.process_time() - processor,
            "bytes": size,
            "files": len(files),
        }
        self._costs.update({f"read_{name}": cost for name, cost in costs.items()})
        return files

    def _write(self, task: str, statistics: Statistics, slices: list[Buffer], *, awaited: bool) -> None:
        self._note_costs(task)
        costs, self._unreported = (self._unreported, []) if awaited else ([], self._unreported)
        with timed(self._costs, "write"):
            sums = to_message({"statistics": statistics, "costs": costs})
            name = file_name(task, f"{self._order.number}.{self.worker}")
            size = self.tracker.put(name, [sums, *slices])
        self._costs["write_bytes"] = size
        self._note_costs(task)
        if task in self._written:
            self.transport.delete(self._written[task])
        self._written[task] = name

    def _note_costs(self, task: str) -> None:
        self._unreported.append({"task": task, "worker": self.worker, "latency": self.transport.latency, **self._costs})
        self._costs.clear()


def _covered(periods: list[tuple[float, float]]) -> float:
    """The length of the union of the periods."""
    total = reached = 0.0
    for start, stop in sorted(periods):
        total, reached = total + max(0, stop - max(start, reached)), max(reached, stop)
    return total
