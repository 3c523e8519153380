"""A worker's tasks of reading input. It has a process for each of its threads, because parsers hold the GIL."""

from contextlib import closing

from lda_cluster.cluster.gather import Watch, gather
from lda_cluster.cluster.orders import Order
from lda_cluster.cluster.tracker import FileTracker
from lda_cluster.ingest.spreading import Processes
from lda_cluster.store.exchange import file_name


class ReadingTasks:
    def __init__(self, tracker: FileTracker, worker: str, threads: int, timeout: float) -> None:
        self.tracker, self.worker, self.timeout = tracker, worker, timeout
        self.processes = Processes(threads)
        self._written: dict[str, str] = {}  # a file's name, by task

    def do(self, order: Order, watch: Watch) -> None:
        """Do this worker's tasks of the order, except those that it has done already."""
        transport = self.tracker.transport
        for task in [
            task for task, name in self._written.items() if task not in order.subjects or name in order.rejected
        ]:
            transport.delete(self._written.pop(task))
        pieces = {
            task: task_set.inputs[0]
            for task_set in order.task_sets
            for task, worker in task_set.workers.items()
            if worker == self.worker and task not in self._written
        }
        if not pieces:
            return
        described = gather(
            self.tracker,
            list(pieces.values()),
            lambda _, name: bytes(transport.get(name, range(1))[0]),
            self.timeout,
            watch,
        )
        with closing(self.processes.results(described, len(described))) as results:
            for task, result in zip(pieces, results, strict=True):
                watch({}, 0)  # raises if the worker was told to stop, which interrupts its processes
                self._written[task] = file_name(task, f"{order.number}.{self.worker}")
                self.tracker.put(self._written[task], [result])
