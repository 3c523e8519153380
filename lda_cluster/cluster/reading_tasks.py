"""A worker's tasks of reading input. It has a process for each of its threads, because parsers hold the GIL."""

from contextlib import closing

from lda_cluster.cluster.gather import Watch, gather
from lda_cluster.cluster.mailbox import Mailbox
from lda_cluster.cluster.orders import Order
from lda_cluster.ingest.spreading import Processes
from lda_cluster.store.exchange import file_name


class ReadingTasks:
    def __init__(self, mailbox: Mailbox, worker: str, threads: int, timeout: float) -> None:
        self.mailbox, self.worker, self.timeout = mailbox, worker, timeout
        self.processes = Processes(threads)
        self._written: dict[str, str] = {}  # a file's name, by task

    def do(self, order: Order, watch: Watch) -> None:
        """This worker's tasks that it has not done."""
        transport = self.mailbox.transport
        for task in [
            task for task, name in self._written.items() if task not in order.subjects or name in order.rejected
        ]:
            transport.delete(self._written.pop(task))
        pieces = {
            task: deal.inputs[0]
            for deal in order.deals
            for task, worker in deal.workers.items()
            if worker == self.worker and task not in self._written
        }
        if not pieces:
            return
        described = gather(
            self.mailbox,
            list(pieces.values()),
            lambda _, name: bytes(transport.get(name, range(1))[0]),
            self.timeout,
            watch,
        )
        with closing(self.processes.results(described, len(described))) as results:
            for task, result in zip(pieces, results, strict=True):
                watch({}, 0)  # a worker that is told to leave interrupts its processes
                self._written[task] = file_name(task, f"{order.number}.{self.worker}")
                self.mailbox.put(self._written[task], [result])
